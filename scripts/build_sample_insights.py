"""Invent reviews of the demo's restaurant and its sisters, and fit the demo's insights to them."""

import csv
import random
from collections.abc import Iterator
from typing import NamedTuple

from edge import sample
from edge.core.names import slug
from edge.importing.tabular.options import NO_OPTIONS
from edge.insights.reviews.analysis import AnalysisOptions, analyse
from edge.insights.reviews.review_file import read_dishes, read_reviews
from edge.reviews import model as reviews_model

TOPICS = 14

# For each dish: what goes right, what goes wrong, and how often it goes right.
DISHES = {
    "bacon roll": ("smoky and well buttered", "greasy and lukewarm", 0.85),
    "egg muffin": ("hot, with a lovely runny yolk", "rubbery and cold", 0.7),
    "hash browns": ("crispy and golden", "limp and greasy", 0.75),
    "porridge": ("creamy and full of blueberries", "gluey and bland", 0.8),
    "classic burger": ("juicy and perfectly cooked", "dry and overcooked", 0.85),
    "cheeseburger": ("juicy, with proper mature cheddar", "dry and lukewarm", 0.85),
    "bean burger": ("smoky and full of flavour", "mushy and bland", 0.5),
    "crispy chicken burger": ("crunchy outside and tender inside", "soggy and tough", 0.85),
    "double smash": ("juicy, with crispy edges", "greasy and salty", 0.9),
    "smoked brisket burger": ("wonderfully tender and smoky", "tough and dry", 0.95),
    "fish and chips": ("fresh, in a crispy golden batter", "soggy and greasy", 0.85),
    "chicken wrap": ("fresh and nicely spicy", "soggy and bland", 0.6),
    "halloumi salad": ("fresh and generous", "limp and salty", 0.75),
    "tomato soup": ("rich and warming", "watery and lukewarm", 0.7),
    "steak frites": ("tender and perfectly cooked", "chewy and overcooked", 0.7),
    "fries": ("hot and crispy", "cold and soggy", 0.55),
    "sweet potato fries": ("crispy and smoky", "limp and burnt", 0.8),
    "onion rings": ("light and crunchy", "greasy and cold", 0.75),
    "lemonade": ("fresh and zingy", "watery and flat", 0.9),
    "flat white": ("smooth and rich", "bitter and lukewarm", 0.85),
    "vanilla shake": ("thick and creamy", "thin and sickly", 0.85),
    "brownie": ("rich and fudgy", "dry and stale", 0.9),
    "apple crumble": ("warm and crunchy", "soggy and cold", 0.8),
    "cinnamon bun": ("soft and still warm", "hard and stale", 0.85),
}
PRAISE = (
    "The {} {} {}.",
    "I loved that the {} {} {}.",
    "Delicious: the {} {} {}!",
    "Best of all, the {} {} {}.",
)
COMPLAINTS = ("The {} {} {}.", "Sadly, the {} {} {}.", "A shame that the {} {} {}.")
# For each theme: kind things to say, and unkind ones.
THEMES = {
    "service": (
        ("Friendly staff and quick service.", "Our waiter was friendly and attentive."),
        ("Slow service and rude staff.", "Our waiter was slow, and the staff ignored us."),
    ),
    "value": (
        ("Fair prices and great value for money.", "The bill was a bargain at these prices."),
        ("Overpriced, and poor value for money.", "The bill was a shock at these prices."),
    ),
    "patio": (
        ("Lovely sunny patio with a river view.", "We sat outside on the patio, by the river."),
        ("The patio was dirty, despite the river view.",),
    ),
    "bar": (
        ("Excellent cocktails and beer at the bar.", "The bar has great wine and cocktails."),
        ("Weak cocktails and flat beer at the bar.",),
    ),
    "music": (
        ("Live music and a wonderful atmosphere.", "A great band, and the music is never dull."),
        ("The music was too loud, and the band was awful.",),
    ),
    "family": (
        ("Perfect for a family birthday with kids.", "The kids loved their birthday party."),
        ("A chaotic birthday party spoilt it for our family.",),
    ),
    "morning": (
        ("Our favourite weekend breakfast.", "Lovely for breakfast on a weekend morning."),
        ("A terrible queue for breakfast on a weekend morning.",),
    ),
}


class Place(NamedTuple):
    name: str
    town: str
    reviews: int
    themes: tuple[str, ...]  # besides service and value
    dishes: tuple[str, ...]


_NAMES = tuple(DISHES)
BREAKFAST, BURGERS, PLATES, SIDES = _NAMES[:4], _NAMES[4:10], _NAMES[10:15], _NAMES[15:18]
PLACES = (
    Place(sample.NAME, "Marlwick", 420, ("family", "patio"), _NAMES + BURGERS + SIDES),
    Place("The Iron Plover", "Eddersby", 90, ("family",), BURGERS + SIDES + _NAMES[20:22]),
    Place("The Tin Kingfisher", "Saltmere", 90, ("patio", "bar"), PLATES + SIDES),
    Place("The Brass Curlew", "Eddersby", 90, ("bar", "music"), BURGERS[3:] + PLATES[4:]),
    Place("The Pewter Wren", "Marlwick", 90, ("morning",), (*BREAKFAST, *_NAMES[19::2])),
)


def remarks(place: Place, dice: random.Random) -> Iterator[tuple[str, bool]]:
    """A visit's sentences, each with whether it is kind. A bad night spoils most things."""
    luck = 0.25 if dice.random() < 0.2 else 1.1
    for dish in dict.fromkeys(dice.choices(place.dishes, k=dice.randint(1, 2))):
        right, wrong, chance = DISHES[dish]
        is_kind = dice.random() < chance * luck
        verb = "were" if dish.endswith(("browns", "fries", "rings")) else "was"
        patterns = PRAISE if is_kind else COMPLAINTS
        pattern = dice.choice([patterns[0], patterns[1 + _NAMES.index(dish) % (len(patterns) - 1)]])
        yield pattern.format(dish, verb, right if is_kind else wrong), is_kind
    themes = ("service", "value", *place.themes, *place.themes)
    for theme in dict.fromkeys(dice.choices(themes, k=dice.randint(1, 2))):
        is_kind = dice.random() < 0.85 * luck
        yield dice.choice(THEMES[theme][not is_kind]), is_kind


def write_reviews() -> None:
    dice = random.Random(0)
    with sample.REVIEWS.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("Source", "Restaurant id", "Restaurant", "City", "Rating", "Review"))
        for place in PLACES:
            for _ in range(place.reviews):
                sentences, kind = zip(*remarks(place, dice), strict=True)
                stars = round(1 + 4 * (sum(kind) / len(kind)) ** 1.5)
                about = slug(place.name), place.name, place.town
                writer.writerow(("invented", *about, stars, " ".join(sentences)))


if __name__ == "__main__":
    write_reviews()
    read = read_reviews(sample.REVIEWS)
    settings = AnalysisOptions(read_dishes(sample.MENU, NO_OPTIONS), TOPICS)
    found = analyse(read.reviews, read.restaurants, settings)
    sample.INSIGHTS.write_bytes(reviews_model.encode(found.insights))
    print(f"Wrote {sample.REVIEWS} and {sample.INSIGHTS}.", *found.summary())
