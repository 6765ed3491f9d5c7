"""For each restaurant, the others that its guests may like: the appliance's part of a model.

Those that share diners come first, then those that share traits, then popular ones. It holds
nobody's id or history, and no reason counts fewer diners than `LEAST_SHARED`.
"""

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


def of(model: DinersModel) -> dict[str, Neighbourhood]:
    """Of more restaurants than the file can hold, the most popular are kept."""
    visits, catalogue = model.visits, model.visits.catalogue
    kept = np.sort(np.argsort(-visits.popularity, kind="stable")[: reviews_model.RESTAURANTS])
    similarity = jaccard.similarity(visits, model.settings.jaccard_shrinkage, LEAST_SHARED)
    scorer, reasons = _Likeness(visits, similarity, kept), Reasons(visits)
    found, count = {}, reviews_model.neighbours_each(len(kept))
    for block in blocks(np.arange(len(kept)), len(kept)):
        scores = scorer.scores(block)
        itself = csr_array((np.ones(len(block)), (np.arange(len(block)), block)), scores.shape)
        for own, row, places in zip(kept[block], scores, best(scores, itself, count), strict=True):
            others = [(kept[place], float(row[place])) for place in places if place != NOTHING]
            neighbours = tuple(_neighbour(visits, reasons, own, *other) for other in others)
            found[catalogue.ids[own]] = Neighbourhood(catalogue.names[own], neighbours)
    return found


class _Likeness:
    def __init__(self, visits: Visits, similarity: csr_array, kept: Indices) -> None:
        self._similarity = similarity[kept][:, kept]
        self._profiles = visits.catalogue.profiles[kept]
        popularity = visits.popularity[kept]
        self._popularity = (popularity / (popularity.max() + 1)).astype(np.float32)

    def scores(self, block: Indices) -> Floats:
        scores = np.tile(self._popularity, (len(block), 1))
        traits = (self._profiles[block] @ self._profiles.T).tocoo()
        # Many restaurants have just the same traits, so popularity chooses among them.
        scores[traits.coords] = _BY_TRAITS + 0.9 * traits.data + 0.1 * scores[traits.coords]
        guests = self._similarity[block].tocoo()
        scores[guests.coords] = _BY_GUESTS + guests.data
        return scores


def _neighbour(visits: Visits, reasons: Reasons, own: int, other: int, score: float) -> Neighbour:
    if score >= _BY_GUESTS:
        reason = reasons.shared_guests(own, other)
    elif score >= _BY_TRAITS:
        reason = reasons.shared_traits(own, other)
    else:
        reason = reasons.popular(other)
    catalogue = visits.catalogue
    return Neighbour(
        catalogue.ids[other],
        catalogue.names[other],
        round(score, 5),
        reason[: reviews_model.QUOTE_LENGTH],
        catalogue.cities[other] or None,
    )
