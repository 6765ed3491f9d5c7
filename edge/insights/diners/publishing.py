"""The files that go beside a model: `insights.json` and `report.html`. Neither names a diner.

The report shows what the log holds, how well each method does, and which restaurants go together.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from msgspec.structs import asdict
from scipy.sparse import csr_array

from edge.core.wording import Notice, counted, notice
from edge.insights import report
from edge.insights.diners import jaccard
from edge.insights.diners.evaluation import MEAN, Results
from edge.insights.diners.model import DinersModel, save
from edge.insights.diners.ranking import NOTHING, best, blocks
from edge.insights.diners.recommending import LEAST_SHARED, Reasons
from edge.insights.diners.settings import TITLES, Method
from edge.insights.diners.visits import Floats, Indices, Visits
from edge.insights.report import Block, Facts, ReportTable, Section, Wording
from edge.reviews import model as reviews_model
from edge.reviews.model import NEIGHBOURS_SHOWN, Neighbour, Neighbourhood

NOT_VALIDATED = "Too few diners chose two restaurants to compare the methods or tune them."
_MOST_PLOTTED, _MOST_LISTED = 15, 60
_HISTORIES = {"1": 1, "2": 2, "3 to 4": 3, "5 to 9": 5, "10 to 19": 10, "20 or more": 20}
_BY_GUESTS, _BY_TRAITS = 2, 1  # added to a score from 0 to 1, to keep the three kinds apart


def publish(
    out: Path, model: DinersModel, validation: Results | None, notes: list[Notice], word: Wording
) -> None:
    """`notes` say how the files were read."""
    found, (diners, places) = _neighbourhoods(model), model.visits.shape
    summary = f"The choices of {counted(diners, 'diner')} among {counted(places, 'restaurant')}."
    sections = [
        Section("The log", list(_log(model.visits))),
        Section("How well it recommends", list(_quality(model, validation))),
        Section("Guests may also like", list(_neighbours(model.visits, found))),
        Section("How it was made", [*notes, _settings(model)]),
    ]
    files = {
        report.FILE: report.render("Where diners go", summary, sections, word),
        reviews_model.FILE_NAME: reviews_model.encode(reviews_model.Insights(neighbours=found)),
    }
    save(out, model, files)


def _log(visits: Visits) -> Iterator[Block]:
    facts = {
        "Diners": f"{visits.shape[0]:,}",
        "Restaurants": f"{visits.shape[1]:,}",
        "Chose more than one": f"{np.mean(visits.history > 1):.0%}",
    }
    if visits.rated.any():
        facts["Mean rating"] = f"{visits.ratings[visits.rated].mean():.2f}"
    yield Facts(facts)
    most = _most_popular(visits, _MOST_PLOTTED)
    names = [visits.catalogue.names[restaurant] for restaurant in most]
    yield report.bars("The most chosen restaurants", names, [*visits.popularity[most]], "Diners")
    counts, _ = np.histogram(visits.history, [*_HISTORIES.values(), np.inf])
    caption = (
        "How many restaurants each diner chose. Those who chose several teach the models most."
    )
    yield report.bars(caption, list(_HISTORIES), list(counts), "Diners")


def _quality(model: DinersModel, results: Results | None) -> Iterator[Block]:
    yield f"The method that answers by default: {TITLES[model.default]}."
    if not results:
        yield NOT_VALIDATED
        return
    yield (
        f"Some restaurants of {counted(results.diners, 'diner')} were hidden from the models. "
        f"Precision@{results.top} is the share of {results.top} recommendations that were among "
        "them."
    )
    yield notice(
        "validation_flatters", "Tuning used the same diners, so these figures flatter a little."
    )
    height = 0.9 + 0.36 * len(results.rankings)
    caption = "Precision in validation, with 95% intervals. The default is green."
    yield report.plot(caption, lambda axes: _draw_precision(axes, results, model.default), height)
    yield ranking_table(results)
    if results.rating_errors:
        yield rating_table(results)


def _draw_precision(axes: Axes, results: Results, default: Method) -> None:
    for row in reversed(results.rankings):
        colour = report.GREEN if row.name == TITLES[default] else report.GREY
        axes.plot([row.precision.low, row.precision.high], [row.name] * 2, color=colour, lw=2)
        axes.plot(row.precision.estimate, row.name, "o", color=colour, markersize=8)
    axes.set(xlabel=f"Precision@{results.top} (%)", ymargin=0.15)
    axes.set_xlim(left=0)


def _neighbours(visits: Visits, neighbours: Mapping[str, Neighbourhood]) -> Iterator[Block]:
    if len(neighbours) > _MOST_LISTED:
        yield f"For the {_MOST_LISTED} most chosen restaurants. insights.json has the others."
    for rank, restaurant in enumerate(_most_popular(visits, _MOST_LISTED)):
        found = neighbours[visits.catalogue.ids[restaurant]]
        rows = [
            (f"{o.name}, {o.city}" if o.city else o.name, o.reason)
            for o in found.others[:NEIGHBOURS_SHOWN]
        ]
        yield Section(found.name, [ReportTable(("Restaurant", "Why"), rows)], folded=rank >= 2)


def _settings(model: DinersModel) -> Section:
    in_use = (*model.methods, "blend")
    rows = [
        (name.replace("_", "-"), f"{value:g}")
        for name, value in asdict(model.settings).items()
        if name.startswith(in_use)
    ]
    return Section("Settings", [ReportTable(("Setting", "Value"), rows)], folded=True)


def _most_popular(visits: Visits, count: int) -> Indices:
    return np.argsort(-visits.popularity, kind="stable")[:count]


def ranking_table(results: Results) -> ReportTable:
    precision, recall = f"Precision@{results.top} %", f"Recall@{results.top} %"
    rows = [
        (
            row.name,
            f"{row.precision:z.2f}",
            "" if row.name == TITLES[Method.POPULARITY] else f"{row.over_popularity:z.2f}",
            f"{row.recall:z.1f}",
            f"{row.coverage:.1f}%",
        )
        for row in results.rankings
    ]
    return ReportTable(("Model", precision, "Points over popularity", recall, "Coverage"), rows)


def rating_table(results: Results) -> ReportTable:
    rows = []
    for row in results.rating_errors:
        gain = "" if row.name == MEAN else f"{row.under_the_mean:z.3f}"
        rows.append((row.name, f"{row.rmse:z.3f}", gain, f"{row.mae:z.3f}"))
    headings = "Predicted rating", "RMSE", "RMSE under the mean's", "MAE"
    return ReportTable(headings, rows, "Errors on hidden ratings; lower is better.")


def _neighbourhoods(model: DinersModel) -> dict[str, Neighbourhood]:
    """For each restaurant, the others that its guests may like: the appliance's part of a model.

    No reason counts fewer diners than `LEAST_SHARED`. Of more restaurants than the file can hold,
    the most popular are kept.
    """
    visits, catalogue = model.visits, model.visits.catalogue
    kept = np.sort(_most_popular(visits, reviews_model.RESTAURANTS))
    similarity = jaccard.similarity(visits, model.settings.jaccard_shrinkage, LEAST_SHARED)
    found, count, reasons = {}, reviews_model.neighbours_each(len(kept)), Reasons(visits)
    for block, scores in _likeness(visits, similarity[kept][:, kept], kept):
        itself = csr_array((np.ones(len(block)), (np.arange(len(block)), block)), scores.shape)
        for own, row, places in zip(kept[block], scores, best(scores, itself, count), strict=True):
            others = [(kept[place], float(row[place])) for place in places if place != NOTHING]
            neighbours = tuple(_neighbour(visits, reasons, own, *other) for other in others)
            found[catalogue.ids[own]] = Neighbourhood(catalogue.names[own], neighbours)
    return found


def _likeness(
    visits: Visits, similarity: csr_array, kept: Indices
) -> Iterator[tuple[Indices, Floats]]:
    """A block at a time. Those that share diners score most, then traits, then popular ones."""
    profiles, diners = visits.catalogue.profiles[kept], visits.popularity[kept]
    popularity = (diners / (diners.max() + 1)).astype(np.float32)
    for block in blocks(np.arange(len(kept)), len(kept)):
        scores = np.tile(popularity, (len(block), 1))
        traits = (profiles[block] @ profiles.T).tocoo()
        # Many restaurants have just the same traits, so popularity chooses among them.
        scores[traits.coords] = _BY_TRAITS + 0.9 * traits.data + 0.1 * scores[traits.coords]
        guests = similarity[block].tocoo()
        scores[guests.coords] = _BY_GUESTS + guests.data
        yield block, scores


def _neighbour(visits: Visits, reasons: Reasons, own: int, other: int, score: float) -> Neighbour:
    if score >= _BY_GUESTS:
        reason = reasons.shared_guests(own, other)
    elif score >= _BY_TRAITS:
        reason = reasons.shared_traits(own, other)
    else:
        reason = reasons.popular(other)
    catalogue, reason = visits.catalogue, reason[: reviews_model.QUOTE_LENGTH]
    city = catalogue.cities[other] or None
    return Neighbour(catalogue.ids[other], catalogue.names[other], round(score, 5), reason, city)
