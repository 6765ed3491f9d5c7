"""Results as lines for a terminal. The caller makes them printable."""

from collections.abc import Iterator, Sequence

from edge.core.wording import counted
from edge.insights.reviews.sentiment import TellingWords
from edge.reviews.model import DishOpinion, Neighbour, Topic


def percent(share: float) -> str:
    return f"{share:.0%}"


def headline(dish: DishOpinion) -> str:
    praise = "" if dish.praise_share is None else f", {percent(dish.praise_share)} praise"
    return f"{dish.name}: {counted(dish.mentions, 'review')}{praise}"


def topics(found: Sequence[Topic]) -> Iterator[str]:
    if not found:
        yield "No topic stands out from the group's."
    for topic in found:
        yield f"{topic.kind.capitalize()}, {percent(topic.share)}: {', '.join(topic.words)}"
        yield from (f"  > {quote.text}" for quote in topic.reviews)


def words(found: TellingWords) -> Iterator[str]:
    for kind, phrases in (("Good", found.good), ("Bad", found.bad)):
        yield f"{kind} visits: {', '.join(phrase.text for phrase in phrases) or 'none stands out'}"


def dishes(found: Sequence[DishOpinion]) -> Iterator[str]:
    if not found:
        yield "The reviews name no dish that was looked for."
    for dish in found:
        yield headline(dish)
        yield from (f"  + {quote.text}" for quote in dish.praise)
        yield from (f"  - {quote.text}" for quote in dish.complaints)


def neighbours(found: Sequence[Neighbour]) -> Iterator[str]:
    if not found:
        yield "No other restaurant is like that."
    for other in found:
        city = f" ({other.city})" if other.city and other.city not in other.name else ""
        yield f"{other.score:.2f} {other.name}{city}. {other.reason}"
