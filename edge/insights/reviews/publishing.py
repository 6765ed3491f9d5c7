"""The files that go beside a model: the HTML report, and those for other programs."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from edge.core.wording import counted, notice
from edge.importing.tabular.cells import guarded
from edge.insights import report, saving
from edge.insights.report import Block, Blockquote, Facts, ReportTable, Section, Wording
from edge.insights.reviews import folder
from edge.insights.reviews.analysis import Analysis
from edge.insights.reviews.corpus import members
from edge.insights.reviews.naming import dish_heading
from edge.insights.reviews.topics import mix
from edge.reviews import model as reviews_model
from edge.reviews.model import DishOpinion, Kind, Neighbourhood, Profile, Quote, Topic

TOPICS_FILE = "restaurant-topics.csv"
_LEAST_WEIGHT, _QUOTES = 0.005, 3
_RESTAURANTS, _DISHES, _PLOTTED_DISHES, _OWN_DISHES, _WORDS, _ALIKE = 200, 100, 20, 5, 15, 3
# Okabe and Ito's, which stay apart for colour-blind readers.
_PALETTE = ("#009e73", "#56b4e9", "#cc79a7", "#0072b2", "#e69f00", "#d55e00", report.GREY)
_COLOURS = dict(zip(Kind, _PALETTE, strict=True))


def require_room(out: Path) -> None:
    saving.require_room(out, folder.KIND, report.FILE, TOPICS_FILE, reviews_model.FILE_NAME)


def publish(out: Path, analysis: Analysis, word: Wording) -> None:
    files = {
        report.FILE: _report(analysis, word),
        TOPICS_FILE: _restaurant_topics(analysis),
        reviews_model.FILE_NAME: reviews_model.encode(analysis.insights),
    }
    folder.save(out, analysis.model, files)


def _restaurant_topics(analysis: Analysis) -> bytes:
    """A weight is the topic's share of what the restaurant's reviews say."""
    corpus, topics = analysis.corpus, analysis.topics
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("restaurant", "topic", "weight"))
    reviews = members(corpus.restaurant_of, len(corpus.restaurants))
    for id, number in corpus.restaurants.items():
        weights = mix(topics.in_reviews[reviews[number]])
        for topic in np.flatnonzero(weights >= _LEAST_WEIGHT):
            name = topics.described[topic].name
            writer.writerow((guarded(id), guarded(name), f"{weights[topic]:.4f}"))
    return text.getvalue().encode()


def _report(analysis: Analysis, word: Wording) -> bytes:
    group = analysis.profiles.group
    sections = [
        Section("Topics", list(_topics(analysis))),
        Section("Good and bad visits", list(_visits(analysis))),
        Section("Dishes", list(_dishes(group.dishes))),
    ]
    if (places := len(analysis.profiles.restaurants)) > 1:
        sections.append(Section("Restaurants", list(_restaurants(analysis))))
    summary = f"From {counted(group.reviews, 'review')} of {counted(places, 'restaurant')}."
    return report.render("What diners say", summary, sections, word)


def _topics(analysis: Analysis) -> Iterator[Block]:
    topics = analysis.profiles.group.topics
    kinds = {kind: [topic for topic in topics if topic.kind == kind] for kind in Kind}
    shares = {kind: sum(topic.share for topic in own) for kind, own in kinds.items() if own}
    yield Facts({kind.capitalize(): f"{share:.0%}" for kind, share in shares.items()})
    by_kind = [topic for own in kinds.values() for topic in own]
    caption = "Each topic's share of what the reviews say"
    yield report.plot(caption, lambda axes: _draw_topics(axes, by_kind), 1.2 + 0.24 * len(topics))
    for topic in by_kind:
        words = f"Its words: {', '.join(topic.words)}."
        quotes = (Blockquote(quote.text) for quote in topic.reviews)
        yield Section(f"{topic.kind.capitalize()}: {topic.name}", [words, *quotes], folded=True)


def _draw_topics(axes: Axes, topics: Sequence[Topic]) -> None:
    places = range(len(topics))
    axes.barh(places, [100 * t.share for t in topics], color=[_COLOURS[t.kind] for t in topics])
    report.label_bars(axes, [topic.name for topic in topics], "%")
    kinds = dict.fromkeys(topic.kind for topic in topics)
    patches = [Patch(color=_COLOURS[kind], label=kind) for kind in kinds]
    axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1))


def _visits(analysis: Analysis) -> Iterator[Block]:
    yield analysis.sentiment_source
    if words := analysis.model.words:
        phrases = [*words.good[:_WORDS], *reversed(words.bad[:_WORDS])]
        labels, odds = [p.text for p in phrases], [p.log_odds for p in phrases]
        yield report.bars(
            "The words behind good and bad visits", labels, odds, "log odds of praise"
        )
    if tuning := analysis.tuning:
        rows = [
            (f"{t.c:g}", f"{t.auc:.3f} ± {t.standard_error:.3f}", "chosen" * (t == tuning.chosen))
            for t in tuning.trials
        ]
        table = ReportTable(("C", "AUC ± standard error", "Choice"), rows)
        yield Section("Cross-validation", [table], folded=True)


def _dishes(dishes: Sequence[DishOpinion]) -> Iterator[Block]:
    if not dishes:
        yield "The reviews name no dish that was looked for."
        return
    most = dishes[:_PLOTTED_DISHES]
    caption = "The dishes that most reviews name"
    yield report.plot(caption, lambda axes: _draw_dishes(axes, most), 1.2 + 0.26 * len(most))
    for dish in dishes[:_DISHES]:
        yield Section(dish_heading(dish), list(_opinion(dish)), folded=True)
    yield from _left_out(len(dishes) - _DISHES, "dishes")


def _draw_dishes(axes: Axes, dishes: Sequence[DishOpinion]) -> None:
    places, mentions = range(len(dishes)), np.array([dish.mentions for dish in dishes])
    axes.barh(places, mentions, color=report.GREY, label="the rest")
    if dishes[0].praise_share is not None:
        axes.barh(places, mentions * [dish.praise_share for dish in dishes], label="praise")
        axes.legend(loc="lower right", reverse=True)
    report.label_bars(axes, [dish.name for dish in dishes], "reviews")
    axes.locator_params(axis="x", integer=True)


def _opinion(dish: DishOpinion) -> Iterator[Block]:
    if dish.topics:
        yield f"Topics: {'; '.join(topic.name for topic in dish.topics)}."
    yield from (Blockquote(quote.text, "Praise") for quote in dish.praise[:_QUOTES])
    for quote in dish.complaints[:_QUOTES]:
        yield Blockquote(quote.text, "Complaint", is_complaint=True)


def _restaurants(analysis: Analysis) -> Iterator[Block]:
    largest = sorted(analysis.profiles.restaurants.items(), key=lambda pair: -pair[1].reviews)
    yield "What sets each apart from the others, and which of them it is most like."
    for id, profile in sorted(largest[:_RESTAURANTS], key=lambda pair: pair[1].name.casefold()):
        title = f"{profile.name}: {counted(profile.reviews, 'review')}"
        yield Section(title, list(_restaurant(profile, analysis.neighbours.get(id))), folded=True)
    yield from _left_out(len(largest) - _RESTAURANTS, "topics")


def _restaurant(profile: Profile, neighbourhood: Neighbourhood | None) -> Iterator[Block]:
    if topics := profile.topics:
        rows = [(t.name, t.kind, f"{t.share:.0%}", _first_text(t.reviews)) for t in topics]
        yield ReportTable(("Distinctive topic", "Kind", "Share", "For example"), rows)
    else:
        yield "No topic stands out from the group's."
    if dishes := profile.dishes[:_OWN_DISHES]:
        cells = [
            (dish_heading(d), _first_text(d.praise), _first_text(d.complaints)) for d in dishes
        ]
        yield ReportTable(("Dish", "Best praise", "Main complaint"), cells)
    if neighbourhood:
        others = [(o.name, f"{o.score:.2f}", o.reason) for o in neighbourhood.others[:_ALIKE]]
        yield ReportTable(("Most like", "Likeness", "Why"), others)


def _first_text(quotes: Sequence[Quote]) -> str:
    return quotes[0].text if quotes else ""


def _left_out(count: int, part: str) -> Iterator[Block]:
    if count > 0:
        yield notice(
            "left_out_of_report", "{n:,} with fewer reviews are left out.", n=count, part=part
        )
