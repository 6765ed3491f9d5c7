"""The topic grammar. docs/chain/fleet-protocol.md has it as a table.

    maitre/v1/all/LEAF                  from head office, for every store
    maitre/v1/stores/ID/down/LEAF       from head office, for one store
    maitre/v1/stores/ID/up/LEAF         from that store
    maitre/v1/office/echo/NONCE         head office's own

The direction comes before the leaf, so that a broker's ACL needs no line for a new leaf.
"""

import re
from enum import StrEnum

EVERY_STORE = ""  # where a store's id would stand
ANY_STORE = "+"
OFFICE_USER = "head-office"

_ROOT = "maitre/v1"
_STORE_ID = r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}"
_TOPIC = re.compile(rf"{_ROOT}/(?:all|stores/({_STORE_ID})/(?:up|down))/([a-z]+)(?:/.*)?")


class Leaf(StrEnum):
    RELEASE = "release"
    MENU = "menu"
    CHUNKS = "chunks"
    KEYS = "keys"
    RECEIPTS = "receipts"
    PRESENCE = "presence"
    PROFILE = "profile"
    HEALTH = "health"
    RECORDS = "records"
    LEARNED = "learned"
    WARM_START = "warmstart"
    ECHO = "echo"


_UPWARD = {Leaf.PRESENCE, Leaf.PROFILE, Leaf.HEALTH, Leaf.RECORDS, Leaf.LEARNED, Leaf.ECHO}


def is_store_id(text: str) -> bool:
    return bool(re.fullmatch(_STORE_ID, text)) and text != OFFICE_USER


def of(store: str, leaf: Leaf) -> str:
    if store == EVERY_STORE:
        return f"{_ROOT}/all/{leaf}"
    return f"{_ROOT}/stores/{store}/{'up' if leaf in _UPWARD else 'down'}/{leaf}"


def chunk(store: str, sha256: str, number: int) -> str:
    return f"{of(store, Leaf.CHUNKS)}/{sha256}/{number}"


def office_echo(nonce: str) -> str:
    return f"{_ROOT}/office/{Leaf.ECHO}/{nonce}"


def store_and_leaf(topic: str) -> tuple[str, str] | None:
    match = _TOPIC.fullmatch(topic)
    return (match[1] or EVERY_STORE, match[2]) if match else None
