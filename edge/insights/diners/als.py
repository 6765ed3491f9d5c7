"""Alternating least squares: implicit ALS, and the solver that the other factorisations share.

There each row and column is a sum of its features' vectors. With P = row features @ U and
Q = column features @ V, it minimises

    the sum over known cells of weight x (target - P[row] . Q[column])^2
    + background x the sum over all other cells of (P[row] . Q[column])^2
    + penalty x (|U|^2 + |V|^2).

The other cells are never visited, since their sum follows from Q'Q (Bayer et al., "A Generic
Coordinate Descent Framework for Learning from Implicit Feedback", 2017). So a step costs time in
proportion to the known cells. Given V the problem in U is linear, and conjugate gradients solve it.
"""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import coo_array, csr_array, csr_matrix, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from edge.insights.diners.ranking import Factors
from edge.insights.diners.visits import Floats, Indices, Visits

_SOLVER_ROUNDS = 8
_STEPS = 4  # of conjugate gradients; each round goes on from the last, so few are needed
_CHUNK = 2048  # cells at a time, which keeps their vectors in the processor's cache
ROUNDS = 15  # of the libraries' implicit ALS
_MOST_CELLS = 64_000_000  # of factors: 256 MB
_BY_COUNT_SCALE = 0.5  # found in validation: one `penalty` then suits both objectives


@dataclass(frozen=True)
class Problem:
    row_features: csr_array
    column_features: csr_array
    # One entry for each known cell.
    rows: Indices
    columns: Indices
    targets: Floats
    weights: Floats
    background: float
    penalty: float

    def transposed(self) -> "Problem":
        return replace(
            self,
            row_features=self.column_features,
            column_features=self.row_features,
            rows=self.columns,
            columns=self.rows,
        )

    def matrix(self, values: Floats) -> coo_array:
        shape = self.row_features.shape[0], self.column_features.shape[0]
        return coo_array((values, (self.rows, self.columns)), shape)


def solve(problem: Problem, width: int, seed: int) -> tuple[Floats, Floats]:
    """U and V: a vector for each row feature, and one for each column feature."""
    random = np.random.default_rng(seed)
    of_rows = np.zeros((problem.row_features.shape[1], width), np.float32)
    of_columns = 0.1 * random.standard_normal((problem.column_features.shape[1], width), np.float32)
    for _ in range(_SOLVER_ROUNDS):
        of_rows = _improved(of_rows, problem, problem.column_features @ of_columns)
        of_columns = _improved(of_columns, problem.transposed(), problem.row_features @ of_rows)
    return of_rows, of_columns


def products(left: Floats, right: Floats, rows: Indices, columns: Indices) -> Floats:
    """Just these cells of left @ right.T."""
    cells = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        cells[chunk] = np.einsum("ij,ij->i", left[rows[chunk]], right[columns[chunk]])
    return cells


def _improved(vectors: Floats, problem: Problem, fixed: Floats) -> Floats:
    features, shape = problem.row_features, vectors.shape
    gram = problem.background * (fixed.T @ fixed)
    extra = problem.weights - problem.background

    def hessian_times(flat: Floats) -> Floats:
        sums = features @ flat.reshape(shape)
        known = problem.matrix(extra * products(sums, fixed, problem.rows, problem.columns))
        pull = features.T @ (sums @ gram + known @ fixed)
        return cast(Floats, pull.ravel() + problem.penalty * flat)

    # Dividing by the diagonal lets a rare tag learn as fast as a common one.
    diagonal = features.power(2).T @ (np.diag(gram) + problem.matrix(extra) @ fixed**2)
    diagonal = diagonal.ravel() + problem.penalty
    square = vectors.size, vectors.size
    solution, _ = cg(
        LinearOperator(square, hessian_times, dtype=np.float32),
        (features.T @ (problem.matrix(problem.weights * problem.targets) @ fixed)).ravel(),
        x0=vectors.ravel(),
        M=LinearOperator(square, lambda flat: flat / diagonal, dtype=np.float32),
        maxiter=_STEPS,
        atol=1e-6,  # where a penalty leaves nothing, going on would divide 0 by 0
    )
    return cast(Floats, solution.reshape(shape))


def fit(visits: Visits, factors: int, alpha: float, penalty: float, seed: int) -> Factors:
    """Hu, Koren and Volinsky, "Collaborative Filtering for Implicit Feedback", 2008.

    A diner prefers each restaurant that they chose, with confidence 1 + alpha x count, and no
    other, with confidence 1.
    """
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
    problem = Problem(diners, restaurants, *cells, 1, penalty_a_choice(visits, alpha, penalty))
    of_diners, of_restaurants = solve(problem, width(factors, visits.shape), seed)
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
