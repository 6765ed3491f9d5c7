"""One device's connection. It speaks HTTP itself, since a library would not misbehave on demand."""

import asyncio
import json
import ssl
from typing import NamedTuple
from urllib.parse import urlsplit

from firmware_sim.link import Json

FAILURES = (OSError, EOFError, ValueError, IndexError, asyncio.LimitOverrunError)


class Target(NamedTuple):
    url: str
    timeout_s: float = 10
    tls: ssl.SSLContext | None = None


class Reply(NamedTuple):
    status: int
    etag: str | None
    body: bytes


class Wire:
    def __init__(self, target: Target, token: str) -> None:
        self.target, self.token, self._address = target, token, urlsplit(target.url)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def request(self, method: str, path: str, body: Json = None, etag: str | None = None) -> bytes:
        content = b"" if body is None else json.dumps(body).encode()
        lines = [
            f"{method} {self._address.path.rstrip('/')}{path} HTTP/1.1",
            f"Host: {self._address.netloc}",
            f"Authorization: Bearer {self.token}",
            *([f"If-None-Match: {etag}"] if etag else []),
            *(
                ["Content-Type: application/json", f"Content-Length: {len(content)}"]
                if content
                else []
            ),
        ]
        return "\r\n".join([*lines, "", ""]).encode() + content

    async def exchange(self, request: bytes) -> Reply:
        """Raises one of `FAILURES`, and is then closed."""
        try:
            async with asyncio.timeout(self.target.timeout_s):
                reader = await self.send(request)
                first, *lines = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
                )
                headers = {
                    n.lower(): v.strip() for n, _, v in (one.partition(":") for one in lines)
                }
                status = int(first.split()[1])
                body = await reader.readexactly(int(headers.get("content-length", 0)))
        except FAILURES:
            self.drop()
            raise
        if headers.get("connection") == "close":
            self.drop()
        return Reply(status, headers.get("etag"), body)

    async def send(self, data: bytes) -> asyncio.StreamReader:
        if self._streams and self._streams[0].at_eof():  # closed while it was idle
            self.drop()
        if self._streams is None:
            is_secure = self._address.scheme == "https"
            async with asyncio.timeout(self.target.timeout_s):
                self._streams = await asyncio.open_connection(
                    self._address.hostname,
                    self._address.port or (443 if is_secure else 80),
                    ssl=(self.target.tls or True) if is_secure else None,
                )
        self._streams[1].write(data)
        return self._streams[0]

    def drop(self) -> None:
        if self._streams:
            self._streams[1].transport.abort()
        self._streams = None
