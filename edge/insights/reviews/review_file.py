"""Reviews, a row each, and the dishes to look for in them. Who wrote a review is never kept."""

import html
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.menu import columns, menu_table
from edge.importing.tabular import header, sources
from edge.importing.tabular.cells import cleaned, is_missing
from edge.importing.tabular.header import Layout
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.table import Table, read_table
from edge.insights.ratings import read_stars
from edge.insights.reviews.places import Restaurant, read_restaurants
from edge.reviews.model import RESTAURANTS

MOST_REVIEWS = 100_000
MOST_BYTES = 50 * 1024 * 1024
REVIEW_LENGTH = 10_000  # twice what the large review sites allow
_HEADINGS = {
    "review": (
        *("review text", "review body", "review content", "review", "reviews", "review full"),
        *("text", "comment", "comments", "feedback", "tip", "body", "content", "message"),
        *("customer review", "guest comment", "kommentar", "avis", "commentaire", "comentario"),
    ),
    "title": ("review title", "title review", "headline"),
    "rating": (
        *("review rating", "review stars", "rating review", "rating", "stars", "star rating"),
        *("overall rating", "review score", "score", "ratings", "overall", "liked", "sentiment"),
        "sterne",
    ),
    "restaurant-id": (
        *("restaurant id", "business id", "place id", "venue id", "store id", "location id"),
        "store number",
    ),
    "restaurant": (
        *("restaurant", "restaurant name", "business name", "place name", "venue name", "venue"),
        *("store name", "location name", "store", "branch", "outlet", "business", "place"),
        *("site", "location"),
    ),
    "address": ("store address", "restaurant address", "address", "full address"),
    "city": ("city", "restaurant city", "town", "stadt", "ville", "ciudad"),
    "bare-name": ("name",),  # these two are the restaurant's in some exports, and not in others
    "bare-title": ("title",),
}
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # can make a quote read backwards
_LINE_BREAK = re.compile(r"[\r\n]+|<br ?/?>|\\n")
_DISH_LIST = Layout(
    {field: columns.LAYOUT.headings[field] for field in ("item", "item-id", "size")},
    frozenset({"item"}),
)
# Exact, because tidying would remove the line breaks, and many reviewers end sentences with them.
_LAYOUT = Layout(_HEADINGS, frozenset({"review"}), is_exact=True)


class Review(NamedTuple):
    restaurant: str  # its id
    text: str
    stars: float | None = None  # 1 to 5


@dataclass(frozen=True)
class ReviewFile:
    table: Table
    restaurants: dict[str, Restaurant]
    reviews: list[Review]


def read_reviews(
    path: Path, options: Options = NO_OPTIONS, out_of: int | None = None
) -> ReviewFile:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise sources.over_limit(path, f"{MOST_BYTES // 2**20} MiB; split it by region")
    with sources.opened(path, options) as source:
        table = read_table(source, _LAYOUT, options, MOST_REVIEWS)
    table.cells["review"] = _texts(table)
    table.skip((not any(map(str.isalpha, text)) for text in table.cells["review"]), "no text")
    places = read_restaurants(table)
    rows = zip(places, table.cells["review"], read_stars(table, out_of), strict=True)
    reviews = list(dict.fromkeys(Review(place.id, text, stars) for place, text, stars in rows))
    if repeats := len(table) - len(reviews):
        table.skipped["the same restaurant, text and rating as an earlier row"] = repeats
    restaurants = {place.id: place for place in places}
    if len(restaurants) > RESTAURANTS:
        raise sources.over_limit(path, f"{RESTAURANTS:,} restaurants; split it by region")
    return ReviewFile(table, restaurants, reviews)


def _texts(table: Table) -> list[str]:
    parts = zip(table.column("title"), table.column("review"), strict=True)
    texts = [f"{title}\n{body}" if title else body for title, body in parts]
    if long := sum(len(text) > REVIEW_LENGTH for text in texts):
        table.notes.append(
            notice(
                "reviews_cut",
                "Reviews cut to {most:,} characters: {n:,}.",
                most=REVIEW_LENGTH,
                n=long,
            )
        )
    return [_tidied(text[:REVIEW_LENGTH]) for text in texts]


def _tidied(text: str) -> str:
    plain = re.sub(r"&#?\w{2,7};", lambda m: html.unescape(m[0]), text)
    lines = map(cleaned, _LINE_BREAK.split(_REORDERING.sub("", plain)))
    return "\n".join(line for line in lines if not is_missing(line))


class MenuDish(NamedTuple):
    item: str  # the id that `maitre menu import` gives it
    name: str  # without its size


def read_dishes(path: Path, options: Options) -> list[MenuDish]:
    """From a menu file, or a plain list with no prices."""
    table = _dish_table(path, options)
    names = table.parse("item", catalogue.read_name)
    sized = map(catalogue.sized_name, names, table.parse("size", catalogue.read_optional_name))
    ids = (id or slug(name) for id, name in zip(catalogue.given_ids(table), sized, strict=True))
    dishes = list({dish.item: dish for dish in map(MenuDish, ids, names)}.values())
    if len(dishes) > limits.MENU_DISHES:
        raise sources.over_limit(path, f"{limits.MENU_DISHES:,} dishes on a menu")
    return dishes


def _dish_table(path: Path, options: Options) -> Table:
    with sources.opened(path, options) as source:
        if header.fits(source, columns.LAYOUT, options):
            return menu_table.read_menu_tables(path, options).dishes
        if not header.fits(source, _DISH_LIST, options):
            raise BadInput(
                "no_dish_column",
                "{path}: no column of dishes; give it the heading 'Name' or 'Item'",
                path=path,
            )
        table = read_table(source, _DISH_LIST, options, limits.MENU_ROWS)
    table.skip((not name for name in table.column("item")), "no item")
    return table
