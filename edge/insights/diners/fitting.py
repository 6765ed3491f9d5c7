"""From a log to a tuned model."""

from collections.abc import Mapping
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from edge.core.errors import BadInput
from edge.insights.diners.merit import Fold
from edge.insights.diners.model import LEARNERS, Learner, Model, learners_for
from edge.insights.diners.settings import Method, Wishes
from edge.insights.diners.tuning import Progress, tune
from edge.insights.diners.visits import Visits


class Fit(NamedTuple):
    model: Model
    validation: list[Fold]


def fit(
    visits: Visits,
    wishes: Wishes,
    progress: Progress = lambda step: None,
    also: Method | None = None,
    final: Mapping[Method, Learner] = LEARNERS,
) -> Fit:
    """`also` is fitted even where it is not expected to help. `final` learns from the whole log."""
    learners = learners_for(visits, wishes.method, also)
    if wishes.method is Method.RATINGS and Method.RATINGS not in learners:
        raise BadInput("the log has no ratings; pass --column rating=HEADING", "--method")
    # `implicit` has threads of its own, and BLAS's would make results depend on the core count.
    with threadpool_limits(1, "blas"):
        tuned = tune(visits, learners, wishes, progress)
        progress("the whole log")
        parts = {one: final[one](visits, tuned.settings, wishes.seed) for one in learners}
    return Fit(Model(visits, tuned.settings, parts, wishes.method or tuned.default), tuned.folds)
