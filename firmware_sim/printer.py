"""A stand-in for an ESC/POS network printer, on a loopback port that the system picks.

As the printers' manuals describe, it answers `DLE EOT` on arrival and `GS r` when printing gets
there. With no paper it keeps what it has received, and goes on when paper is loaded.
"""

import math
import re
import select
import socket
import threading
from contextlib import suppress
from typing import Self

_REAL_TIME = re.compile(rb"\x10\x04([\x01-\x04])")
_COMMAND = re.compile(rb"\x1b[@2]|\x1c\.|\x1b[!\-EMadt{].|\x1d[!Bbr].|\x1dV(?:[AB].|[^AB])", re.S)
_LONGEST_COMMAND = 4
_CODE_PAGES = {0: 437, 13: 857, 14: 737, 16: 1252, 17: 866, 18: 852, 19: 858, 33: 775}
_FIXED_BITS = 0x12
_WITHOUT_PAPER = {1: 0x08, 2: 0x20, 3: 0x00, 4: 0x6C}  # by the `n` of DLE EOT
_LOOK_EVERY_S = 0.01


class StandInPrinter:
    """Set an attribute at any time to make it misbehave."""

    host = "127.0.0.1"

    def __init__(self) -> None:
        self.paper_lines = math.inf  # left on the roll; 0 is out of paper
        self.cut_off_after_lines = math.inf  # then it drops the connection and its buffer, once
        self.is_silent = False  # it takes connections, but neither answers nor prints
        self.answers_in_order = True  # some printers ignore GS r
        self.tickets: list[str] = []  # the paper that was cut off, as text
        self.uncut = ""  # what was printed since the last cut
        self.commands: list[bytes] = []  # all but the status requests, known or not
        self._buffer, self._line, self._code_page = b"", "", _CODE_PAGES[0]
        # Bound but not listening, so that the port stays its own while it is off.
        self._reserved = socket.socket()
        self._reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reserved.bind((self.host, 0))
        self.port: int = self._reserved.getsockname()[1]
        self._thread: threading.Thread | None = None
        self._is_on = False
        self.switch_on()

    @property
    def text(self) -> str:
        """Everything that it has printed."""
        return "".join([*self.tickets, self.uncut])

    def switch_on(self) -> None:
        if not self._is_on:
            self._is_on, listener = True, socket.create_server((self.host, self.port))
            self._thread = threading.Thread(target=self._serve, args=[listener], daemon=True)
            self._thread.start()

    def switch_off(self) -> None:
        """What it has received but not printed is lost."""
        self._is_on = False
        if self._thread:
            self._thread.join()
        self._buffer, self._line = b"", ""

    def load_paper(self) -> None:
        self.paper_lines = math.inf

    def close(self) -> None:
        self.switch_off()
        self._reserved.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, listener: socket.socket) -> None:
        """One connection at a time, as a printer does."""
        with listener:
            while self._is_on:
                with suppress(OSError):
                    self._print()
                    if _has_news(listener):
                        with listener.accept()[0] as connection:
                            self._talk(connection)

    def _talk(self, connection: socket.socket) -> None:
        while self._is_on:
            if _has_news(connection):
                if not (data := connection.recv(65536)):
                    return
                if not self.is_silent:
                    self._buffer += data
                    connection.sendall(bytes(map(self._status, _REAL_TIME.findall(self._buffer))))
                    self._buffer = _REAL_TIME.sub(b"", self._buffer)
            connection.sendall(self._print())

    def _status(self, n: bytes) -> int:
        return _FIXED_BITS | (0 if self.paper_lines else _WITHOUT_PAPER[n[0]])

    def _print(self) -> bytes:
        """As much of the buffer as it can. Gives the answers to the `GS r` that it came to."""
        answers = b""
        while self._buffer and self.paper_lines:
            command = _COMMAND.match(self._buffer)
            piece = command[0] if command else self._buffer[:1]
            if piece in b"\x10\x1b\x1c\x1d" and len(self._buffer) < _LONGEST_COMMAND:
                break  # the rest of it is on its way
            self._buffer = self._buffer[len(piece) :]
            if piece.startswith(b"\x1dr"):
                answers += b"\x00" * self.answers_in_order
            elif piece == b"\n":
                self._end_line()
            elif piece < b" " or piece == b"\x7f":
                self._obey(piece)
            else:
                self._line += piece.decode(f"cp{self._code_page}", "replace")
        return answers

    def _end_line(self) -> None:
        self.uncut, self._line = f"{self.uncut}{self._line}\n", ""
        self.paper_lines = max(self.paper_lines - 1, 0)
        self.cut_off_after_lines -= 1
        if self.cut_off_after_lines <= 0:
            self.cut_off_after_lines, self._buffer = math.inf, b""
            raise ConnectionAbortedError

    def _obey(self, command: bytes) -> None:
        self.commands.append(command)
        if command == b"\x1b@":
            self._line, self._code_page = "", _CODE_PAGES[0]
        elif command.startswith(b"\x1bt"):
            self._code_page = _CODE_PAGES.get(command[2], _CODE_PAGES[0])
        elif command.startswith(b"\x1dV"):
            ticket, self.uncut = self.uncut, ""
            self.tickets.append(ticket)


def _has_news(source: socket.socket) -> bool:
    poller = select.poll()  # select() fails beside a thousand simulated tablets' sockets
    poller.register(source, select.POLLIN)
    return bool(poller.poll(_LOOK_EVERY_S * 1000))
