"""Cuts a stream of bytes into POSOutput documents, however they are split, joined or separated.

Only the root element and the XML declaration's encoding are used. Whatever else stands between two
documents is dropped: a length, a control character, and the doctype with any entity in it.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from edge.core import limits
from edge.core.errors import BadInput


def _in_any_width(text: str) -> bytes:
    """UTF-16 has a zero byte beside each of these characters."""
    return b"".join(re.escape(letter.encode()) + b"\0?" for letter in text)


_OPENS = _in_any_width("<POSOutput") + rb"(?=[\s>])"
_CLOSES = _in_any_width("</POSOutput") + rb"[\s\0]{0,16}>"
_TAG = re.compile(b"(?P<opens>%b)|%b" % (_OPENS, _CLOSES))
_LONGEST_TAG, _LONGEST_PROLOG = 48, 4096
_ENCODING = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']([\w.:-]{1,40})""")
_ASCII = bytes(range(32, 127))


class Documents:
    def __init__(self) -> None:
        self._rest, self._searched = bytearray(), 0
        self._prolog: bytes | None = None  # None between documents
        self._is_puzzling = True  # so that a stream of something else is reported once

    def cut(self, data: bytes) -> Iterator[str | BadInput]:
        self._rest += data
        while tag := _TAG.search(self._rest, self._searched):
            yield from self._begin(tag) if tag["opens"] else self._finish(tag)
        if self._prolog is not None and len(self._rest) > limits.FEED_MESSAGE_BYTES:
            self._prolog = None
            yield _too_large()
        if self._prolog is None and len(self._rest) > 2 * _LONGEST_PROLOG:
            yield from self._other_format()
            del self._rest[:-_LONGEST_PROLOG]
            self._searched = 0
        self._searched = max(self._searched, len(self._rest) - _LONGEST_TAG)

    def end(self) -> Iterator[BadInput]:
        if self._prolog is not None:
            yield _cut_short()
        elif self._rest.strip(b"\0 \r\n"):
            yield from self._other_format()

    def _begin(self, tag: re.Match[bytes]) -> Iterator[BadInput]:
        if self._prolog is not None:
            yield _cut_short()
        start, end = tag.span()
        self._prolog = bytes(self._rest[max(start - _LONGEST_PROLOG, 0) : start])
        self._searched, self._is_puzzling = end - start, False
        del self._rest[:start]

    def _finish(self, tag: re.Match[bytes]) -> Iterator[str | BadInput]:
        prolog, element = self._prolog, bytes(self._rest[: tag.end()])
        self._prolog, self._searched = None, 0
        del self._rest[: len(element)]
        if prolog is None:
            yield _cut_short()
        else:
            is_large = len(element) > limits.FEED_MESSAGE_BYTES
            yield _too_large() if is_large else _text(element, prolog)

    def _other_format(self) -> Iterator[BadInput]:
        if self._is_puzzling:
            self._is_puzzling = False
            yield BadInput("not_pos_output", "The till sent something that is not POSOutput.")


def _text(element: bytes, prolog: bytes) -> str:
    """A name in the wrong encoding must not cost its order, so Windows-1252 is the last resort."""
    if element[1] == 0:
        is_big_endian = codecs.BOM_UTF16_BE in prolog or b"-16BE" in prolog.replace(b"\0", b"")
        whole, order = (b"\0" + element, "be") if is_big_endian else (element + b"\0", "le")
        return whole.decode(f"utf-16-{order}", "replace")
    encoding = b"".join(_ENCODING.findall(prolog)[-1:]).decode() or "utf-8"
    with suppress(LookupError, UnicodeError):
        return element.decode(encoding if _keeps_ascii(encoding) else "utf-8")
    return element.decode("cp1252", "replace")


def _keeps_ascii(encoding: str) -> bool:
    """A program may declare UTF-16, and then write UTF-8."""
    return _ASCII.decode(encoding, "replace") == _ASCII.decode()


def _cut_short() -> BadInput:
    return BadInput("message_cut_short", "A part of a message never came.")


def _too_large() -> BadInput:
    kib = limits.FEED_MESSAGE_BYTES // 1024
    return BadInput("message_too_large", "A message was larger than {kib} KiB.", kib=kib)
