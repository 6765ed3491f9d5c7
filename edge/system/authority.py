"""Where the box keeps its certificates. Reading them needs no cryptography library."""

import hashlib
import re
import ssl
from pathlib import Path

FILE = "tls/authority.pem"  # its key, and then the certificate that screens trust
SERVER_FILE = "tls/server.pem"  # likewise, for the web server

_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----\n", re.DOTALL)


def certificate(folder: Path) -> str | None:
    """Never with the key. None if the file is missing or damaged."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(folder / FILE, password="")
    except (FileNotFoundError, ssl.SSLError):
        return None
    found = _CERTIFICATE.search((folder / FILE).read_text("ascii", "replace"))
    return found[0] if found else None


def fingerprint_in(folder: Path) -> str | None:
    if (pem := certificate(folder)) is None:
        return None
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest().hex(" ").upper()
