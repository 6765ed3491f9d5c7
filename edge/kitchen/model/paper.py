"""A slip is what a printer prints and cuts off. It is laid out only when its printer is known."""

import textwrap
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from edge.core.settings import Settings
from edge.kitchen.model import letters
from edge.kitchen.model.printers import PrinterSetup

DELAYED_AFTER = timedelta(minutes=2)
_INDENT = "    "


class Style(StrEnum):
    PLAIN = "plain"
    DETAIL = "detail"  # indented, so that a guest's note cannot pass for a dish
    BOLD = "bold"
    TALL = "tall"
    TITLE = "title"  # double width and height
    WARNING = "warning"  # tall, white on black
    RULE = "rule"


class Row(Struct, frozen=True, array_like=True):
    text: str
    style: Style = Style.PLAIN
    amount: str = ""  # at the right edge


Slip = tuple[Row, ...]
RULE = Row("", Style.RULE)
_COPY = Row("** COPY **", Style.WARNING), Row("This may have printed before. Check first.")
_NOT_WHOLE = (
    Row("!! TEXT IS MISSING !!", Style.WARNING),
    Row(f"This printer lacks the letters at {letters.GAP}. Read them on the screen.", Style.BOLD),
)


def marks(is_copy: bool, queued_at: datetime, now: datetime, settings: Settings) -> Slip:
    """What goes above a slip that does not print at the first try."""
    rows = _COPY if is_copy else ()
    if now - queued_at < DELAYED_AFTER:
        return rows
    when = f"Sent {time_on(queued_at, settings)}, printed {time_on(now, settings)}."
    return *rows, Row("** DELAYED **", Style.WARNING), Row(f"{when} It may be done already.")


def sample(setup: PrinterSetup) -> Slip:
    """A test print, which shows whether the width and the code page are right."""
    own_letters = bytes(range(0x80, 0x100)).decode(setup.code_page, "ignore")
    return (
        Row("TEST PRINT", Style.TITLE),
        Row(setup.name, Style.TALL),
        Row(f"It prints {setup.work}."),
        Row("The next line should just fill the paper."),
        Row("<" + "=" * (setup.columns - 2) + ">"),
        Row("Your language's letters should be here:"),
        Row("".join(sorted(filter(str.isalpha, own_letters)))),
        Row("An allergy looks like this", Style.WARNING),
    )


def time_on(moment: datetime, settings: Settings) -> str:
    return f"{settings.to_local(moment):%-d %b %H:%M}"


def laid_out(slip: Slip, setup: PrinterSetup) -> Iterator[tuple[str, Style]]:
    """Lines that fit the paper, in the printer's letters."""
    page = setup.code_page
    if not all(letters.spelt(row.text + row.amount, page)[1] for row in slip):
        slip = *_NOT_WHOLE, *slip
    for row in slip:
        text, amount = (letters.spelt(part, page)[0] for part in (row.text, row.amount))
        yield from ((line, row.style) for line in _lines(text, amount, row.style, setup.columns))


def _lines(text: str, amount: str, style: Style, columns: int) -> list[str]:
    if style is Style.RULE:
        return ["-" * columns]
    width = columns // 2 if style is Style.TITLE else columns
    lines = textwrap.wrap(
        text,
        width,
        initial_indent=_INDENT if style is Style.DETAIL else "",
        subsequent_indent=_INDENT if amount or style in (Style.DETAIL, Style.TALL) else "",
    ) or [""]
    if amount:
        if len(lines[-1]) + len(amount) >= width:
            lines.append("")
        lines[-1] += amount.rjust(width - len(lines[-1]))
    return lines
