"""All that one screen of the board draws, apart from a car's order."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from msgspec import Struct

from edge.boards.model import screens
from edge.boards.model.colours import Palette
from edge.boards.model.learned import LearnedOrder
from edge.boards.model.outlook import BoardSpell, outlook
from edge.boards.model.rows import BoardRow, lowest_price, photo_path, rows_of
from edge.boards.model.setup import BoardSetup
from edge.core.decoding import doc
from edge.menu.model.availability import Availability, AvailabilityCache


class BoardCategory(Struct):
    """A section of the board."""

    id: Annotated[str, doc("The category's id.")]
    name: Annotated[str, doc("Its name.")]
    rows: Annotated[list[BoardRow], doc("In the order to show, with those that are off just now.")]


class BoardView(Struct):
    """One screen of the menu board."""

    name: Annotated[str | None, doc("The restaurant's name. Null if it has none.")]
    logo: Annotated[bytes | None, doc("A WebP picture, in base64. Null if there is none.")]
    colours: Annotated[Palette, doc("The colours to draw with.")]
    currency: Annotated[str, doc("Its ISO 4217 code, such as GBP.")]
    decimals: Annotated[int, doc("Digits of the minor unit: with 2, a price of 350 is 3.50.")]
    usual_decimals: Annotated[int, doc("How many decimals people normally write.")]
    categories: Annotated[list[BoardCategory], doc("This screen's, in the owner's order.")]
    spells: Annotated[list[BoardSpell], doc("What is off: first now, and then in the next days.")]
    photos: Annotated[dict[str, str], doc("By id, the path of any item's picture.")]
    lowest_prices: Annotated[dict[str, int], doc("By id, of any item that needs a paid choice.")]


@dataclass(frozen=True)
class Showing:
    """A screen at one moment."""

    setup: BoardSetup
    learned: LearnedOrder | None  # None for the owner's order
    cache: AvailabilityCache
    availability: Availability
    screen: int
    now: datetime

    def view(self) -> BoardView:
        settings, menu, logo = self.cache.settings, self.cache.menu, self.setup.logo
        shown = screens.shown_on(self.setup, menu, self.screen)
        return BoardView(
            name=settings.name,
            logo=logo.webp if logo else None,
            colours=self.setup.palette,
            currency=settings.currency.code,
            decimals=settings.currency.decimals,
            usual_decimals=settings.currency.usual_decimals,
            categories=self._categories(shown),
            spells=outlook(self.cache, self.availability, self.now, shown),
            photos={id: path for id, item in menu.items.items() if (path := photo_path(item))},
            lowest_prices={
                id: price for id, i in menu.items.items() if (price := lowest_price(i)) != i.price
            },
        )

    def _categories(self, shown: set[str]) -> list[BoardCategory]:
        menu, availability = self.cache.menu, self.availability
        ranking = self.learned.ranking(menu) if self.learned else menu.owners_ranking
        ranking = availability.pinned.applied(menu, ranking, availability.on_sale)
        return [
            BoardCategory(category.id, category.name, self._rows(menu.runs(ranking[span])))
            for category, span in zip(menu.categories, menu.spans, strict=True)
            if category.id in shown and any(map(self.setup.lists, category.items))
        ]

    def _rows(self, runs: list[list[int]]) -> list[BoardRow]:
        menu, promoted = self.cache.menu, self.setup.promoted
        dishes = ([menu.items[menu.listings[size].item] for size in sorted(run)] for run in runs)
        listed = (list(filter(self.setup.lists, sizes)) for sizes in dishes)
        return [row for sizes in listed for row in rows_of(sizes, self.availability, promoted)]
