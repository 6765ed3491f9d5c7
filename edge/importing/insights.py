"""Loading an insights file, which covers a whole group, into one of its restaurants."""

from collections.abc import Mapping
from difflib import get_close_matches

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import counted, printable, short_list
from edge.db import restaurant
from edge.menu.service import Editor
from edge.reviews import sql as reviews_sql
from edge.reviews.model import Insights

WHOLE_GROUP = "all"
ONLY_RESTAURANT = "restaurant"  # the id where a file of reviews names none


def load(editor: Editor, found: Insights, called: str | None = None) -> list[str]:
    """Each part of the file replaces that part only. Approved quotes stay.

    Returns the sentences that it writes to the change log.
    """
    tx, sentences = editor.tx, []
    settings = restaurant.settings(tx)
    known_as = [*reviews_sql.own_ids(tx), *filter(None, [settings.store, settings.name])]
    if reviews := found.reviews:
        profiles = {WHOLE_GROUP: reviews.group} | reviews.restaurants
        names = {id: profile.name for id, profile in reviews.restaurants.items()}
        is_all = not names or called == WHOLE_GROUP or (not called and WHOLE_GROUP in known_as)
        id = WHOLE_GROUP if is_all else _own_id(names, called, known_as)
        reviews_sql.put_reviews(tx, id, profile := profiles[id], editor.now)
        dishes = counted(len(profile.dishes), "dish", "dishes")
        size = counted(profile.reviews, "review")
        sentences.append(f"Loaded {size} of {profile.name}, with {dishes}.")
        known_as.insert(0, id)
    if reviews and reviews_sql.has_neighbours_from_visits(tx):
        sentences.append("The other restaurants stay as they were learnt from visits.")
    elif neighbours := found.neighbours:
        names = {id: place.name for id, place in neighbours.items()}
        try:
            id = _own_id(names, None if called == WHOLE_GROUP else called, known_as)
        except BadInput:
            if not sentences:
                raise
            sentences.append("The file has no other restaurants to recommend from this one.")
        else:
            reviews_sql.put_neighbours(tx, id, neighbours, from_visits=not reviews)
            others = counted(len(neighbours[id].others), "other restaurant")
            sentences.append(f"Loaded {others} that guests of {neighbours[id].name} may like.")
    if not sentences:
        raise BadInput("empty_insights", "the file has neither reviews nor restaurants in it")
    editor.log(" ".join(sentences))
    return sentences


def _own_id(names: Mapping[str, str], called: str | None, known_as: list[str]) -> str:
    """Never a guess: another branch's complaints would pass for this one's."""
    matches: list[str] = []
    for word in [called] if called else known_as:
        if word in names:
            return word
        alike = [id for id, name in names.items() if slug(word) in (slug(id), slug(name))]
        if len(alike) == 1:
            return alike[0]
        matches = matches or alike
    if len(names) == 1 and not called and (ONLY_RESTAURANT in names or not known_as):
        return next(iter(names))
    by_slug = {slug(name): id for id, name in names.items()}
    close = get_close_matches(slug(called or " ".join(known_as[-1:])), by_slug, cutoff=0.5)
    listed = [
        names[id] if slug(names[id]) == slug(id) else f"{names[id]} ({id})"
        for id in matches or [by_slug[key] for key in close] or names
    ]
    problem = "Several restaurants in the file have" if matches else "No restaurant in the file has"
    raise BadInput(
        "which_restaurant",
        "{problem} {name}. Say which it is, such as: {listed}",
        problem=problem,
        name=f"the name {called!r}" if called else "this restaurant's name",
        listed=printable(short_list(listed)),
    )
