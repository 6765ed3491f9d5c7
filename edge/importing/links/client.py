"""Calls to a till's service: paced, tried again, and signed in again when a token has run out.

No message quotes an answer, an address or a library's error, since any of them may hold a secret.
"""

import threading
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec
import urllib3
from urllib3.exceptions import HTTPError, SSLError

from edge import __version__
from edge.core.wording import notice
from edge.importing.links.model import Connection, LinkFault, LinkRefused, NotUnderstood, Stopping

T = TypeVar("T")

WAITS_S = (0.5, 1, 2, 4, 8, 15)
_LONGEST_WAIT_S = 120  # that a service may ask for
_MOST_BYTES = 64 * 2**20
_TIMEOUT = urllib3.Timeout(connect=10, read=60)
_REFUSALS = HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN


class Answer(NamedTuple, Generic[T]):
    value: T
    headers: Mapping[str, str]


class _Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Client:
    def __init__(
        self,
        connection: Connection,
        stopping: threading.Event,
        headers: Mapping[str, str],
        sign_in: Callable[[], str],
        pause_s: float = 0,
    ) -> None:
        """`sign_in` gives a token. `pause_s` is the least time between two calls."""
        self._url, self._brand = connection.url, connection.vendor.brand
        self._stopping, self._sign_in, self._pause_s = stopping, sign_in, pause_s
        self._headers = {
            "User-Agent": f"Maitre/{__version__}",
            "Accept-Encoding": "gzip",
            **headers,
        }
        self._pool = urllib3.PoolManager(timeout=_TIMEOUT, retries=False)
        self._token, self._next_at = "", 0.0

    def call(
        self,
        path: str,
        shape: type[T],
        query: Mapping[str, object] | None = None,
        body: object = None,
    ) -> Answer[T]:
        """A GET, or with a body, a POST."""
        target, is_fresh = f"{path}?{urlencode(query)}" if query else path, not self._token
        self._token = self._token or self._sign_in()
        reply = self._patiently(target, body, self._token)
        if reply.status == HTTPStatus.UNAUTHORIZED:
            self._token = ""
            if not is_fresh:
                return self.call(path, shape, query, body)
        return Answer(self._decoded(reply, shape), reply.headers)

    def without_token(self, path: str, shape: type[T], body: object) -> T:
        reply = self._patiently(path, body, "")
        is_refusal = reply.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)
        return self._decoded(reply._replace(status=401) if is_refusal else reply, shape)

    def not_understood(self, how: str = "was not understood") -> NotUnderstood:
        return NotUnderstood(
            "till_not_understood", "{till}'s answer {how}", till=self._brand, how=how
        )

    def close(self) -> None:
        self._pool.clear()

    def _patiently(self, target: str, body: object, token: str) -> _Reply:
        why = notice("till_asks_to_wait", "it has asked for a pause")
        for wait_s in (*WAITS_S, 0):
            if (left_s := self._next_at - time.monotonic()) > _LONGEST_WAIT_S:
                break
            if self._stopping.wait(max(left_s, 0)):
                raise Stopping
            self._next_at = time.monotonic() + self._pause_s
            asked_s = 0
            try:
                reply = self._once(target, body, token)
            except SSLError:
                why = notice("till_untrusted", "its certificate cannot be trusted; check the clock")
            except (HTTPError, OSError):
                why = notice("till_unreachable", "it cannot be reached; check the internet")
            else:
                if reply.status != HTTPStatus.TOO_MANY_REQUESTS and reply.status < 500:
                    return reply
                why = notice("till_busy", "it is busy or down (status {n})", n=reply.status)
                asked_s = _seconds(reply.headers.get("Retry-After", ""))
            self._next_at = time.monotonic() + max(wait_s, min(asked_s, 3600))
        raise LinkFault(
            "till_link_fault", "{till} could not be read: {why}", till=self._brand, why=why
        )

    def _once(self, target: str, body: object, token: str) -> _Reply:
        headers = self._headers | ({"Authorization": f"Bearer {token}"} if token else {})
        response = self._pool.request(
            "GET" if body is None else "POST",
            self._url + target,
            json=body,
            headers=headers,
            redirect=False,  # which could take the token elsewhere
            preload_content=False,
        )
        with response:
            data = response.read(_MOST_BYTES + 1)
            if len(data) > _MOST_BYTES or response.read(1):  # it also finds a body that is cut off
                raise self.not_understood("was over 64 MiB")
            return _Reply(response.status, response.headers, data)

    def _decoded(self, reply: _Reply, shape: type[T]) -> T:
        if reply.status in _REFUSALS:
            is_scope = reply.status == HTTPStatus.FORBIDDEN
            raise LinkRefused(
                "till_refused",
                "{till} does not accept these credentials: {why}",
                till=self._brand,
                why="they may not read this location's orders, menu and stock"
                if is_scope
                else "they are wrong, revoked or expired",
            )
        if reply.status != HTTPStatus.OK:
            raise self.not_understood(f"had status {reply.status}")
        try:
            return msgspec.json.decode(reply.body, type=shape, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self.not_understood() from None


def _seconds(retry_after: str) -> int:
    return int(retry_after[:6]) if retry_after.isascii() and retry_after.isdigit() else 0
