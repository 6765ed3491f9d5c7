"""A device's connection: kept alive, conditional where it can be, and retried when that is safe."""

import http.client
import json
import random
import ssl
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

Json = Any

_REMEMBERED_ANSWERS = 8


class Offline(Exception):
    """No answer, or only "try again"."""


class Refused(Exception):
    """A 4xx: the same request would fail again."""


class Link:
    def __init__(
        self,
        url: str,
        token: str,
        attempts: int = 3,
        backoff_s: float = 0.1,
        timeout_s: float = 10,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"{url!r} is not a URL such as http://127.0.0.1:8080")
        kind: Callable[..., http.client.HTTPConnection] = http.client.HTTPConnection
        if address.scheme == "https":
            kind = partial(http.client.HTTPSConnection, context=tls)
        self.token = token
        self.has_signal = True  # false stands for a Wi-Fi drop
        self.unchanged = 0  # answers that were a 304
        self._connection = kind(address.hostname, address.port, timeout=timeout_s)
        self._prefix = address.path.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._attempts, self._backoff_s = attempts, backoff_s
        self._answers: dict[str, tuple[str, Json]] = {}

    def get(self, path: str) -> Json:
        known = self._answers.get(path)
        headers = {"If-None-Match": known[0]} if known else {}
        response, content = self._exchange("GET", path, None, headers)
        if known and response.status == 304:
            self.unchanged += 1
            return known[1]
        answer = json.loads(content)
        if etag := response.getheader("ETag"):
            self._answers[path] = etag, answer
            if len(self._answers) > _REMEMBERED_ANSWERS:
                del self._answers[next(iter(self._answers))]
        return answer

    def etag_of(self, path: str) -> str | None:
        return self._answers[path][0] if path in self._answers else None

    def get_within(self, path: str, seconds: float) -> Json:
        """Keeps asking while the answer is "try again"."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return self.get(path)
            except Offline:
                if time.monotonic() > deadline:
                    raise

    def send(self, method: str, path: str, body: Json) -> Json:
        return json.loads(self._exchange(method, path, json.dumps(body).encode(), {})[1])

    def close(self) -> None:
        self._connection.close()

    def _exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str]
    ) -> tuple[http.client.HTTPResponse, bytes]:
        problem = "no signal"
        for attempt in range(self._attempts if self.has_signal else 0):
            if attempt:  # at random, so that devices do not all come back at once
                time.sleep(random.uniform(0, self._backoff_s * 2**attempt))
            try:
                self._connection.request(method, self._prefix + path, body, self._headers | headers)
                response = self._connection.getresponse()
                content = response.read()
            except (OSError, http.client.HTTPException) as error:
                self.close()
                problem = str(error)
                continue
            if response.status in (200, 304):
                return response, content
            problem = f"{response.status} {content[:300].decode(errors='replace')}"
            if response.status < 500 and response.status != 429:
                raise Refused(f"{method} {path}: {problem}")
        raise Offline(f"{method} {path}: {problem}")
