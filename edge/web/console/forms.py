"""A form changes only what its user changed.

A page puts the values that it shows into its form, as `ui.form(opened=...)`. They are a Struct.
Its view parses the posted fields into the same Struct, and saves `merge(typed, current).settled()`.
Where someone else has changed a field differently, that raises `Unsettled`, and the user is asked.
"""

from collections.abc import Callable, Mapping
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

_OPENED, _KEEP = "opened", "keep."


class Named(Struct):
    name: str


class Clash(NamedTuple):
    """A field that both sides changed, and differently."""

    field: str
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
        merge, posted = self.merge, request.form.items(multi=True)
        asked_again = {_KEEP + clash.field for clash in merge.clashes}
        seen = structs.replace(merge.opened, **{c.field: c.current for c in merge.clashes})
        fresh = {_OPENED: json_text(seen), **self.extra}
        kept = [(name, v) for name, v in posted if name not in {"csrf", *fresh, *asked_again}]
        return render_template(
            "console/clash.html",
            clashes=list(map(self._worded, merge.clashes)),
            fields=[*kept, *fresh.items()],
            is_rest_saved=self.is_rest_saved,
        )

    def _worded(self, clash: Clash) -> Clash:
        write = self.wording.get(clash.field, in_words)
        return Clash(clash.field, *(in_words(v) if v is None else write(v) for v in clash[1:]))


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
    """
    base, changes, clashes = opened(current), {}, []
    for name, new in structs.asdict(typed).items():
        old, now = getattr(base, name), getattr(current, name)
        if new in (old, now) or request.form.get(_KEEP + name) == "saved":
            continue
        if now == old:
            changes[name] = new
        elif isinstance(new, frozenset) and isinstance(now, frozenset):
            old = old or frozenset()
            changes[name] = (now - (old - new)) | (new - old)
        else:
            clashes.append(Clash(name, old, now, new))
    return Merge(structs.replace(current, **changes), current, base, clashes)


def in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case None | "":
            return "nothing"
        case Struct():
            fields = structs.asdict(value).items()
            return ", ".join(f"{word(name).lower()}: {in_words(v)}" for name, v in fields)
        case frozenset() | tuple():
            members = sorted(value) if isinstance(value, frozenset) else value
            return ", ".join(map(in_words, members)) or "none"
    return str(value)
