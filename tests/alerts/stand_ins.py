"""A webhook's receiver and a mail server, on loopback."""

import base64
import email
import email.policy
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.got.append(body | {"path": self.path, "login": self.headers["Authorization"]})
        self.server.answers.wait(30)
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class _Mail(StreamRequestHandler):
    def handle(self):
        self.say("220 stand-in")
        while line := self.rfile.readline().decode().strip():
            verb, *words = line.split()
            getattr(self, verb.lower(), lambda *_: self.say("250 ok"))(*words)

    def say(self, text):
        self.wfile.write(f"{text}\r\n".encode())

    def ehlo(self, _):
        self.say(f"250-stand-in\r\n{'250-STARTTLS' if self.server.tls else '250-HELP'}")
        self.say("250 AUTH PLAIN")

    def starttls(self):
        self.say("220 go on")
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.setup()

    def auth(self, _, token):
        self.server.logins.append(login := base64.b64decode(token).decode().split("\0")[1:])
        self.say("235 ok" if login[1] != "wrong" else "535 no")

    def data(self):
        self.say("354 go on")
        text = b"".join(iter(self.rfile.readline, b".\r\n"))
        self.server.got.append(email.message_from_bytes(text, policy=email.policy.default))
        self.say("250 ok")

    def finish(self):
        super().finish()
        self.request.close()


@contextmanager
def _serving(server):
    server.got, server.port, server.daemon_threads = [], server.server_address[1], True
    server.handle_error = lambda *_: None  # a client that rightly hangs up
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def hook(tls=None):
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Hook)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.status, server.answers = 200, threading.Event()
    server.answers.set()
    server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_address[1]}/s3cret"
    return _serving(server)


def mail_server(tls=None):
    server = ThreadingTCPServer(("127.0.0.1", 0), _Mail)
    server.tls, server.logins = tls, []
    return _serving(server)


def tls_with(pem):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context
