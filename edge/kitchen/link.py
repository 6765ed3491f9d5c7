"""One connection to a printer, and what its status bytes mean.

A printer with no paper still takes data, so its status is asked before and after. `DLE EOT` is
answered on arrival, while the ticket may still be in the buffer. `GS r` is answered only when
printing has got to it, which confirms the ticket. python-escpos's own status calls are not used:
they report paper on a connection that has closed.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from edge.kitchen.model.printers import PrinterSetup, Trouble

ANSWER_WAIT_S = 3.0
LOOK_AGAIN_S = 1.0
_PRINTING_S, _BYTES_A_SECOND = 15.0, 100  # an impact printer takes this long, and more for its text

_ASK_ONLINE, _ASK_CAUSE, _ASK_IN_ORDER = b"\x10\x04\x01", b"\x10\x04\x02", b"\x1dr\x01"
_REAL_TIME_MASK, _REAL_TIME_BITS = 0b1001_0011, 0b0001_0010  # the fixed bits of DLE EOT's answers
_IN_ORDER_MASK = 0b1001_0000  # these are 0 in the answer to GS r
_OFFLINE = 0x08
_CAUSES = {0x04: Trouble.COVER_OPEN, 0x20: Trouble.NO_PAPER}


class NotPrinted(Exception):
    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


@contextmanager
def ready(setup: PrinterSetup, stopping: threading.Event) -> Iterator["Link"]:
    """A link to a printer that has said that it can print. Nothing has been printed yet."""
    try:
        connection = socket.create_connection((setup.host, setup.port), ANSWER_WAIT_S)
    except OSError:
        raise NotPrinted(Trouble.UNREACHABLE) from None
    with connection:
        link = Link(connection, stopping)
        link.prepare()
        yield link


class Link:
    def __init__(self, connection: socket.socket, stopping: threading.Event) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection, self._stopping = connection, stopping
        self._can_confirm, self._unconfirmed = False, 0

    def prepare(self) -> None:
        try:
            self._require_online()
            self._can_confirm = self._confirms(b"")
        except OSError:
            raise NotPrinted(Trouble.SILENT) from None

    def print(self, data: bytes) -> None:
        """If it raises, some or all of the ticket may be on paper."""
        deadline = time.monotonic() + _PRINTING_S + len(data) / _BYTES_A_SECOND
        try:
            is_confirmed = self._confirms(data, deadline - time.monotonic())
            self._require_online()
            while self._can_confirm and not is_confirmed:
                if time.monotonic() > deadline or self._stopping.is_set():
                    raise TimeoutError
                is_confirmed = self._wait_for_confirmation()
                self._require_online()
        except OSError:
            raise NotPrinted(Trouble.CUT_OFF) from None

    def _confirms(self, data: bytes, send_wait_s: float = ANSWER_WAIT_S) -> bool:
        self._unconfirmed += 1
        self._send(data + _ASK_IN_ORDER, send_wait_s)
        return self._wait_for_confirmation()

    def _wait_for_confirmation(self) -> bool:
        deadline = time.monotonic() + LOOK_AGAIN_S
        try:
            while self._unconfirmed:
                self._next_byte(deadline)
        except TimeoutError:
            return False
        return True

    def _require_online(self) -> None:
        if self._status(_ASK_ONLINE) & _OFFLINE:
            cause = self._status(_ASK_CAUSE)
            raise NotPrinted(next((_CAUSES[bit] for bit in _CAUSES if cause & bit), Trouble.FAULT))

    def _status(self, request: bytes) -> int:
        self._send(request, ANSWER_WAIT_S)
        deadline = time.monotonic() + ANSWER_WAIT_S
        while (byte := self._next_byte(deadline)) & _REAL_TIME_MASK != _REAL_TIME_BITS:
            pass
        return byte

    def _send(self, data: bytes, wait_s: float) -> None:
        self._connection.settimeout(wait_s)
        self._connection.sendall(data)

    def _next_byte(self, deadline: float) -> int:
        if (wait_s := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(wait_s)
        if not (answer := self._connection.recv(1)):
            raise ConnectionError
        if self._unconfirmed and not answer[0] & _IN_ORDER_MASK:
            self._can_confirm, self._unconfirmed = True, self._unconfirmed - 1
        return answer[0]
