"""HTTPS on a LAN with no internet: the box is its own certificate authority.

Screens trust the authority once. It can vouch only for local names and private addresses, so its
key is of no use against any site on the internet. The server's certificate follows the box's
name and addresses, and is renewed long before it ends.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from edge.core.errors import BadInput, NeedsRepair
from edge.db import files
from edge.system import authority

DOMAINS = ("local", "lan", "home.arpa", "internal", "localhost")
_RANGES = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 127.0.0.0/8 fc00::/7"
NETWORKS = tuple(map(ip_network, _RANGES.split()))
_RENEWED_WITH = timedelta(days=400)  # left, so it outlasts a clock that is a year behind
_BACKDATED = timedelta(days=30)  # for tablets whose clocks are slow
_SERVER_LIFE = timedelta(days=820)  # Apple's devices accept at most 825
_AUTHORITY_DATES = datetime(2020, 1, 1, tzinfo=UTC), datetime(2070, 1, 1, tzinfo=UTC)
_MOST_NAMES = 20
_HOST = re.compile(r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]+")


class Keyed(NamedTuple):
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def read(cls, path: Path) -> "Keyed":
        key = serialization.load_pem_private_key(pem := path.read_bytes(), None)
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise ValueError("not an elliptic-curve key")
        return cls(key, x509.load_pem_x509_certificate(pem))

    def write(self, path: Path) -> None:
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        key = self.key.private_bytes(pem, form, serialization.NoEncryption())
        files.make_private_folder(path.parent)
        files.write_durably(path, key + self.certificate.public_bytes(pem), private=True)

    @property
    def names(self) -> list[str]:
        listed = self.certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
        return [str(name.value) for name in listed.value]


def is_local(name: str) -> bool:
    with suppress(ValueError):
        return any(ip_address(name) in network for network in NETWORKS)
    is_in_domain = any(f".{name}".endswith(f".{domain}") for domain in DOMAINS)
    return is_in_domain and bool(_HOST.fullmatch(name))


def renew(folder: Path, names: list[str], now: datetime, is_sure: bool) -> tuple[Keyed, bool]:
    """The server's certificate, and whether it had to be made anew. `is_sure` is of `now`."""
    if refused := [name for name in names if not is_local(name)]:
        ends = ", ".join(f".{domain}" for domain in DOMAINS[:-1])
        raise BadInput(
            "name_not_local",
            "{name!r} is no private address, and no name that ends in {ends}",
            name=refused[0],
            ends=ends,
        )
    signer, current = _authority(folder), server(folder)
    if current and _is_signed_by(current, signer):
        start = current.certificate.not_valid_before_utc
        end = current.certificate.not_valid_after_utc
        if not is_sure:  # after a power cut the clock is behind, and never ahead
            now = max(now, start + _BACKDATED)
        if start <= now < end - _RENEWED_WITH and set(names) <= set(current.names):
            return current, False
        names = list(dict.fromkeys([*names, *current.names]))[: max(_MOST_NAMES, len(names))]
    (made := _issue(signer, names, now - _BACKDATED)).write(folder / authority.SERVER_FILE)
    return made, True


def server(folder: Path) -> Keyed | None:
    with suppress(FileNotFoundError, ValueError):
        return Keyed.read(folder / authority.SERVER_FILE)
    return None


def _is_signed_by(issued: Keyed, signer: Keyed) -> bool:
    with suppress(ValueError, InvalidSignature):
        issued.certificate.verify_directly_issued_by(signer.certificate)
        return True
    return False


def _authority(folder: Path) -> Keyed:
    if not (path := folder / authority.FILE).exists():
        _new_authority().write(path)
    try:
        return Keyed.read(path)
    except ValueError:
        raise NeedsRepair("authority_damaged", "{path} is damaged", path=path) from None


def _new_authority() -> Keyed:
    key = ec.generate_private_key(ec.SECP256R1())
    tag = x509.SubjectKeyIdentifier.from_public_key(key.public_key()).digest.hex()[:8]
    name = _subject(f"Maitre authority {tag}")
    permitted = [*map(x509.DNSName, DOMAINS), *map(x509.IPAddress, NETWORKS)]
    draft = (
        _draft(key, name, name, *_AUTHORITY_DATES, is_authority=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )
    return Keyed(key, draft.sign(key, hashes.SHA256()))


def _issue(signer: Keyed, names: Iterable[str], start: datetime) -> Keyed:
    key, issuer = ec.generate_private_key(ec.SECP256R1()), signer.certificate.subject
    signed_by = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.key.public_key())
    draft = (
        _draft(key, _subject("Maitre appliance"), issuer, start, start + _SERVER_LIFE, False)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        .add_extension(signed_by, critical=False)
    )
    return Keyed(key, draft.sign(signer.key, hashes.SHA256()))


def _draft(
    key: ec.EllipticCurvePrivateKey,
    subject: x509.Name,
    issuer: x509.Name,
    start: datetime,
    end: datetime,
    is_authority: bool,
) -> x509.CertificateBuilder:
    unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        **dict.fromkeys((*unused, "encipher_only", "decipher_only"), False),
    )
    serial = x509.random_serial_number()
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), serial, start, end)
        .add_extension(x509.BasicConstraints(is_authority, 0 if is_authority else None), True)
        .add_extension(usage, critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _general_name(name: str) -> x509.GeneralName:
    with suppress(ValueError):
        return x509.IPAddress(ip_address(name))
    return x509.DNSName(name)
