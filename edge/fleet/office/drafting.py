"""The chain's menu as head office is editing it, in the folder's restaurant database."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import structs

from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.db import Tx, restaurant, values
from edge.db.changes import Detail
from edge.db.notes import Note
from edge.experiments import sql as experiments_sql
from edge.fleet.menu_parts import Edition, Experiments, Part, PhotoList, dishes_and_prices, pack
from edge.fleet.office import menu_store
from edge.fleet.records import StoreProfile
from edge.menu.model.chain.terms import SETTING_WORDS, USUALLY_OPEN, Setting, Variation, sent_rules
from edge.menu.model.later_allergens import name_of
from edge.menu.service import Editor
from edge.menu.sql import menus, photos

_OPEN = Note("open settings", frozenset[str])
LEFT_OUT, AS_USUAL = "left out", "as usual"


class Place(NamedTuple):
    scope: Literal["region", "store"]
    name: str

    def __str__(self) -> str:
        return f"{self.scope} {self.name}"


def open_settings(tx: Tx) -> frozenset[str]:
    return frozenset(map(str, USUALLY_OPEN)) if (found := _OPEN.get(tx)) is None else found


def set_open_settings(editor: Editor, chosen: frozenset[str]) -> None:
    if details := opening_differences(open_settings(editor.tx), chosen):
        _OPEN.put(editor.tx, chosen)
        editor.log("Changed what stores may change.", details)
        restaurant.setup_changed(editor.tx)


def opening_differences(old: frozenset[str], new: frozenset[str]) -> list[Detail]:
    return [
        Detail(
            words, "stores may change it", *("yes" if setting in s else "no" for s in (old, new))
        )
        for setting, words in SETTING_WORDS.items()
        if setting in old ^ new
    ]


def variations(tx: Tx) -> dict[Place, Variation]:
    """Of what is on the menu. A dish that comes back has its own prices again."""
    menu, found = menus.current(tx), defaultdict[Place, dict[str, int | None]](dict)
    currencies: dict[Place, Currency] = {}
    for scope, name, id, currency, price in tx.execute("SELECT * FROM variations ORDER BY 1, 2, 3"):
        if id in menu.entries:
            found[place := Place(scope, name)][id] = price
            currencies |= {place: values.from_json(currency, Currency)} if currency else {}
    return {
        place: Variation(
            {id: price for id, price in own.items() if price is not None},
            frozenset(id for id, price in own.items() if price is None),
            currencies.get(place),
        )
        for place, own in found.items()
    }


def currency_of(place: Place, stores: Mapping[str, StoreProfile], chains: Currency) -> Currency:
    """That of its stores, if they have only one."""
    own = {p.money for id, p in stores.items() if place in (("store", id), ("region", p.region))}
    return own.pop() if len(own) == 1 else chains


def vary(
    editor: Editor, place: Place, changed: Mapping[str, int | str], currency: Currency | None = None
) -> list[Detail]:
    """By item or choice: its own price, `LEFT_OUT` or `AS_USUAL`. A place has one currency."""
    tx, before = editor.tx, variations(editor.tx).get(place, Variation())
    other = None if currency in (None, editor.settings.currency) else values.json_text(currency)
    of_place = "DELETE FROM variations WHERE (scope, name) = (?, ?) AND"
    tx.execute(f"{of_place} price NOT NULL AND currency IS NOT ?", [*place, other])
    for id, value in changed.items():
        tx.execute(f"{of_place} item = ?", [*place, id])
        if value != AS_USUAL:
            price = (None, None) if value == LEFT_OUT else (other, value)
            tx.execute("INSERT INTO variations VALUES (?, ?, ?, ?, ?)", [*place, id, *price])
    after = variations(tx).get(place, Variation())
    details = [
        Detail(
            name_of(editor.menu, id),
            "price",
            *(worded(own, id, editor.settings.currency) for own in (before, after)),
        )
        for id in changed
        if value_in(before, id) != value_in(after, id)
    ]
    if details:
        editor.log(f"Changed the menu of {place}.", details)
        restaurant.setup_changed(tx)
    return details


def value_in(variation: Variation, id: str) -> int | str:
    return LEFT_OUT if id in variation.left_out else variation.prices.get(id, AS_USUAL)


def worded(variation: Variation, id: str, currency: Currency) -> str:
    value = value_in(variation, id)
    return value if isinstance(value, str) else (variation.currency or currency).format(value)


def edition(draft: Tx, office: Tx | None) -> Edition:
    """Its parts are stored at `office`, if that is given."""

    def part(data: bytes) -> Part:
        return menu_store.put(office, data) if office else Part.of(data)

    if not (menu := menus.current(draft)).items:
        raise BadInput("no_chain_menu", "head office has no menu yet; import one, or add dishes")
    listing: PhotoList = {id: part(photos.jpeg(draft, id)) for id in menu.photos}
    own = {place: part(pack(variation)) for place, variation in variations(draft).items()}
    dishes, prices = dishes_and_prices(menu)
    return Edition(
        currency=restaurant.settings(draft).currency,
        dishes=part(dishes),
        prices=prices,
        rules=sent_rules(menus.current_rules(draft), menu),
        experiments=_experiments(draft),
        open=open_settings(draft),
        photos=part(pack(listing)),
        regions={place.name: found for place, found in own.items() if place.scope == "region"},
        stores={place.name: found for place, found in own.items() if place.scope == "store"},
    )


def _experiments(tx: Tx) -> Experiments:
    """Settings that nobody at head office has chosen would only upset those that stores run."""
    is_held = Setting.EXPERIMENTS not in open_settings(tx)
    chosen = {
        period.experiment.surface: period.experiment
        for period in experiments_sql.both(tx)
        if is_held or experiments_sql.neighbours(tx, period)[0]
    }
    return structs.replace(Experiments(), **chosen)
