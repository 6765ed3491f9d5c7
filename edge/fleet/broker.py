"""Where a broker is, and how to sign in to it."""

import ssl
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from edge.core.errors import BadInput
from edge.core.names import is_loopback

_PORTS = {"mqtts": 8883, "mqtt": 1883}
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which `ssl` has no name for


class Broker(Struct, frozen=True):
    host: str
    port: int
    is_tls: bool
    username: str | None = None
    password: str | None = None
    authorities: str | None = None  # PEM. Without it, the system's are trusted.

    def __repr__(self) -> str:
        """Never with the password."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.is_tls else 'mqtt'}://{host}:{self.port}"

    def tls(self, checks_dates: bool = True) -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.authorities)
        # Python 3.13 also wants extensions, such as key usage, that many a private authority lacks.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not checks_dates:
            context.verify_flags |= _NO_CHECK_TIME
        return context


def parse(
    url: str,
    default_user: str,
    password: str | None = None,
    authorities: Path | None = None,
    allow_plain: bool = False,
) -> Broker:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme not in _PORTS or not parts.hostname or parts.path.strip("/") or parts.query:
            raise ValueError
        host, port = parts.hostname.encode("idna").decode(), parts.port or _PORTS[parts.scheme]
    except ValueError:  # its message may quote a password
        raise BadInput(
            "bad_broker_url", "expected an address such as mqtts://broker.example:8883"
        ) from None
    is_tls = parts.scheme == "mqtts"
    if not (is_tls or allow_plain or is_loopback(host)):
        raise BadInput("plain_broker", "mqtt:// would send passwords and orders in the clear")
    if authorities and not is_tls:
        raise BadInput("authority_without_tls", "certificates are only checked with mqtts://")
    password = password or unquote(parts.password or "") or None
    user = unquote(parts.username or "") or (default_user if password else None)
    return Broker(host, port, is_tls, user, password, _certificates(authorities))


def _certificates(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(path)
    except ssl.SSLError:
        raise BadInput(
            "bad_broker_authority", "{path} is not an ASCII certificate in PEM form", path=path
        ) from None
    return path.read_text("ascii", "ignore")
