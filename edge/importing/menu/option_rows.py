"""The rows that define option groups: one for each choice, and maybe one for the group itself."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from edge.core import limits
from edge.core.errors import BadCell, BadRow
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing.menu import group_labels, readings
from edge.importing.menu.columns import languages_in
from edge.importing.menu.group_labels import Key
from edge.importing.menu.menu_table import ids_in, names_in
from edge.importing.tabular.cells import is_blank
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.table import Table
from edge.menu.model.edits.tidying import free_id
from edge.menu.model.fields import with_names
from edge.menu.model.menu import Choice, OptionGroup, Translation
from edge.menu.model.option_merge import GROUP, RANGE, Groups, key_of
from edge.menu.model.options import choice_id


class OptionRows:
    """`known` are the menu's groups, and `earlier` those of the file's earlier state."""

    def __init__(
        self,
        table: Table,
        currency: Currency,
        known: Groups,
        earlier: Groups,
        items: Collection[str],
    ) -> None:
        self._table, self._known, self._earlier = table, known, earlier
        self._read_columns(currency)
        self._choice_ids = {c.id for g in (*known.values(), *earlier.values()) for c in g.choices}
        self._given = set(self._ids)
        self._taken = {*self._given, *self._choice_ids, *items}
        self._rows_by_id: dict[str, int] = {}
        self.stated: dict[str, list[str]] = {}
        self.defined: dict[str, OptionGroup] = {}
        self._ids_by_label = _by_label(earlier.values()) | _by_label(known.values())
        rows: dict[Key, list[int]] = {}
        for index, label in enumerate(self._labels):
            rows.setdefault(group_labels.key(label), []).append(index)
        own = {key: self._define(key, places) for key, places in rows.items()}
        self.groups = {**known, **self.defined}
        listed = {key: id for key, id in self._ids_by_label.items() if id in known}
        self.by_label = {key: self.groups[id] for key, id in (listed | own).items()}

    def _read_columns(self, currency: Currency) -> None:
        table = self._table
        self._labels, self._names = table.column("option-group"), table.column("item")
        self._ids = ids_in(table)
        self._has_price = list(map(bool, table.cells["price"]))
        table.cells["price"] = [cell or "0" for cell in table.cells["price"]]
        self._prices = MoneyColumn(table, "price", currency).prices()
        self._allergens = table.parse("allergens", readings.allergens)
        self._counts = {name: table.parse(name, _count) for name in ("min", "max")}
        languages = languages_in(list(table.cells), "item")
        self._translated = {tag: names_in(table, f"item in {tag}") for tag in languages}

    def _define(self, key: Key, rows: list[int]) -> str:
        name = group_labels.name_in(self._labels[rows[0]])
        head = next((row for row in rows if not self._names[row]), None)
        for row in (row for row in rows if not self._names[row]):
            if row != head or self._has_price[row] or self._allergens[row]:
                raise self._table.error(row, self._table.about_empty("item"))
        id = self._group_id(key, name, "" if head is None else self._ids[head])
        if id in self.defined:
            raise self._id_shared(rows[0], name, self._rows_by_id[key_of(self.defined[id])])
        old = self._known.get(id) or OptionGroup(id, name, 0, 0, ())
        choices = self._choices(old, [row for row in rows if self._names[row]])
        least, most = (self._one_count(name, rows) for name in ("min", "max"))
        group = OptionGroup(
            *(id, name, old.min if least is None else least),
            (old.max or len(choices)) if most is None else most,
            *(choices, old.translations if head is None else self._translations(head, old)),
        )
        self.defined[id], self._rows_by_id[key_of(group)] = group, rows[0]
        stated = ["name", *[RANGE] * (least is not None or most is not None)]
        self.stated[key_of(group)] = stated + ([] if head is None else self._translated_fields)
        return id

    def _group_id(self, key: Key, name: str, given: str) -> str:
        if given in self._known or given in self._earlier:
            return given
        named = self._ids_by_label.get(key)
        if named and named not in self.defined and named not in self._given:
            return named  # even if a spreadsheet has rewritten it, as 007 to 7
        taken = {*self._known, *self._earlier, *self.defined, *self._given}
        return given or free_id(slug(name), taken)

    def _choices(self, group: OptionGroup, rows: list[int]) -> tuple[Choice, ...]:
        earlier = self._earlier[group.id].choices if group.id in self._earlier else ()
        named = {c.name.casefold(): c.id for c in (*earlier, *group.choices)}
        known, choices = {choice.id: choice for choice in group.choices}, dict[str, Choice]()
        for row in rows:
            name, id = self._names[row], self._ids[row]
            own = named.get(name.casefold())
            if own and own not in choices and own not in self._given and id not in self._choice_ids:
                id = own
            elif not id:
                self._taken.add(id := free_id(choice_id(group.id, name), self._taken))
            choices[id] = self._choice(row, known.get(id, Choice(id, name)))
        return tuple(choices.values())

    def _choice(self, row: int, old: Choice) -> Choice:
        if (first := self._rows_by_id.setdefault(key_of(old), row)) != row:
            raise self._id_shared(row, self._names[row], first)
        has_allergens = "allergens" in self._table.cells
        stated = ["name", "price", GROUP, *["allergens"] * has_allergens]
        self.stated[key_of(old)] = stated + self._translated_fields
        return replace(
            old,
            name=self._names[row],
            price=self._prices[row],
            allergens=self._allergens[row] if has_allergens else old.allergens,
            translations=self._translations(row, old),
        )

    @property
    def _translated_fields(self) -> list[str]:
        return [f"name ({language})" for language in self._translated]

    def _translations(self, row: int, old: OptionGroup | Choice) -> tuple[Translation, ...]:
        names = {language: cells[row] for language, cells in self._translated.items()}
        return with_names(old.translations, names)

    def _one_count(self, field: str, rows: list[int]) -> int | None:
        """It may stand in any of the group's rows."""
        counts = self._counts[field]
        given = [row for row in rows if counts[row] is not None]
        for row in (row for row in given if counts[row] != counts[given[0]]):
            why = notice(
                "two_counts",
                "{name!r} has another {heading} in row {row}; give it once",
                name=self._labels[row],
                heading=self._table.headings[field],
                row=self._table.rows[given[0]],
            )
            raise self._table.error(row, why)
        return counts[given[0]] if given else None

    def _id_shared(self, row: int, name: str, first: int) -> BadRow:
        why = notice(
            "option_id_shared",
            "{name!r} has the same id as row {row}; if it is new, leave its id empty",
            name=name,
            row=self._table.rows[first],
        )
        return self._table.error(row, why)


def _by_label(groups: Iterable[OptionGroup]) -> dict[Key, str]:
    return {group_labels.key(label): id for id, label in group_labels.of(groups).items()}


def _count(cell: str) -> int | None:
    if is_blank(cell):
        return None
    match, most = re.fullmatch(r"(\d{1,3})(?:[.,]0+)?", cell), limits.GROUP_CHOICES
    if not match or int(match[1]) > most:
        raise BadCell("not_a_choice_count", "is not a whole number up to {most}", most=most)
    return int(match[1])
