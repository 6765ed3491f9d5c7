"""What the stand-ins for Square and Toast share: a server on loopback, and its bad days."""

import csv
import io
import json
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

SECRET = "s3cret-kept-by-the-owner"


class StandIn:
    """`troubles` is taken from, one for each call for orders: a status, or a word below."""

    def __init__(self, shop):
        self.shop, self.calls, self.troubles, self.tokens = shop, [], [], set()
        self.is_down, self.refuses = False, ()
        self.stalled, self._released = threading.Event(), threading.Event()
        handler = type("Handler", (_Handler,), {"till": self})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def new_token(self):
        self.tokens.add(token := secrets.token_hex(16))
        return token

    def answer(self, call):
        """A status, a body and headers."""
        raise NotImplementedError

    def serve(self, request):
        target = urlsplit(request.path)
        sent = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        call = SimpleNamespace(
            method=request.command,
            path=target.path,
            query=dict(parse_qsl(target.query)),
            body=json.loads(sent) if sent else None,
            headers=request.headers,
            trouble=self.troubles.pop(0) if self.troubles and "/orders" in target.path else None,
        )
        self.calls.append(call)
        if call.trouble == "expiry":
            self.tokens.clear()
        call.is_signed_in = request.headers.get("Authorization", "")[7:] in self.tokens
        if self.is_down or call.trouble == "hang up":
            return
        if isinstance(call.trouble, int) or call.path.startswith(self.refuses):
            status = call.trouble or 403
            body, headers = {"echo": str(request.headers)}, {"Location": f"{self.url}/elsewhere"}
            headers |= {"Retry-After": "1"} if status == 429 else {}
        else:
            status, body, headers = self.answer(call)
        data = json.dumps(body).encode()
        request.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            request.send_header(name, str(value))
        request.end_headers()
        is_cut = call.trouble in ("cut off", "stall")
        request.wfile.write(data[: len(data) // 2] if is_cut else data)
        if call.trouble == "stall":
            self.stalled.set()
            self._released.wait(60)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            self.till.serve(self)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def as_csv(headings, rows):
    csv.writer(text := io.StringIO()).writerows([headings.split(","), *rows])
    return text.getvalue()
