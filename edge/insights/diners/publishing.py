"""All that `maitre diners fit` leaves in its folder."""

from pathlib import Path

from edge.insights import report
from edge.insights.diners import folder, neighbours, reporting
from edge.insights.diners.evaluation import Results
from edge.insights.diners.model import Model
from edge.reviews import model as reviews_model


def publish(out: Path, model: Model, validation: Results | None, notes: list[str]) -> None:
    found = neighbours.of(model)
    files = {
        report.FILE: reporting.render(model, validation, found, notes),
        reviews_model.FILE_NAME: reviews_model.encode(reviews_model.Insights(neighbours=found)),
    }
    folder.save(out, model, files)
