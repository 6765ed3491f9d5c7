"""Guests' quotes, once a manager has approved their words, and the group's other restaurants."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, NamedTuple, Self

from msgspec import Struct

from edge.core.decoding import doc
from edge.core.errors import BadInput, NotFound
from edge.core.wording import Notice, notice
from edge.db import Db, Tx
from edge.db.changes import Detail
from edge.menu.model.lookup import items_called
from edge.menu.model.menu import Item, Menu
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.reviews import sql
from edge.reviews.model import DishOpinion, Neighbour


class Quotes(NamedTuple):
    """Those that are approved, as the menu's answer has them."""

    by_item: dict[str, str]
    digest: str

    @classmethod
    def load(cls, tx: Tx) -> Self:
        quotes = sql.quotes(tx)
        return cls(quotes, hashlib.sha256(repr(quotes).encode()).hexdigest()[:8])


class Opinion(NamedTuple):
    said: DishOpinion
    item: Item | None  # None if it is not on the menu

    @property
    def complaining(self) -> int:
        """About how many reviews are no praise."""
        share = self.said.praise_share
        return 0 if share is None else round(self.said.mentions * (1 - share))


def opinions(tx: Tx) -> list[Opinion]:
    """What is on the menu first, and of that, what draws the most complaints."""
    loaded, menu = sql.reviews(tx), menus.current(tx)
    dishes = loaded.profile.dishes if loaded else ()
    found = [Opinion(dish, _item_for(dish, menu)) for dish in dishes]
    return sorted(found, key=lambda o: (not o.item, -o.complaining, -o.said.mentions))


def praise(tx: Tx, item: str, quote: str) -> tuple[Item, str]:
    """By the quote's id, so that a file loaded meanwhile cannot swap the words."""
    for opinion in opinions(tx):
        for found in opinion.said.praise:
            if opinion.item and (opinion.item.id, found.id) == (item, quote):
                return opinion.item, found.text
    raise BadInput("quote_gone", "That is no longer among this dish's praise. Reload the page.")


def approve(editor: Editor, item: str, quote: str) -> Notice:
    listed, text = praise(editor.tx, item, quote)
    detail = Detail(listed.name, "quote", sql.quotes(editor.tx).get(item, "none"), text)
    sql.set_quote(editor.tx, item, text)
    editor.log(f"{listed.name}: tablets show \u201c{text}\u201d", [detail])
    return notice("quote_shown", "Tablets show that under {name}.", name=listed.name)


def withdraw(editor: Editor, item: str) -> str:
    what = f"{(name := editor.menu.name_of(item))}: tablets show no quote."
    if old := sql.quotes(editor.tx).get(item):
        sql.set_quote(editor.tx, item, None)
        editor.log(what, [Detail(name, "quote", old, "none")])
    return what


def _item_for(dish: DishOpinion, menu: Menu) -> Item | None:
    """By name first: the file may have been made with a menu whose ids mean other dishes."""
    for name in (dish.name, f"{dish.name}s", dish.name.removesuffix("s"), dish.item):
        with suppress(NotFound):
            sizes = items_called(menu, name, hint=False)
            return next((size for size in sizes if size.id == dish.item), sizes[0])
    return None


class Recommended(Struct, omit_defaults=True):
    """Another restaurant of the group."""

    id: Annotated[str, doc("Its id, as `liked` takes it.")]
    name: Annotated[str, doc("Its name.")]
    reason: Annotated[str, doc("Why it is recommended, in English.")]
    city: Annotated[str | None, doc("Its city. Left out if unknown.")] = None


def recommend(db: Db, liked: list[str], city: str | None, top: int) -> list[Recommended]:
    """By inverse rank, summed over this restaurant and the others that the guest likes."""
    with db.read() as tx:
        known = sql.neighbourhoods(tx, liked)
    votes: dict[str, list[tuple[float, Neighbour]]] = defaultdict(list)
    for neighbourhood in known.values():
        for rank, other in enumerate(neighbourhood.others, 1):
            is_there = not city or (other.city or "").casefold() == city.casefold()
            if is_there and other.id not in known and other.id not in liked:
                votes[other.id].append((1 / rank, other))
    best = sorted(votes.values(), key=lambda cast: -sum(vote for vote, _ in cast))[:top]
    strongest = (max(cast, key=lambda vote: vote[0])[1] for cast in best)
    return [Recommended(n.id, n.name, n.reason, n.city) for n in strongest]
