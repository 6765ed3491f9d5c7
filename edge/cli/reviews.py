"""`maitre reviews`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from edge.cli import file_options, options
from edge.cli.messages import worded
from edge.cli.options import Command
from edge.cli.printing import say
from edge.core.wording import counted
from edge.importing.tabular.options import Options
from edge.insights.reviews.naming import choose, dish_heading
from edge.insights.reviews.review_file import REVIEW_LENGTH, read_dishes, read_reviews
from edge.insights.reviews.sentiment import TellingWords
from edge.reviews import model as reviews_model
from edge.reviews.model import DishOpinion, Neighbour, Topic

if TYPE_CHECKING:
    from edge.insights.reviews.folder import ReviewsModel

_model = click.option("--model", required=True, type=options.FOLDER, help="The --out of a fit.")
_restaurant = click.option("--restaurant", help="Its id, or part of its name. Default: all.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _top(default: int) -> Callable[[Command], Command]:
    return click.option("--top", type=click.IntRange(1), default=default, show_default=True)


@click.group()
def reviews() -> None:
    """Learn what reviews say of restaurants and dishes. Needs the insights extra."""


@reviews.command()
@options.existing_file
@click.option(
    "--out", required=True, type=options.FOLDER, help="A folder for the model and its report."
)
@click.option(
    "--menu", type=options.FILE, help="The dishes to look for. Default: those found in the text."
)
@click.option(
    "--topics", type=click.IntRange(2, reviews_model.TOPICS), help="How many. Default: 4-30."
)
@click.option("--out-of", type=click.IntRange(1, 100), help="The best rating that can be given.")
@click.option(
    "--sentiment-from", type=options.FOLDER, help="Use this model's sentiment, and learn none."
)
@file_options.of_decoding
@file_options.of_columns("review, title, rating, restaurant, restaurant-id, address or city")
@options.seed
def fit(
    file: Path,
    out: Path,
    menu: Path | None,
    topics: int | None,
    out_of: int | None,
    sentiment_from: Path | None,
    seed: int,
    **reading: Any,
) -> None:
    """Find topics, sentiment, dish snippets and likenesses in a CSV or xlsx file of reviews."""
    read = read_reviews(file, Options(**reading), out_of)
    dishes = read_dishes(menu, Options(encoding=reading["encoding"])) if menu else None
    with options.extra("insights"):
        from edge.insights import report
        from edge.insights.reviews import analysis, folder, publishing
    publishing.require_room(out)
    borrowed = folder.load(sentiment_from).require_sentiment()[0] if sentiment_from else None
    size = counted(len(read.reviews), "review"), counted(len(read.restaurants), "restaurant")
    say([f"Read {size[0]} of {size[1]}.", *read.table.summary()])
    settings = analysis.AnalysisOptions(dishes, topics, borrowed, seed % 2**32)
    found = analysis.analyse(read.reviews, read.restaurants, settings, _announce)
    publishing.publish(out, found, worded)
    say([*found.summary(), f"Open {out / report.FILE}"])


@reviews.command()
@_model
def score(model: Path) -> None:
    """Read a sentence a line, and print for each the probability that it is praise."""
    sentiment, _ = _load(model).require_sentiment()
    stdin = sys.stdin.buffer  # as bytes, so that only a line feed ends a line
    while line := stdin.readline(4 * REVIEW_LENGTH):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stdin.readline(2**20)
        click.echo(f"{sentiment.probability(line.decode(errors='replace')):.6f}")


@reviews.command()
@_model
@_restaurant
@_json
def topics(model: Path, restaurant: str | None, as_json: bool) -> None:
    """Show the group's topics, or those that set one restaurant apart."""
    found = _profile(model, restaurant).topics
    _show(found, _topic_lines(found), as_json)


@reviews.command()
@_model
@_json
def words(model: Path, as_json: bool) -> None:
    """Show the words behind good and bad visits."""
    _, found = _load(model).require_sentiment()
    _show(found, _word_lines(found), as_json)


@reviews.command()
@_model
@_restaurant
@click.option("--dish", help="Its id, or part of its name. Default: the most mentioned.")
@_top(10)
@_json
def dishes(model: Path, restaurant: str | None, dish: str | None, top: int, as_json: bool) -> None:
    """Show the best praise and the main complaints for each dish."""
    opinions = {opinion.item: opinion for opinion in _profile(model, restaurant).dishes}
    names = {item: opinion.name for item, opinion in opinions.items()}
    items = [choose(dish, names, "dish in the reviews")] if dish else list(names)[:top]
    found = [opinions[item] for item in items]
    _show(found, _dish_lines(found), as_json)


@reviews.command()
@click.argument("restaurant")
@_model
@click.option("--city", help="Only in this city.")
@click.option("--elsewhere", is_flag=True, help="Only in another city than its own.")
@click.option("--plus", multiple=True, help="A word that it should have more of, such as patio.")
@click.option("--minus", multiple=True, help="A word that it should have less of.")
@_top(5)
@_json
def similar(
    restaurant: str, model: Path, city: str | None, elsewhere: bool, as_json: bool, **query: Any
) -> None:
    """Show the restaurants whose reviews are most like this one's."""
    if city and elsewhere:
        raise click.ClickException("give --city or --elsewhere, but not both")
    likeness = _load(model).likeness
    place = likeness.place_of(restaurant)
    among = likeness.in_city(city) if city else likeness.elsewhere(place) if elsewhere else None
    found = likeness.similar(place, among=among, **query)
    _show(found, _neighbour_lines(found), as_json)


def _load(model: Path) -> "ReviewsModel":
    with options.extra("insights"):
        from edge.insights.reviews import folder
    return folder.load(model)


def _profile(model: Path, restaurant: str | None) -> reviews_model.Profile:
    with options.extra("insights"):
        from edge.insights.reviews import folder
    profiles = folder.load_profiles(model)
    if restaurant is None:
        return profiles.group
    names = {id: profile.name for id, profile in profiles.restaurants.items()}
    return profiles.restaurants[choose(restaurant, names, "restaurant")]


def _show(found: object, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
    else:
        say(lines)


def _announce(step: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"{step}...", err=True)


def _topic_lines(found: Sequence[Topic]) -> Iterator[str]:
    if not found:
        yield "No topic stands out from the group's."
    for topic in found:
        yield f"{topic.kind.capitalize()}, {topic.share:.0%}: {', '.join(topic.words)}"
        yield from (f"  > {quote.text}" for quote in topic.reviews)


def _word_lines(found: TellingWords) -> Iterator[str]:
    for kind, phrases in (("Good", found.good), ("Bad", found.bad)):
        yield f"{kind} visits: {', '.join(phrase.text for phrase in phrases) or 'none stands out'}"


def _dish_lines(found: Sequence[DishOpinion]) -> Iterator[str]:
    if not found:
        yield "The reviews name no dish that was looked for."
    for dish in found:
        yield dish_heading(dish)
        yield from (f"  + {quote.text}" for quote in dish.praise)
        yield from (f"  - {quote.text}" for quote in dish.complaints)


def _neighbour_lines(found: Sequence[Neighbour]) -> Iterator[str]:
    if not found:
        yield "No other restaurant is like that."
    for other in found:
        city = f" ({other.city})" if other.city and other.city not in other.name else ""
        yield f"{other.score:.2f} {other.name}{city}. {other.reason}"
