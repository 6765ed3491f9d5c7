"""For each restaurant, the others that its guests may like: the appliance's part of a model.

Those that share diners come first, then those that share traits, then popular ones. It holds
nobody's id or history, and no reason counts fewer diners than `LEAST_SHARED`.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from edge.insights.diners import jaccard
from edge.insights.diners.model import DinersModel
from edge.insights.diners.ranking import NOTHING, best, blocks
from edge.insights.diners.recommending import LEAST_SHARED, Reasons
from edge.insights.diners.visits import Floats, Indices, Visits
from edge.reviews import model as reviews_model
from edge.reviews.model import Neighbour, Neighbourhood

_BY_GUESTS, _BY_TRAITS = 2, 1  # added to a score from 0 to 1, to keep the three kinds apart


def _neighbourhoods(model: DinersModel) -> dict[str, Neighbourhood]:
    """Of more restaurants than the file can hold, the most popular are kept."""
    visits, catalogue = model.visits, model.visits.catalogue
    kept = np.sort(np.argsort(-visits.popularity, kind="stable")[: reviews_model.RESTAURANTS])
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
