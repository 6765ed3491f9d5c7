"""Implicit ALS (Hu, Koren and Volinsky, "Collaborative Filtering for Implicit Feedback", 2008).

A diner prefers each restaurant that they chose, with confidence 1 + alpha x count, and no other,
with confidence 1.
"""

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix, diags_array

from edge.insights.diners import least_squares
from edge.insights.diners.ranking import Factors
from edge.insights.diners.visits import Visits

ROUNDS = 15
_MOST_CELLS = 64_000_000  # of factors: 256 MB
_BY_COUNT_SCALE = 0.5  # found in validation: one `penalty` then suits both objectives


def fit(visits: Visits, factors: int, alpha: float, penalty: float, seed: int) -> Factors:
    sure = confidence(visits.matrix(visits.counts), alpha)
    # The library's own alpha multiplies the matrix and adds no 1, so it is left at 1.
    model = AlternatingLeastSquares(
        factors=width(factors, visits.shape),
        regularization=penalty * noise_level(sure),
        iterations=ROUNDS,
        random_state=seed,
    )
    model.fit(csr_matrix(sure), show_progress=False)
    return Factors(model.user_factors, model.item_factors)


def fit_by_count(visits: Visits, factors: int, alpha: float, penalty: float, seed: int) -> Factors:
    """MLlib's objective, in which a vector's penalty grows with the choices behind it."""
    sure = confidence(visits.matrix(visits.counts), alpha).tocoo()
    diners, restaurants = (
        csr_array(diags_array(counts.clip(1) ** -0.5), dtype=np.float32)
        for counts in (visits.history, visits.popularity)
    )
    cells = sure.row, sure.col, np.ones_like(sure.data), sure.data
    problem = least_squares.Problem(
        diners, restaurants, *cells, 1, penalty_a_choice(visits, alpha, penalty)
    )
    of_diners, of_restaurants = least_squares.solve(problem, width(factors, visits.shape), seed)
    return Factors(diners @ of_diners, restaurants @ of_restaurants)


def penalty_a_choice(visits: Visits, alpha: float, penalty: float) -> float:
    sure = confidence(visits.matrix(visits.counts), alpha)
    in_use = np.count_nonzero(visits.history) * np.count_nonzero(visits.popularity)
    usual_count = sure.nnz / np.sqrt(in_use) if in_use else 1
    return float(_BY_COUNT_SCALE * penalty * noise_level(sure) / usual_count)


def confidence(counts: csr_array, alpha: float) -> csr_array:
    return csr_array((1 + alpha * counts.data, counts.indices, counts.indptr), counts.shape)


def width(wanted: int, shape: tuple[int, int]) -> int:
    return max(min(wanted, *shape, _MOST_CELLS // sum(shape)), 1)


def noise_level(matrix: csr_array) -> float:
    """About the largest singular value that a matrix this full would have by chance.

    Regularisation removes the patterns whose singular values lie below it. As a multiple of this,
    one penalty means much the same for five restaurants as for a sample of a log, or all of it.
    """
    if not matrix.nnz:
        return 1
    in_use = np.count_nonzero(np.diff(matrix.indptr)), np.count_nonzero(np.bincount(matrix.indices))
    return float(np.abs(matrix.data).mean() * np.sqrt(matrix.nnz / np.array(in_use)).sum())
