"""A slip as ESC/POS bytes.

The commands are python-escpos's. Its printer classes would load 10 MB for pictures and barcodes.
"""

from escpos.constants import CODEPAGE_CHANGE, ESC, HW_INIT, PAPER_PART_CUT, TXT_STYLE

from edge.kitchen.model import paper
from edge.kitchen.model.paper import Slip, Style
from edge.kitchen.model.printers import CodePage, PrinterSetup

# A printer that is made for Asia starts by reading two bytes as one letter. FS . ends that.
_SINGLE_BYTE_LETTERS = b"\x1c."
_FEED_PAST_THE_KNIFE = ESC + b"d\x06"
_PAGE_NUMBERS = {
    CodePage.BASIC: 0,
    CodePage.TURKISH: 13,
    CodePage.GREEK: 14,
    CodePage.WESTERN_WINDOWS: 16,
    CodePage.CYRILLIC: 17,
    CodePage.CENTRAL_EUROPEAN: 18,
    CodePage.WESTERN: 19,
    CodePage.BALTIC: 33,
}


def _look(size: str = "normal", bold: bool = False, invert: bool = False) -> bytes:
    return bytes(TXT_STYLE["size"][size] + TXT_STYLE["bold"][bold] + TXT_STYLE["invert"][invert])


_PLAIN = _look()
_STYLES = {
    Style.BOLD: _look(bold=True),
    Style.DETAIL: _look(bold=True),
    Style.TALL: _look("2h", bold=True),
    Style.TITLE: _look("2x", bold=True),
    Style.WARNING: _look("2h", bold=True, invert=True),
}


def encoded(slip: Slip, setup: PrinterSetup) -> bytes:
    page = CODEPAGE_CHANGE + bytes([_PAGE_NUMBERS[setup.code_page]])
    lines = (
        _STYLES.get(style, _PLAIN) + f"{line}\n".encode(setup.code_page)
        for line, style in paper.laid_out(slip, setup)
    )
    return b"".join(
        (HW_INIT, _SINGLE_BYTE_LETTERS, page, *lines, _PLAIN, _FEED_PAST_THE_KNIFE, PAPER_PART_CUT)
    )
