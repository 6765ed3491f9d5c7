"""The files that go beside a model, for people and for other programs."""

import csv
import io
from pathlib import Path

import numpy as np

from edge.importing.tabular.cells import guarded
from edge.insights import report, saving
from edge.insights.reviews import folder, page
from edge.insights.reviews.analysis import Analysis
from edge.insights.reviews.corpus import members
from edge.insights.reviews.topics import mix
from edge.reviews import model as reviews_model

TOPICS_FILE = "restaurant-topics.csv"
_LEAST_WEIGHT = 0.005


def require_room(out: Path) -> None:
    saving.require_room(out, folder.KIND, report.FILE, TOPICS_FILE, reviews_model.FILE_NAME)


def write(out: Path, analysis: Analysis) -> None:
    files = {
        report.FILE: page.render(analysis),
        TOPICS_FILE: _restaurant_topics(analysis),
        reviews_model.FILE_NAME: reviews_model.encode(analysis.insights),
    }
    folder.save(out, analysis.model, files)


def _restaurant_topics(analysis: Analysis) -> bytes:
    """A weight is the topic's share of what the restaurant's reviews say."""
    corpus, topics = analysis.corpus, analysis.topics
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("restaurant", "topic", "weight"))
    reviews = members(corpus.restaurant_of, len(corpus.restaurants))
    for id, number in corpus.restaurants.items():
        weights = mix(topics.in_reviews[reviews[number]])
        for topic in np.flatnonzero(weights >= _LEAST_WEIGHT):
            name = topics.described[topic].name
            writer.writerow((guarded(id), guarded(name), f"{weights[topic]:.4f}"))
    return text.getvalue().encode()
