"""Which files a list of files and folders means."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.core.wording import printable, short_list

_TABLE = re.compile(r"(\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx)|^part-\d+|^\d+_\d)(\.gz)?$", re.I)
_HIDDEN = (".", "_", "~")  # such as Spark's _SUCCESS, and an open workbook's lock


class Listing(NamedTuple):
    files: list[Path]
    passed_over: list[Path]

    @property
    def notes(self) -> list[str]:
        empty = [path for path in self.files if not path.stat().st_size]
        kinds = {"Not read, going by their names": self.passed_over, "Empty files": empty}
        return [
            f"{kind}: {short_list([printable(str(path)) for path in paths], most=3)}."
            for kind, paths in kinds.items()
            if paths
        ]


def listed(paths: Iterable[Path], but: Path) -> Listing:
    """The files that are named, and the tables in the folders that are. Each comes once.

    `but` is the folder for the results, which may lie among them.
    """
    found, others, results = set[Path](), set[Path](), _absolute(but)
    for path in map(_absolute, paths):
        every = {one for one in _files_in(path) if not one.is_relative_to(results)}
        tables = {one for one in every if one == path or _TABLE.search(one.name)}
        if not tables:
            raise BadInput(f"{path}: it holds no CSV, TSV, JSON Lines, Parquet or xlsx file")
        found |= tables
        others |= every
    return Listing(sorted(found), sorted(others - found))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link's target may be this node's alone


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for inner in path.iterdir():
        if not inner.name.startswith(_HIDDEN):
            yield from _files_in(inner)
