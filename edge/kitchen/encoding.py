"""A slip as ESC/POS bytes, through python-escpos."""

import os
import shutil
from functools import cache
from typing import Any

from edge.kitchen.model import paper
from edge.kitchen.model.paper import Slip, Style
from edge.kitchen.model.printers import PrinterSetup

# A printer that is made for Asia starts by reading two bytes as one letter. FS . ends that.
_SINGLE_BYTE_LETTERS = b"\x1c."
_PLAIN = {"normal_textsize": True, "bold": False, "invert": False}
_TALL = _PLAIN | {"bold": True, "double_height": True}
_STYLES = {
    Style.BOLD: _PLAIN | {"bold": True},
    Style.DETAIL: _PLAIN | {"bold": True},
    Style.TALL: _TALL,
    Style.TITLE: _TALL | {"double_width": True},
    Style.WARNING: _TALL | {"invert": True},
}


def encoded(slip: Slip, setup: PrinterSetup) -> bytes:
    printer = _recorder()()
    printer.hw("INIT")
    printer._raw(_SINGLE_BYTE_LETTERS)
    printer.magic.force_encoding(setup.code_page.value)  # or it would guess at other code pages
    for line, style in paper.laid_out(slip, setup):
        printer.set(**_STYLES.get(style, _PLAIN))
        printer.textln(line)
    printer.set(**_PLAIN)
    printer.cut(mode="PART")
    return bytes(printer.output)


@cache
def _recorder() -> Any:
    """Imported here, since a restaurant with no printer should not spend the memory."""
    from escpos import capabilities
    from escpos.printer import Dummy

    # Each import leaves a cache in a new temporary folder, which nothing reads again.
    if "ESCPOS_CAPABILITIES_PICKLE_DIR" not in os.environ:
        shutil.rmtree(capabilities.pickle_dir, ignore_errors=True)
    return Dummy
