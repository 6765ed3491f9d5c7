"""What an option group's page shows, how its form is read, and the group that results."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Literal, Self

from flask import request
from msgspec import Meta, Struct, field

from edge.core import limits
from edge.core.errors import BadInput
from edge.menu.model.allergens import Allergens
from edge.menu.model.fields import translations_from
from edge.menu.model.menu import Choice, OptionGroup
from edge.web.console import formats, forms, menu_fields, translations

NEW_ROW = "+"  # starts the key of a row that has no id yet

Count = Annotated[int, Meta(ge=0, le=limits.GROUP_CHOICES)]


class HowMany(Struct, frozen=True):
    min: int
    max: int | None  # None: all the choices, however many there come to be

    @classmethod
    def of(cls, group: OptionGroup) -> Self:
        return cls(group.min, None if group.max == len(group.choices) > 1 else group.max)

    def __str__(self) -> str:
        low, high = ("one" if count == 1 else count for count in (self.min, self.max))
        if self.max is None:
            return f"must choose {low} or more" if low else "may choose any number"
        if not low:
            return f"may choose {'one' if self.max == 1 else f'up to {high}'}"
        return f"must choose {low}" if low == high else f"must choose {self.min} to {self.max}"


USUAL = {"one": HowMany(1, 1), "optional": HowMany(0, 1), "any": HowMany(0, None)}


class ChoiceValues(forms.Row, frozen=True):
    price: int = 0
    allergens: Allergens | None = None
    translations: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, choice: Choice) -> Self:
        allergens = menu_fields.as_set(choice.allergens)
        return cls(choice.name, choice.price, allergens, translations.of(choice))

    def choice(self, key: str) -> Choice:
        id = "" if key.startswith(NEW_ROW) else key
        allergens = None if self.allergens is None else tuple(self.allergens)
        return Choice(id, self.name, self.price, allergens, translations_from(self.translations))


class GroupValues(Struct, frozen=True):
    name: str = ""
    how_many: HowMany = USUAL["one"]
    translations: dict[str, str] = {}
    choices: dict[str, ChoiceValues] = {}  # by id
    sold_out: frozenset[str] = frozenset()

    @classmethod
    def of(cls, group: OptionGroup, sold_out: Collection[str]) -> Self:
        choices = {choice.id: ChoiceValues.of(choice) for choice in group.choices}
        marked = frozenset(choices).intersection(sold_out)
        return cls(group.name, HowMany.of(group), translations.of(group), choices, marked)

    def group(self, id: str, order: Sequence[str]) -> OptionGroup:
        choices = tuple(self.choices[key].choice(key) for key in order)
        low, high = self.how_many.min, self.how_many.max
        high = max(len(choices), low, 1) if high is None else high
        return OptionGroup(id, self.name, low, high, choices, translations_from(self.translations))


class GroupForm(Struct):
    """Each choice's fields are named after its row's key, as in `KEY/price`."""

    group: str = ""  # its id, unless it is new
    dish: str | None = None  # whose page the user came from
    name: str = ""
    how_many: Literal["one", "optional", "any", "other"] = "one"
    min: Count = 0
    max: Count | None = None
    sold_out: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    rest_free: bool = False  # a choice with no allergen ticked adds none

    def values(self, opened: GroupValues, keys: Sequence[str]) -> GroupValues:
        rows = ((key, self._choice(key, opened.choices)) for key in keys if key not in self.removed)
        return GroupValues(
            self.name,
            USUAL.get(self.how_many) or HowMany(self.min, self.max),
            translations.posted(opened.translations),
            {key: row for key, row in rows if row},
            frozenset(self.sold_out),
        )

    def _choice(self, key: str, opened: Mapping[str, ChoiceValues]) -> ChoiceValues | None:
        """None for a spare row that was left empty."""
        shown, prefix = opened.get(key, ChoiceValues("")), f"{key}/"
        name, price = (request.form.get(prefix + n, "").strip() for n in ("name", "price"))
        allergens = menu_fields.allergens(shown.allergens, prefix)
        if not name and (price or allergens or key in opened):
            raise BadInput("choice_without_name", "Give each choice a name, or remove it.")
        if allergens is None and self.rest_free:
            allergens = frozenset()
        texts = translations.posted(shown.translations, prefix)
        return ChoiceValues(name, formats.price(price or "0"), allergens, texts) if name else None
