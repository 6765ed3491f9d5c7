"""The feed's sockets, in a thread of their own, so that no till holds up a poll.

Past its rate, a till is not refused: its bytes wait in the network, and nothing is lost.
"""

import logging
import select
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from edge.core import limits, priority
from edge.tills.model.events import Heard, Reader
from edge.tills.model.setup import plain_address

IDLE_S = 12 * 3600  # long, since a till may not notice a closing until a message has been lost
_AT_ONCE = 2**14
_TICK_S, _BURST_S = 0.1, 1.0
_STRANGERS_AT_ONCE, _AFTER_STRANGERS_S = 16, 0.02

log = logging.getLogger(__name__)


class Handler(Protocol):
    @property
    def has_room(self) -> bool:
        """Whether it can take more messages."""

    def is_till(self, address: str) -> bool: ...

    def connected(self, address: str) -> Reader | None:
        """None refuses the connection."""

    def heard(self, address: str, heard: Heard) -> None: ...


@dataclass(eq=False)
class _Connection:
    socket: socket.socket
    address: str
    reader: Reader
    heard_at: float = field(default_factory=time.monotonic)


def bound(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")


class Listener:
    def __init__(self, host: str, port: int, handler: Handler) -> None:
        self._socket, self._handler = bound(host, port), handler
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.connections: list[_Connection] = []  # the oldest first, which keeps messages in order
        self._stopping = threading.Event()
        self._paid_until = self._accepts_at = 0.0
        self._thread = threading.Thread(target=self._serve, name="till feed", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """What has arrived is read first."""
        self._stopping.set()
        self._thread.join()

    def _serve(self) -> None:
        priority.never_interrupt()
        with self._socket:
            while not self._stopping.wait(self._pause_s()):
                try:
                    self._round()
                except Exception:
                    log.exception("The till's feed failed, and goes on")
                    self._stopping.wait(1)
            self._accept()
            for connection in self.connections:
                self._close(connection)

    def _pause_s(self) -> float:
        return self._paid_until - time.monotonic() - _BURST_S

    def _round(self) -> None:
        ready, now = self._wait(), time.monotonic()
        for connection in self.connections:
            is_idle = now - connection.heard_at > IDLE_S
            is_wanted = not is_idle and self._handler.is_till(connection.address)
            has_news = connection.socket.fileno() in ready
            if not is_wanted or (has_news and not self._read(connection)):
                self._close(connection)
        if self._socket.fileno() in ready:
            self._accept()

    def _wait(self) -> set[int]:
        poller = select.poll()  # select() fails beside a thousand tablets' sockets
        accepts = time.monotonic() >= self._accepts_at
        sockets = [self._socket] * accepts + [each.socket for each in self.connections]
        for each in sockets if self._handler.has_room else ():
            poller.register(each, select.POLLIN)
        return {fd for fd, _ in poller.poll(1000 * (_TICK_S if accepts else _AFTER_STRANGERS_S))}

    def _accept(self) -> None:
        """One till's at a time, so that each is read before the next."""
        for _ in range(_STRANGERS_AT_ONCE):
            try:
                client, (host, *_) = self._socket.accept()
            except OSError:
                break
            if reader := self._handler.connected(address := plain_address(host)):
                self._keep(_Connection(client, address, reader))
                return
            client.close()
        self._accepts_at = time.monotonic() + _AFTER_STRANGERS_S

    def _keep(self, new: _Connection) -> None:
        """It is never the new one that must go: a till that lost power leaves its old one open."""
        new.socket.setblocking(False)
        new.socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        own = [each for each in self.connections if each.address == new.address]
        if len(own) >= limits.FEED_CONNECTIONS:
            self._close(min(own, key=lambda each: each.heard_at))
        self.connections = [*self.connections, new]
        self._pay(1, 0)

    def _read(self, connection: _Connection) -> bool:
        """False once there is nothing more."""
        try:
            data = connection.socket.recv(_AT_ONCE)
        except OSError:
            return False
        connection.heard_at = time.monotonic()
        self._pay(self._pass_on(connection, connection.reader.read(data)), len(data))
        return bool(data)

    def _close(self, connection: _Connection) -> None:
        self.connections = [each for each in self.connections if each is not connection]
        with connection.socket, suppress(OSError):
            is_till = self._handler.is_till(connection.address)
            for _ in range(limits.FEED_BYTES_A_SECOND // _AT_ONCE if is_till else 0):
                if not self._read(connection):
                    break
            self._pass_on(connection, connection.reader.end())

    def _pass_on(self, connection: _Connection, messages: Iterable[Heard]) -> int:
        heard = list(messages)
        for each in heard:
            self._handler.heard(connection.address, each)
        return len(heard)

    def _pay(self, messages: int, size: int) -> None:
        cost_s = max(messages / limits.FEED_MESSAGES_A_SECOND, size / limits.FEED_BYTES_A_SECOND)
        self._paid_until = max(self._paid_until, time.monotonic()) + cost_s
