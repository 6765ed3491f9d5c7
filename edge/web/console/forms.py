"""A form changes only what its user changed.

A page puts the values that it shows into its form, as `ui.form(opened=...)`. They are a Struct.
Its view parses the posted fields into the same Struct, and saves `merge(typed, current).settled()`.
Where someone else has changed a field differently, that raises `Unsettled`, and the user is asked.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from flask import render_template, request
from msgspec import Struct, structs

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.db.values import json_text
from edge.web.console.formats import word

Values = TypeVar("Values", bound=Struct)
Wording = Mapping[str, Callable[[Any], str]]
_Three = tuple[Any, ...]

_OPENED, _KEEP = "opened", "keep."


class Named(Struct):
    name: str


class Row(Struct, frozen=True):
    """One of several things that a form edits. It is merged field by field."""

    name: str


class Clash(NamedTuple):
    """A field that both sides changed, and differently."""

    field: str  # inside a dict or a row, its path with slashes
    label: str
    base: Any
    current: Any
    proposed: Any


@dataclass(frozen=True)
class Merge(Generic[Values]):
    """Where there is a clash, `values` has what is saved already."""

    values: Values
    current: Values
    opened: Values
    clashes: list[Clash]
    seen: Values  # `opened`, with what is saved already where there is a clash
    seen_if_saved: Values  # the same of what was typed

    @property
    def changed(self) -> dict[str, Any]:
        """The fields that are to be saved."""
        values = structs.asdict(self.values)
        return {name: new for name, new in values.items() if new != getattr(self.current, name)}

    def settled(self, **wording: Callable[[Any], str]) -> Values:
        """`wording` says how to write a field's value, where the usual way will not do."""
        if self.clashes:
            raise Unsettled(self, wording)
        return self.values


@dataclass
class Unsettled(Exception):
    """Its page posts the same form again, with a choice for each clash and the `extra` fields."""

    merge: Merge[Any]
    wording: Wording
    is_rest_saved: bool = False
    extra: Mapping[str, str] = field(default_factory=dict)

    def page(self) -> str:
        merge = self.merge
        asked_again = {_KEEP + clash.field for clash in merge.clashes}
        seen = merge.seen_if_saved if self.is_rest_saved else merge.seen
        return render_template(
            "console/clash.html",
            clashes=list(map(self._worded, merge.clashes)),
            fields=resent({_OPENED: json_text(seen), **self.extra}, asked_again),
            is_rest_saved=self.is_rest_saved,
        )

    def _worded(self, clash: Clash) -> Clash:
        write = self.wording.get(clash.field.rpartition("/")[2], in_words)
        return Clash(*clash[:2], *(in_words(v) if v is None else write(v) for v in clash[2:]))


def resent(fresh: Mapping[str, str], dropped: Collection[str]) -> list[tuple[str, str]]:
    """The posted fields, for a page that asks a question and then posts them again."""
    left_out = {"csrf", *fresh, *dropped}
    return [*(f for f in request.form.items(multi=True) if f[0] not in left_out), *fresh.items()]


def opened(current: Values) -> Values:
    """What the form showed. One that does not say is taken to be up to date."""
    try:
        sent = request.form.get(_OPENED)
        return decode(sent.encode(), type(current)) if sent else current
    except BadInput:
        raise BadInput("form_outdated", "This form is out of date. Reload the page.") from None


def merge(typed: Values, current: Values) -> Merge[Values]:
    """Read `current` inside the transaction that saves the result.

    A frozenset gains and loses single members, so two changes to it never clash.
    A dict is merged key by key.
    """
    base, clashes = opened(current), list[Clash]()
    values, seen, seen_if_saved = _by_field("", "", (base, current, typed), clashes)
    return Merge(values, current, base, clashes, seen, seen_if_saved)


def _merged(path: str, row: str, sides: _Three, clashes: list[Clash]) -> _Three:
    """From a value as opened, saved and typed: the one to save, and the two that were `seen`."""
    old, now, new = sides
    if new in (old, now) or request.form.get(_KEEP + path) == "saved":
        return now, old, new
    if now == old:
        return new, old, new
    if isinstance(new, frozenset) and isinstance(now, frozenset):
        before = old or frozenset()
        return (now - (before - new)) | (new - before), old, new
    if all(isinstance(side, dict) for side in sides):
        return _by_key(path + "/", row, sides, clashes)
    if all(isinstance(side, Row) for side in sides):
        return _by_field(path + "/", now.name, sides, clashes)
    clashes.append(Clash(path, _label(path, row, sides), old, now, new))
    return now, now, now


def _by_field(path: str, row: str, sides: _Three, clashes: list[Clash]) -> _Three:
    fields = _by_key(path, row, tuple(map(structs.asdict, sides)), clashes)
    blank = dict.fromkeys(sides[0].__struct_fields__)
    return tuple(structs.replace(sides[0], **blank | values) for values in fields)


def _by_key(path: str, row: str, sides: _Three, clashes: list[Clash]) -> _Three:
    """None stands for a key that is absent."""
    merged = {
        key: _merged(path + key, row, tuple(side.get(key) for side in sides), clashes)
        for key in sides[1] | sides[2] | sides[0]
    }
    return tuple({k: v[n] for k, v in merged.items() if v[n] is not None} for n in range(3))


def _label(path: str, row: str, sides: _Three) -> str:
    own = word(path.rpartition("/")[2])
    whole_rows = (side.name for side in sides if isinstance(side, Row))
    return next(whole_rows, f"{row}: {own.lower()}" if row else own)


def in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case None | "":
            return "nothing"
        case Row():
            return value.name
        case Struct():
            fields = structs.asdict(value).items()
            return ", ".join(f"{word(name).lower()}: {in_words(v)}" for name, v in fields)
        case frozenset() | tuple():
            members = sorted(value) if isinstance(value, frozenset) else value
            return ", ".join(map(in_words, members)) or "none"
    return str(value)
