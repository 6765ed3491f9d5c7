"""Logs with a known answer: each diner keeps to one of three cuisines."""

import random

from edge.importing.tabular.options import NO_OPTIONS
from edge.insights.diners.restaurant_files import RestaurantFiles
from edge.insights.diners.visit_file import read_visits
from edge.insights.diners.visits import RestaurantCatalogue, Visits

CUISINES = ("sushi", "taco", "curry")
PLACES = {cuisine: [f"{cuisine}-{n}" for n in range(8)] for cuisine in CUISINES}
TAGS = "restaurant,tags\n" + "".join(f"{p},{c}\n" for c, part in PLACES.items() for p in part)


def cuisine_of(id):
    return id.split("-")[0]


def loyal_diners(each=30, rated=False):
    """Five of their own cuisine's eight. Raters also try three others, and dislike them."""
    chance, rows = random.Random(0), []
    for cuisine, places in PLACES.items():
        others = [p for c in CUISINES if c != cuisine for p in PLACES[c]]
        for diner in (f"{cuisine}-fan-{n}" for n in range(each)):
            rows += [(diner, place, "5") for place in chance.sample(places, 5)]
            rows += [(diner, place, "1") for place in chance.sample(others, 3 * rated)]
    rows = [("diner", "restaurant", "rating"), *rows]
    return "".join(",".join(row if rated else row[:2]) + "\n" for row in rows)


def aimless_diners(count=300, places=60):
    chance = random.Random(0)
    rows = (f"d{d},r{r}\n" for d in range(count) for r in chance.sample(range(places), 5))
    return "diner,restaurant\n" + "".join(rows)


def written(folder, text, name="log.csv"):
    (folder / name).write_text(text)
    return folder / name


def visits_of(folder, log, details=None, tags=None, topics=None):
    file = read_visits(written(folder, log))
    others = RestaurantFiles(file, NO_OPTIONS)
    readers = others.read_details, others.read_tags, others.read_topics
    for read, text in zip(readers, (details, tags, topics), strict=True):
        if text:
            read(written(folder, text, "beside.csv"))
    return Visits.of(file, RestaurantCatalogue.of(file.restaurants.values, others.details))
