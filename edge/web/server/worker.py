"""The gunicorn worker: gevent owns the sockets, and everything else stays ordinary Python.

A client that stalls costs one greenlet and holds up nobody. Nothing is monkey-patched, so the
appliance's threads and locks are real ones, and blocking work leaves the loop through `offload`.
"""

import socket
from contextlib import suppress
from typing import Any

import gevent
import gevent.socket
from gunicorn.http.errors import ParseException
from gunicorn.workers.ggevent import GeventWorker

# gunicorn's keep-alive limit covers a request's head. This covers its body and the answer.
STALLED_AFTER_S = 30
_MOST_DISCARDED, _DISCARDED_AT_ONCE = 2**27, 2**14


class Worker(GeventWorker):  # type: ignore[misc]
    sockets: list[Any]

    def patch(self) -> None:
        self._clients: set[gevent.socket.socket] = set()
        self.sockets = [
            gevent.socket.socket(bound.FAMILY, socket.SOCK_STREAM, fileno=bound.sock.detach())
            for bound in self.sockets
        ]

    def handle(self, listener: Any, client: gevent.socket.socket, address: Any) -> None:
        if client.family != socket.AF_UNIX:
            # One that connected before gunicorn set this on the listener did not inherit it.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._clients.add(client)
        try:
            super().handle(listener, client, address)
        finally:
            self._clients.discard(client)

    def handle_request(self, listener: Any, request: Any, client: Any, address: Any) -> None:
        client.settimeout(STALLED_AFTER_S)
        super().handle_request(listener, request, client, address)
        _discard_unread(request.body)
        client.settimeout(None)
        # Otherwise a client whose next request is always ready would keep the loop to itself.
        gevent.sleep(0)

    def notify(self) -> None:
        super().notify()
        if not self.alive:
            # Stopping: end idle keep-alive connections, and let answers under way go out.
            for client in list(self._clients):
                with suppress(OSError):
                    _end_input(client)


def _discard_unread(body: Any) -> None:
    """So that a client that is still sending gets to read its refusal.

    gunicorn would do this without a limit, and without a pause for anyone else.
    """
    with suppress(OSError, ParseException):
        for _ in range(_MOST_DISCARDED // _DISCARDED_AT_ONCE):
            if not body.read(_DISCARDED_AT_ONCE):
                return
            gevent.sleep(0)
    raise StopIteration  # gunicorn's word for closing the connection


def _end_input(client: gevent.socket.socket) -> None:
    # Through a plain socket: gevent's own `shutdown` gives the reader an error, not an end of file.
    with socket.fromfd(client.fileno(), client.family, client.type) as plain:
        plain.shutdown(socket.SHUT_RD)
