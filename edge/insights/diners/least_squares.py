"""Alternating least squares where each row and column is a sum of its features' vectors.

With P = row features @ U and Q = column features @ V, it minimises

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
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import LinearOperator, cg

from edge.insights.diners.visits import Floats, Indices

_ROUNDS = 8
_STEPS = 4  # of conjugate gradients; each round goes on from the last, so few are needed
_CHUNK = 2048  # cells at a time, which keeps their vectors in the processor's cache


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
    for _ in range(_ROUNDS):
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
