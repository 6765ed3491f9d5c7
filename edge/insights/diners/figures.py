"""Results as tables of text, for the terminal and the report alike."""

from edge.experiments.model.intervals import Range
from edge.insights.diners.evaluation import MEAN, Results
from edge.insights.diners.settings import TITLES, Method

Rows = list[tuple[str, ...]]


def rankings(results: Results) -> tuple[tuple[str, ...], Rows]:
    top = results.top
    headings = (
        "Model",
        f"Precision@{top} %",
        "Points over popularity",
        f"Recall@{top} %",
        "Coverage",
    )
    return headings, [
        (
            row.name,
            _range(row.precision, 2),
            "" if row.name == TITLES[Method.POPULARITY] else _range(row.over_popularity, 2),
            _range(row.recall, 1),
            f"{row.coverage:.1f}%",
        )
        for row in results.rankings
    ]


def rating_errors(results: Results) -> tuple[tuple[str, ...], Rows]:
    return ("Predicted rating", "RMSE", "RMSE under the mean's", "MAE"), [
        (
            row.name,
            _range(row.rmse, 3),
            "" if row.name == MEAN else _range(row.under_the_mean, 3),
            _range(row.mae, 3),
        )
        for row in results.rating_errors
    ]


def _range(found: Range, decimals: int) -> str:
    estimate, low, high = (f"{n:z.{decimals}f}" for n in (found.estimate, found.low, found.high))
    return f"{estimate} ({low} to {high})"
