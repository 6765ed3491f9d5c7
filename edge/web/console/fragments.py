"""Parts of a live page that are rendered once, and kept until what they show changes."""

from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from flask import g, get_template_attribute
from markupsafe import Markup


@dataclass(frozen=True)
class _Call:
    template: str
    macro: str
    currency: object
    encoded: bytes
    arguments: tuple[object, ...] = field(compare=False)


def rendered(template: str, macro: str, *arguments: object) -> Markup:
    """The macro must depend on nothing but its arguments and the restaurant's currency."""
    currency = g.site.appliance.config.current.settings.currency
    return _rendered(_Call(template, macro, currency, msgspec.msgpack.encode(arguments), arguments))


@lru_cache(maxsize=4_096)
def _rendered(call: _Call) -> Markup:
    return Markup(get_template_attribute(call.template, call.macro)(*call.arguments))
