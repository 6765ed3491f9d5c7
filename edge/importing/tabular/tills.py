"""Known tills' layouts, and other languages' words. Both are TOML files beside their reader."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, TypeVar

from msgspec import Struct

from edge.core.names import slug
from edge.importing.tabular.header import Places, heading_key


class TillLayout(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    signature: list[str]  # headings that no other file has all of
    # Only the fields that the usual headings would get wrong. With no heading, one is not read.
    columns: dict[str, list[str]] = {}

    def places(self, headings: list[str]) -> Places:
        """A heading as it is spelt goes before one that differs in brackets."""
        spelt = {key(h): p for key in (heading_key, slug) for p, h in enumerate(headings)}

        def place(own: list[str]) -> list[int]:
            keys = (key(heading) for heading in own for key in (slug, heading_key))
            return [spelt[key] for key in keys if key in spelt][:1]

        return {field: place(own) for field, own in self.columns.items()}


T = TypeVar("T", bound=TillLayout)


def recognised(tills: Iterable[T], headings: Iterable[str]) -> T | None:
    keys = set(map(heading_key, headings))
    return next((till for till in tills if keys.issuperset(map(heading_key, till.signature))), None)


def data_file(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))


def listed(words: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in words.split(","))
