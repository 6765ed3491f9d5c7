"""Invented reviews with known answers in them."""

import csv
import random
from itertools import cycle, islice

from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.review_file import Review

THEMES = {
    "sushi": "sushi sashimi tuna salmon wasabi tempura",
    "pizza": "pizza pasta mozzarella basil crust oven",
    "drinks": "cocktails wine beer gin martini bartender",
    "patio": "patio terrace garden sunshine view parasols",
    "service": "waiter staff manager hostess server service",
    "value": "price bill money cost bargain discount",
    "occasions": "birthday anniversary party wedding celebration family",
}
# Each restaurant's city and themes. Service and value come up everywhere.
PLACES = {
    "Koi": ("Leeds", ["sushi"]),
    "Nami": ("Leeds", ["sushi"]),
    "Umi": ("York", ["sushi"]),
    "Zen Court": ("Hull", ["sushi", "patio"]),
    "Forno": ("Leeds", ["pizza"]),
    "Vesuvio": ("York", ["pizza", "occasions"]),
    "Tonic": ("York", ["drinks", "patio"]),
}
RESTAURANTS = {name: Restaurant(name, name, city) for name, (city, _) in PLACES.items()}
KIND = ("crispy", "to die for", "not bad", "good", "zorbly")
UNKIND = ("soggy", "not good", "bad", "quaggy")
SUBJECTS = ("It was", "Everything was", "Mine was", "The dumplings were", "The waffles were")


def reviews(each=40):
    dice, found = random.Random(0), []
    for name, (_, own) in PLACES.items():
        for theme in islice(cycle([*own, *own, *own, "service", "value"]), each):
            about = "Think of the {}, the {} and the {}.".format(
                *dice.sample(THEMES[theme].split(), 3)
            )
            is_good = dice.random() < 0.65
            verdict = f"{dice.choice(SUBJECTS)} {dice.choice(KIND if is_good else UNKIND)}."
            found.append(Review(name, f"{about} {verdict}", 5 if is_good else 1))
    return found


def corpus_with(*texts, stars=None):
    """The planted reviews, then these."""
    return Corpus([*reviews(), *(Review("Koi", text, stars) for text in texts)])


def write(path, rows, headings=("restaurant", "review", "rating")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    return path
