"""Ed25519 keys, and their files."""

import os
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from edge.core.errors import BadInput
from edge.db import files

PRIVATE_NAME, PUBLIC_NAME = "signing.key", "signing.pub"
_LONGEST_KEY_FILE = 4096
_NOT_A_KEY = (ValueError, TypeError, UnsupportedAlgorithm)

SigningKey = Ed25519PrivateKey


def public_half(key: SigningKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def is_signed(public: str, signature: bytes, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public)).verify(signature, text)
    except (InvalidSignature, ValueError):
        return False
    return True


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
