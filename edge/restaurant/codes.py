"""Codes that a person reads off one screen and types into another."""

import secrets

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no two look alike
_LOOK_ALIKES = str.maketrans("OIL", "011")


def new_code(groups: int) -> str:
    """Each group of four holds 20 random bits."""
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(groups))


def is_same_code(typed: str, code: str) -> bool:
    return secrets.compare_digest(_plain(typed), _plain(code))


def _plain(code: str) -> bytes:
    return "".join(filter(str.isalnum, code)).upper().translate(_LOOK_ALIKES).encode()
