"""A printer's set-up, and what can keep it from printing."""

import ipaddress
import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Struct, structs

from edge.core.decoding import Strict, doc
from edge.core.errors import BadInput
from edge.core.wording import Notice, counted, notice, printable
from edge.menu.model.rules import Station

MOST_PRINTERS = 16
USUAL_PORT = 9100
_HOST_NAME = re.compile(r"(?!-)[a-z0-9-]{1,63}(\.(?!-)[a-z0-9-]{1,63})*")
_DIGITS_AND_DOTS = re.compile(r"[\d.]+")


class CodePage(StrEnum):
    """The letters that the printer is asked to use, by the number of their code page."""

    WESTERN = "CP858"
    WESTERN_WINDOWS = "CP1252"
    CENTRAL_EUROPEAN = "CP852"
    BALTIC = "CP775"
    TURKISH = "CP857"
    GREEK = "CP737"
    CYRILLIC = "CP866"
    BASIC = "CP437"


class PrinterSetup(Strict, frozen=True, omit_defaults=False):
    """An ESC/POS printer on the restaurant's network."""

    name: Annotated[str, doc("What staff call it.", max_length=40)]
    host: Annotated[str, doc("Its IP address or host name.", max_length=253)]
    port: Annotated[int, doc("Its TCP port.", ge=1, le=65535)] = USUAL_PORT
    stations: Annotated[frozenset[Station], doc("Whose tickets it prints.")] = frozenset()
    prints_bills: Annotated[bool, doc("Whether pro-forma bills may go to it.")] = False
    columns: Annotated[int, doc("Letters in a line of its paper.", ge=24, le=64)] = 42
    code_page: Annotated[CodePage, doc("Its letters.")] = CodePage.WESTERN

    def checked(self) -> "PrinterSetup":
        if not (name := " ".join(printable(self.name).split())):
            raise BadInput("printer_without_name", "give the printer a name", field="name")
        return structs.replace(self, name=name, host=_host(self.host))

    @property
    def work(self) -> str:
        jobs = [f"{station} tickets" for station in Station if station in self.stations]
        return ", ".join(jobs + ["bills"] * self.prints_bills) or "nothing"

    def in_words(self) -> str:
        paper = f"{self.columns} letters a line in {self.code_page}"
        return f"at {self.host}, port {self.port}, with {paper}; it prints {self.work}"


class Trouble(StrEnum):
    """Why a printer's last try failed."""

    UNREACHABLE = "unreachable"
    SILENT = "silent"
    NO_PAPER = "no_paper"
    COVER_OPEN = "cover_open"
    FAULT = "fault"
    CUT_OFF = "cut_off"
    APPLIANCE = "appliance"

    @property
    def advice(self) -> Notice:
        return _ADVICE[self]


_ADVICE = {
    Trouble.UNREACHABLE: notice(
        "printer_unreachable", "It cannot be reached. Check its power and its network cable."
    ),
    Trouble.SILENT: notice("printer_silent", "It does not answer. Switch it off and on."),
    Trouble.NO_PAPER: notice("printer_without_paper", "It is out of paper."),
    Trouble.COVER_OPEN: notice("printer_cover_open", "Its cover is open."),
    Trouble.FAULT: notice("printer_fault", "It reports a fault. Check for jammed paper."),
    Trouble.CUT_OFF: notice("printer_cut_off", "It was cut off in the middle of a ticket."),
    Trouble.APPLIANCE: notice(
        "printing_fails", "The appliance cannot print just now. Its disk may be full."
    ),
}


class Printer(Struct, frozen=True):
    """A printer, and how it is doing."""

    id: Annotated[int, doc("Its number, which is never used again.")]
    setup: Annotated[PrinterSetup, doc("How a manager set it up.")]
    waiting: Annotated[int, doc("How many tickets it has still to print.")] = 0
    waiting_since: Annotated[datetime | None, doc("When the oldest of those came.")] = None
    last_waiting: Annotated[int | None, doc("The number of the newest of those.")] = None
    trouble: Annotated[Trouble | None, doc("Why they have not printed. Null if all is well.")] = (
        None
    )
    stand_in: Annotated[int | None, doc("The printer that gets what it fails to print.")] = None

    @property
    def alert(self) -> Notice | None:
        if self.trouble is None:
            return None
        return notice(
            "not_printed",
            "{name}: {tickets} not printed. {why}",
            name=self.setup.name,
            tickets=counted(self.waiting, "ticket"),
            why=self.trouble.advice,
        )


def _host(typed: str) -> str:
    host = typed.strip().lower()
    if _DIGITS_AND_DOTS.fullmatch(host):
        # A printer's own status page pads with zeros, which the system would read as octal.
        host = re.sub(r"\b0+(?=\d)", "", host)
    elif _HOST_NAME.fullmatch(host):
        return host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        address = None
    if address is None or address.is_unspecified or address.is_multicast:
        raise BadInput(
            "bad_printer_address",
            "{typed!r} is not an address such as 192.168.1.50; the port goes in its own field",
            field="host",
            typed=typed[:60],
        )
    return str(address)
