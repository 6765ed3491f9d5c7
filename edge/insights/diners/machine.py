"""A factorization machine (Rendle, "Factorization Machines", 2010) on the loss of implicit ALS.

Every feature has a vector. A question's features are the diner, the context and a constant; a
restaurant's are its id, tags, city, price and topics. The score is the sum of the dot products
of all pairs across the two. Pairs within a question cannot change its ranking, and pairs within
a restaurant only add to its bias, which the constant learns, so neither is computed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from sklearn.preprocessing import normalize

from edge.insights.diners import als
from edge.insights.diners.als import Problem
from edge.insights.diners.settings import Hyperparameters
from edge.insights.diners.visits import Floats, Indices, Visits

_MOST_CELLS = 24_000_000  # the solver holds about ten arrays of this size


@dataclass(frozen=True)
class Machine:
    diners: Floats  # (diners + 1, width), with the constant's added; the last is for a stranger
    restaurants: Floats  # (restaurants, width), with their traits' added
    context: Floats  # (context values, width)
    habits: csr_array  # (diners + 1, context values): the share of their visits with each
    occasion: Mapping[int, float] = field(default_factory=dict)  # shares that overrule the habits

    def scores(self, diners: Indices) -> Floats:
        shares = self.habits[diners].toarray()
        shares[:, list(self.occasion)] = list(self.occasion.values())
        return np.asarray((self.diners[diners] + shares @ self.context) @ self.restaurants.T)


def fit(visits: Visits, settings: Hyperparameters, seed: int) -> Machine:
    diner_count, restaurant_count = visits.shape
    diners, context, counts = _questions(visits.only(visits.counts > 0))
    identities = _identity(diner_count)[diners]
    constant = csr_array(np.ones((len(diners), 1), np.float32))
    questions = hstack([identities, constant, context], format="csr")
    traits = settings.machine_traits * visits.catalogue.profiles
    restaurants = hstack([_identity(restaurant_count), traits], format="csr")

    # Nobody has passed over a restaurant that is new, so it is left to its traits.
    tried = np.unique(visits.restaurants)
    confidence = als.confidence(counts[:, tried], settings.machine_alpha)
    penalty = settings.machine_penalty * als.noise_level(confidence)
    known = confidence.tocoo()
    cells = known.row, known.col, np.ones_like(known.data), known.data
    problem = Problem(questions, restaurants[tried], *cells, background=1, penalty=penalty)
    affordable = max(_MOST_CELLS // sum(counts.shape), 4)
    width = min(settings.machine_factors, restaurant_count, affordable)
    asking, answering = als.solve(problem, width, seed)

    own, shared, of_context = np.split(asking, [diner_count, diner_count + 1])
    habits = _habits(identities, context, counts.sum(axis=1))
    return Machine(np.vstack([own + shared, shared]), restaurants @ answering, of_context, habits)


def _questions(visits: Visits) -> tuple[Indices, csr_array, csr_array]:
    """For each diner in each situation: the diner, the context, and the counts by restaurant."""
    if not (occasions := visits.occasions):
        diners = np.flatnonzero(visits.history)
        no_context = csr_array((len(diners), 0), dtype=np.float32)
        return diners, no_context, visits.matrix(visits.counts)[diners]
    split = occasions.shares.tocoo()
    keys = visits.diners[split.row].astype(np.int64) * split.shape[1] + split.col
    questions, rows = np.unique(keys, return_inverse=True)
    diners, situations = divmod(questions, split.shape[1])
    cells = split.data * visits.counts[split.row], (rows, visits.restaurants[split.row])
    counts = csr_array(cells, (len(questions), visits.shape[1]))
    return diners, occasions.situations[situations], counts


def _habits(identities: csr_array, context: csr_array, counts: Floats) -> csr_array:
    everybody = csr_array(np.ones((len(counts), 1), np.float32))
    visits = hstack([identities, everybody]).T.multiply(counts).tocsr()
    return csr_array(normalize(visits, "l1") @ context) if len(counts) else visits @ context


def _identity(size: int) -> csr_array:
    return eye_array(size, dtype=np.float32, format="csr")
