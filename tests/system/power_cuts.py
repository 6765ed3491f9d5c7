"""What a disk would hold after a power cut, worked out from strace's record of a real server.

A write lasts only once its file has been synced, and a name only once its folder has.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_NAMING = "openat,mkdir,mkdirat,rename,renameat,renameat2,link,linkat,unlink,unlinkat,rmdir"
_CALLS = f"{_NAMING},write,pwrite64,ftruncate,fsync,fdatasync,recvfrom,sendto"
STRACE = ["strace", "-f", "-qq", "-y", "-xx", "-s", "9999999", "--seccomp-bpf", "-e", _CALLS]
MARK = "X-Record"  # a request's header, by which its answer is known

_LINE = re.compile(r"(\d+) +(?:<\.\.\. \w+ resumed>)?(.*?)( <unfinished \.\.\.>)?")
_TEXT = re.compile(r'["<]([\\x0-9a-f]*)[">]')


class Call(NamedTuple):
    thread: str
    name: str
    texts: list[bytes]  # its paths and its data
    rest: str  # what follows the last of those that is an argument
    result: int | None  # None as it begins


def calls_in(trace):
    """Each twice: as it begins, and as it ends if it has succeeded."""
    begun = {}
    for line in trace.read_text().splitlines():
        thread, text, is_unfinished = _LINE.fullmatch(line).groups()
        is_new, text = thread not in begun, begun.pop(thread, "") + text
        arguments, _, result = text.partition(" = ")
        texts = [bytes.fromhex(found.replace("\\x", "")) for found in _TEXT.findall(arguments)]
        call = Call(thread, text.partition("(")[0], texts, _TEXT.split(arguments)[-1], None)
        if is_new:
            yield call
        if is_unfinished:
            begun[thread] = text
        elif number := re.match(r"\d+", result):
            yield call._replace(result=int(number[0]))


@dataclass(eq=False)
class _File:
    writes: list = field(default_factory=list)  # each an offset, and data or None to cut it there
    synced: int = 0
    end: int = 0  # of the last `write`

    def after_a_cut(self, survives):
        content = bytearray()
        unsynced = (write for write in self.writes[self.synced :] if survives())
        for offset, data in (*self.writes[: self.synced], *unsynced):
            content += bytes(max(offset - len(content), 0))
            content[offset : None if data is None else offset + len(data)] = data or b""
        return content


@dataclass(eq=False)
class _Folder:
    names: dict = field(default_factory=dict)
    synced: dict = field(default_factory=dict)


class Disk:
    def __init__(self, root, before):
        """`before` is a copy of `root` from before the trace began."""
        self._root, self._top = root, _loaded(before)
        self._syncing, self._asked = {}, {}
        self.acknowledged = []

    def follow(self, call):
        if call.name in ("recvfrom", "sendto"):
            self._converse(call)
        elif call.name in ("fsync", "fdatasync"):
            self._sync(call)
        elif call.result is not None and call.name in _NAMING.split(","):
            self._name(call)
        elif call.result is not None and call.texts:
            self._write(call)

    def cut(self, target, survives=lambda: False, folder=None):
        """Writes it all out. `survives` says whether a write that was not synced got there."""
        target.mkdir()
        for name, entry in (folder or self._top).synced.items():
            if isinstance(entry, _Folder):
                self.cut(target / name, survives, entry)
            else:
                (target / name).write_bytes(entry.after_a_cut(survives))

    def _converse(self, call):
        socket, data = (*call.texts, b"", b"")[:2]
        if call.name == "recvfrom" and (mark := re.search(rf"{MARK}: (.+)\r".encode(), data)):
            self._asked[socket] = mark[1].decode()
        elif data.startswith(b"HTTP/1.1 200") and socket in self._asked:
            self.acknowledged.append(self._asked.pop(socket))

    def _sync(self, call):
        """It covers what was there as it began, and counts once it has ended."""
        if entry := self._find(Path(call.texts[0].decode())):
            if call.result is None:
                is_folder = isinstance(entry, _Folder)
                self._syncing[call.thread] = dict(entry.names) if is_folder else len(entry.writes)
            else:
                entry.synced = self._syncing.pop(call.thread)

    def _write(self, call):
        if file := self._find(Path(call.texts[0].decode())):
            offset = file.end if call.name == "write" else int(re.findall(r"\d+", call.rest)[-1])
            data = None if call.name == "ftruncate" else call.texts[1][: call.result]
            file.writes.append((offset, data))
            file.end += call.result * (call.name == "write")

    def _name(self, call):
        texts = [Path(text.decode()) for text in call.texts]
        is_relative = "at" in call.name  # each path then follows its folder
        paths = list(map(Path.joinpath, texts[::2], texts[1::2])) if is_relative else texts
        if not (parent := self._find(paths[-1].parent)):
            return
        name = paths[-1].name
        if call.name.startswith("mkdir"):
            parent.names[name] = _Folder()
        elif call.name.startswith("link"):
            parent.names[name] = self._find(paths[0])
        elif call.name.startswith("rename"):
            parent.names[name] = self._find(paths[0].parent).names.pop(paths[0].name)
        elif call.name != "openat":
            del parent.names[name]
        elif "O_CREAT" in call.rest:
            file = parent.names.setdefault(name, _File())
            if "O_TRUNC" in call.rest:
                file.writes.append((0, None))
                file.end = 0

    def _find(self, path):
        if not path.is_relative_to(self._root):
            return None
        entry = self._top
        for name in path.relative_to(self._root).parts:
            entry = entry and entry.names.get(name)
        return entry


def _loaded(path):
    if path.is_file():
        return _File([(0, path.read_bytes())], synced=1)
    names = {inner.name: _loaded(inner) for inner in path.iterdir()}
    return _Folder(names, dict(names))
