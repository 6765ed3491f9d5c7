"""Where alerts go. An address is a secret, so no error quotes one, and `str` gives only a hint."""

import re
from enum import StrEnum
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

from edge.core.errors import BadInput
from edge.core.names import is_loopback
from edge.core.wording import normalised, printable

USUAL_MAIL_PORT, _TLS_MAIL_PORT = 587, 465
_LONGEST = 2000
_LOCAL_ENDINGS = (".local", ".lan", ".internal", ".home.arpa")
_HOST = re.compile(r"[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?")
_MAILBOX = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+'=%-]*@([A-Za-z0-9-]+\.)+[A-Za-z0-9-]{2,}")


class Security(StrEnum):
    STARTTLS = "starttls"
    TLS = "tls"
    NONE = "none"


class Webhook(Struct, frozen=True, tag="webhook"):
    url: str

    def __repr__(self) -> str:
        """Some services put the secret at the start of the host's name."""
        host = urlsplit(self.url).hostname or ""
        is_whole = host.count(".") < 2 or _is_local(host) or not host[-1].isalpha()
        return f"Webhook at {host if is_whole else host.partition('.')[2]}"


class Mail(Struct, frozen=True, tag="mail"):
    server: str
    port: int
    security: Security
    login: str
    password: str
    sender: str
    recipient: str

    def __repr__(self) -> str:
        return f"Email to {self.recipient[0]}…@{self.recipient.partition('@')[2]}"


Address = Webhook | Mail


def webhook(typed: str) -> Webhook:
    url = normalised(typed).strip()
    try:
        parts = urlsplit(url)
        host = _host(parts.hostname or "")
        is_one_line = printable(url) == url and " " not in url and len(url) <= _LONGEST
        if parts.scheme not in ("https", "http") or parts.port == 0 or not is_one_line:
            raise ValueError
    except ValueError:  # its message may quote the address
        raise BadInput(
            "bad_webhook", "give the whole web address, which begins with https://", field="url"
        ) from None
    if parts.scheme == "http" and not _is_local(host):
        raise BadInput(
            "plain_webhook",
            "use https://, since anyone on the way could read an http:// address. "
            "That is only for your own network",
            field="url",
        )
    return Webhook(parts._replace(fragment="").geturl())


def mail(
    server: str,
    recipient: str,
    login: str = "",
    password: str = "",
    sender: str = "",
    port: int | None = None,
    security: Security | None = None,
) -> Mail:
    host, port = _server(server, port, security)
    login, recipient = normalised(login).strip(), _mailbox(recipient, "recipient")
    if bool(login) != bool(password):
        raise BadInput("half_a_login", "give both the login and its password, or neither")
    if not re.fullmatch(r"[ -~]{0,2000}", login + password):
        raise BadInput(
            "mail_login_letters", "a mail login and its password can hold only ASCII letters"
        )
    is_here = is_loopback(host)
    if security is None:
        usual = Security.NONE if is_here and not login else Security.STARTTLS
        security = Security.TLS if port == _TLS_MAIL_PORT else usual
    if security is Security.NONE and login and not is_here:
        raise BadInput("plain_mail_login", "without encryption, anyone could read the password")
    sender = sender.strip() or (login if _MAILBOX.fullmatch(login) else recipient)
    return Mail(host, port, security, login, password, _mailbox(sender, "sender"), recipient)


def _server(typed: str, port: int | None, security: Security | None) -> tuple[str, int]:
    """Providers often give the port after the name."""
    try:
        parts = urlsplit(f"//{normalised(typed).strip()}")
        usual = _TLS_MAIL_PORT if security is Security.TLS else USUAL_MAIL_PORT
        ports = {port, parts.port} - {None} or {usual}
        (number,) = ports
        if parts.path or parts.query or "@" in parts.netloc or not (number and 0 < number < 2**16):
            raise ValueError
        return _host(parts.hostname or ""), number
    except ValueError:
        raise BadInput(
            "bad_mail_server",
            "give the mail server's name, such as smtp.example.com, and at most one port",
            field="server",
        ) from None


def _mailbox(typed: str, field: str) -> str:
    if len(text := normalised(typed).strip()) > _LONGEST or not _MAILBOX.fullmatch(text):
        raise BadInput(
            "bad_mailbox",
            "give one email address as the {what}, such as ana@example.com",
            field=field,
            what=field,
        )
    return text


def _host(name: str) -> str:
    if ":" in name:
        return str(ip_address(name))
    if not _HOST.fullmatch(host := name.encode("idna").decode()):
        raise ValueError
    return host


def _is_local(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)
