"""What calamine does not tell of an xlsx cell: that 0.5 is shown as 50%, or a result is missing."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple

from defusedxml import ElementTree

_BUILT_IN = {"9": "0%", "10": "0.00%"}  # the others do not change a number's meaning
_LITERAL = re.compile(r'"[^"]*"|\\.')
# A formula whose result is empty text has the type `str`.
_NO_RESULT = rb'(?![^>]*\st="str")[^>]*>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*<[^>]*>)\s*'
_NO_RESULT += rb"(?:<(?:\w+:)?v\s*(?:/>|></[^>]*>)\s*)?</"


class Meaning(NamedTuple):
    sign: str = ""  # of a currency
    is_percent: bool = False
    digits: int = 0  # it is filled up with zeros


class Marked(NamedTuple):
    row: int  # from 1
    place: int  # from 0
    meaning: Meaning | None  # None for a formula without its result


class Formats:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        targets = {link["Id"]: link["Target"] for link in links}
        self._members = {
            sheet["name"]: targets[id].lstrip("/").removeprefix("xl/")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/{*}sheet")
            for key, id in sheet.items()
            if key.endswith("}id")
        }
        own = self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
        codes = _BUILT_IN | {format["numFmtId"]: format.get("formatCode", "") for format in own}
        styles = self._elements("xl/styles.xml", "{*}cellXfs/{*}xf")
        meanings = (_meaning(codes.get(style.get("numFmtId", ""), "")) for style in styles)
        self._meanings = {b"%d" % n: meaning for n, meaning in enumerate(meanings) if any(meaning)}

    @classmethod
    def of(cls, file: IO[bytes]) -> "Formats | None":
        """None for any other kind of workbook."""
        archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
        return cls(archive) if archive and "xl/workbook.xml" in archive.namelist() else None

    def cells(self, sheet: str) -> Iterator[Marked]:
        """Those that mean more than their value, from the top."""
        styled = rb'(?=[^>]*\ss="(%s)")' % b"|".join(self._meanings or [b"none"])
        wanted = rb"<(?:\w+:)?c(?=\s)(?:(%s)|%s)" % (b"(?=" + _NO_RESULT + b")", styled)
        pattern = re.compile(wanted + rb'[^>]*?\sr="([A-Z]{1,3})(\d+)"')
        for text in self._whole_rows(sheet):
            may_have_any = self._meanings or b"<f" in text or b":f" in text
            for cell in pattern.finditer(text) if may_have_any else ():
                _, style, letters, row = cell.groups()
                place = sum((c - 64) * 26**n for n, c in enumerate(reversed(letters))) - 1
                yield Marked(int(row), place, self._meanings[style] if style else None)

    def _whole_rows(self, sheet: str) -> Iterator[bytes]:
        with self._archive.open(f"xl/{self._members[sheet]}") as xml:
            rest = b""
            while chunk := xml.read(2**20):
                text, end, rest = (rest + chunk).rpartition(b"row>")
                yield text + end

    def _elements(self, member: str, path: str) -> list[dict[str, str]]:
        if member not in self._archive.namelist():
            return []
        return [e.attrib for e in ElementTree.fromstring(self._archive.read(member)).findall(path)]


def _meaning(format: str) -> Meaning:
    # Not the dollar: that is how the built-in formats are spelt, whichever currency they show.
    sign = re.search("[€£¥₹]", format)
    digits = len(format) if len(format) > 1 and set(format) == {"0"} else 0
    return Meaning(sign[0] if sign else "", "%" in _LITERAL.sub("", format), digits)
