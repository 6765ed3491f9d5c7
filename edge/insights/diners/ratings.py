"""Matrix factorisation of explicit ratings (Koren, Bell and Volinsky, 2009).

A rating is the mean, plus the diner's and the restaurant's biases, plus their vectors' product.
Only ratings that were given count: a missing one is unknown, not low.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import eye_array, hstack
from scipy.sparse.linalg import lsqr

from edge.insights.diners import als
from edge.insights.diners.settings import Hyperparameters
from edge.insights.diners.visits import Floats, Indices, Visits


@dataclass(frozen=True)
class Ratings:
    scale: Floats  # the lowest rating, the mean and the highest
    diner_bias: Floats
    restaurant_bias: Floats
    diners: Floats  # (diners, width)
    restaurants: Floats  # (restaurants, width)

    def scores(self, diners: Indices) -> Floats:
        """How far above their own usual rating each diner would put each restaurant."""
        return self.diners[diners] @ self.restaurants.T + self.restaurant_bias

    def predict(self, diners: Indices, restaurants: Indices, tastes: bool = True) -> Floats:
        lowest, mean, highest = self.scale
        guesses = mean + self.diner_bias[diners] + self.restaurant_bias[restaurants]
        if tastes:
            guesses += als.products(self.diners, self.restaurants, diners, restaurants)
        return np.asarray(guesses.clip(lowest, highest))


def fit(visits: Visits, settings: Hyperparameters, seed: int) -> Ratings:
    rated = visits.only(visits.rated)
    given = rated.ratings if len(rated) else np.zeros(1, np.float32)
    scale = np.array([given.min(), given.mean(), given.max()])
    diners, restaurants = (eye_array(n, dtype=np.float32, format="csr") for n in visits.shape)

    who_and_where = hstack([diners[rated.diners], restaurants[rated.restaurants]], format="csr")
    centred = rated.ratings - scale[1]
    biases = lsqr(who_and_where, centred, damp=settings.ratings_damping**0.5)[0].astype(np.float32)
    left_over = centred - who_and_where @ biases

    penalty = settings.ratings_penalty * als.noise_level(rated.matrix(left_over))
    cells = rated.diners, rated.restaurants, left_over, np.ones_like(left_over)
    problem = als.Problem(diners, restaurants, *cells, background=0, penalty=penalty)
    vectors = als.solve(problem, als.width(settings.ratings_factors, visits.shape), seed)
    return Ratings(scale, biases[: visits.shape[0]], biases[visits.shape[0] :], *vectors)
