"""Passwords, hashed with scrypt."""

import threading
import unicodedata

from werkzeug.security import check_password_hash, generate_password_hash

from edge.restaurant.logins import require_good_password

METHOD = "scrypt:32768:8:3"  # one of OWASP's settings; each hash takes 32 MiB
_one_at_a_time = threading.Lock()


def hashed(password: str) -> str:
    require_good_password(password)
    with _one_at_a_time:
        return generate_password_hash(_same_on_every_keyboard(password), METHOD)


def matches(password: str, stored: str | None) -> bool:
    """An unknown name takes as long to refuse as a wrong password."""
    with _one_at_a_time:
        found = check_password_hash(
            stored or f"{METHOD}$decoy${0:0128}", _same_on_every_keyboard(password)
        )
    return found and stored is not None


def _same_on_every_keyboard(password: str) -> str:
    return unicodedata.normalize("NFKC", password)
