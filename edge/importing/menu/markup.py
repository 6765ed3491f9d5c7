"""Tills that have a web shop export their descriptions as HTML."""

import html
import re
from html.parser import HTMLParser

from edge.importing.tabular.cells import cleaned

_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup")
_BLOCKS = (
    "p",
    "div",
    "br",
    "hr",
    "ul",
    "ol",
    "li",
    r"h\d",
    "table",
    "img",
    "meta",
    "script",
    "style",
)
_TAG = re.compile(rf"</?(?:{'|'.join(_INLINE + _BLOCKS)})(?:\s[^<>]*=[^<>]*|\s*/?)>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")


def unescaped(cell: str) -> str:
    """`R&B` and `salt&notes` stay, which a browser would not promise."""
    return cleaned(_ENTITY.sub(lambda entity: html.unescape(entity[0]), cell))


def plain_text(cell: str) -> str:
    """Text with no real tag stays, such as `<500 kcal` or `<ask us>`."""
    if not _TAG.search(cell):
        return unescaped(cell)
    reader = _Reader()
    reader.feed(cell.replace("<![", "&lt;!["))  # the parser asserts what may follow that
    reader.close()
    return cleaned("".join(reader.pieces))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_code, self._in_list = False, False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_code = tag in ("script", "style")
        if tag == "li" and self._in_list:
            self.pieces = ["".join(self.pieces).rstrip(" ,."), ","]
        self._in_list = tag == "li" or (self._in_list and tag not in ("ul", "ol"))
        self.pieces += [" "] * (tag not in _INLINE)

    def handle_endtag(self, tag: str) -> None:
        self._is_code = False
        self.pieces += [" "] * (tag not in _INLINE)

    def handle_data(self, data: str) -> None:
        self.pieces += [data] * (not self._is_code)
