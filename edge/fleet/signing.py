"""Ed25519 keys, and envelopes that carry a statement with its signature."""

import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from edge.core.errors import BadInput
from edge.db import files

PRIVATE_NAME, PUBLIC_NAME = "signing.key", "signing.pub"
_LONGEST_KEY_FILE = 4096
_NOT_A_KEY = (ValueError, TypeError, UnsupportedAlgorithm)

SigningKey = Ed25519PrivateKey


class Purpose(StrEnum):
    """Signed along with the statement, so that one kind can never pass for the other."""

    RELEASE = "maitre release"
    MENU = "maitre menu release"
    ROTATION = "maitre key rotation"
    WARM_START = "maitre warm start"


class Envelope(msgspec.Struct, frozen=True):
    """The signature covers the bytes of `signed` as they stand, so no canonical form is needed."""

    signed: msgspec.Raw
    key: str = ""  # the public key, in hex
    signature: bytes = b""

    @classmethod
    def seal(cls, statement: object, purpose: Purpose, key: SigningKey) -> "Envelope":
        text = msgspec.json.encode(statement)
        return cls(msgspec.Raw(text), public_half(key), key.sign(f"{purpose}\n".encode() + text))

    def is_genuine(self, purpose: Purpose) -> bool:
        """Whether `key` signed it. Whether that key is trusted is for the caller to say."""
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.key))
            key.verify(self.signature, f"{purpose}\n".encode() + bytes(self.signed))
        except (InvalidSignature, ValueError):
            return False
        return True


def public_half(key: SigningKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def generate(folder: Path) -> SigningKey:
    """Never in place of another key: stores may trust that one."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (folder / PRIVATE_NAME, folder / PUBLIC_NAME):
        if os.path.lexists(path):
            raise BadInput("key_exists", "{path} exists already, and was left as it is", path=path)
    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    files.write_durably(folder / PRIVATE_NAME, private, private=True)
    files.write_durably(folder / PUBLIC_NAME, public)
    return key


def read_private(path: Path) -> SigningKey:
    with suppress(*_NOT_A_KEY):
        if isinstance(key := pem.load_pem_private_key(_start_of(path), None), Ed25519PrivateKey):
            return key
    raise BadInput("not_a_private_key", "{path} is not a signing.key, in ASCII", path=path)


def read_public(path: Path) -> str:
    with suppress(*_NOT_A_KEY):
        if isinstance(key := pem.load_pem_public_key(_start_of(path)), Ed25519PublicKey):
            return key.public_bytes_raw().hex()
    raise BadInput("not_a_public_key", "{path} is not a signing.pub, in ASCII", path=path)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LONGEST_KEY_FILE)
