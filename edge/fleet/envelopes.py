"""Envelopes, which carry a statement with its Ed25519 signature."""

from enum import StrEnum
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from edge.fleet.signing import SigningKey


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
    def seal(cls, statement: object, purpose: Purpose, key: "SigningKey") -> "Envelope":
        from edge.fleet.signing import public_half

        text = msgspec.json.encode(statement)
        return cls(msgspec.Raw(text), public_half(key), key.sign(f"{purpose}\n".encode() + text))

    def is_genuine(self, purpose: Purpose) -> bool:
        """Whether `key` signed it. Whether that key is trusted is for the caller to say."""
        from edge.fleet.signing import is_signed  # here, since only a chain needs its 9 MB

        return is_signed(self.key, self.signature, f"{purpose}\n".encode() + bytes(self.signed))
