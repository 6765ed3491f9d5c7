"""Review sentiment on sentences that people labelled, and what a fit costs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
from defusedxml import ElementTree
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from benchmarks.machine import cost_of
from edge.cli.printing import lined_up
from edge.insights.reviews.review_file import read_reviews
from edge.insights.reviews.sentiment_fitting import BAD_BELOW, GOOD_FROM

FILES = ("hyderabad.csv", "burger-chain-us.csv", "new-york-tips.csv")
LABELLED = "semeval-2014-restaurants.xml"
REVIEWS = (sys.executable, "-m", "edge", "reviews")
RESAMPLES = 1_000


def labelled_sentences(path: Path) -> tuple[list[str], np.ndarray]:
    """Those whose categories are all positive or all negative."""
    texts, labels = [], []
    for sentence in ElementTree.parse(path).iter("sentence"):
        polarities = {category.get("polarity") for category in sentence.iter("aspectCategory")}
        if polarities in ({"positive"}, {"negative"}):
            texts.append(" ".join(sentence.findtext("text").split()))
            labels.append(polarities == {"positive"})
    return texts, np.array(labels)


def fit(file: Path, out: Path) -> tuple[str, str]:
    """Its seconds, and its peak memory."""
    cost = cost_of([*REVIEWS, "fit", file, "--out", out])
    return f"{cost.seconds:.0f}", f"{cost.peak_mib:.0f}"


def our_scores(model: Path, texts: list[str]) -> np.ndarray:
    command = [*REVIEWS, "score", "--model", model]
    return np.array(
        subprocess.check_output(command, input="\n".join(texts).encode()).split(), float
    )


def baseline_scores(file: Path, texts: list[str]) -> np.ndarray:
    """TF-IDF of whole reviews' words and pairs, with C chosen by cross-validation."""
    rated = [review for review in read_reviews(file).reviews if review.stars]
    labels = {r.text: r.stars >= GOOD_FROM for r in rated if not BAD_BELOW <= r.stars < GOOD_FROM}
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        GridSearchCV(
            LogisticRegression(solver="liblinear"), {"C": [1, 10, 100]}, scoring="roc_auc"
        ),
    )
    return model.fit(list(labels), list(labels.values())).predict_proba(texts)[:, 1]


def aucs(labels: np.ndarray, ours: np.ndarray, baseline: np.ndarray) -> list[str]:
    """Ours, the baseline's and their paired difference, with intervals that resample sentences."""
    draws = np.random.default_rng(0).integers(len(labels), size=(RESAMPLES, len(labels)))
    pairs = np.array(
        [
            [roc_auc_score(labels[draw], scores[draw]) for scores in (ours, baseline)]
            for draw in (np.arange(len(labels)), *draws)
        ]
    )
    return [
        "{:.3f} ({:.3f} to {:.3f})".format(column[0], *np.quantile(column[1:], (0.025, 0.975)))
        for column in (*pairs.T, pairs[:, 0] - pairs[:, 1])
    ]


@click.command()
@click.argument("folder", type=click.Path(True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER holds the public files, with these under reviews/."""
    texts, labels = labelled_sentences(folder / "reviews" / LABELLED)
    costs, accuracies = [], []
    for name in FILES:
        file = folder / "reviews" / name
        with tempfile.TemporaryDirectory() as out:
            costs.append((name, *fit(file, Path(out))))
            if any(review.stars for review in read_reviews(file).reviews):
                scores = our_scores(Path(out), texts), baseline_scores(file, texts)
                accuracies.append((name, *aucs(labels, *scores)))
    click.echo(f"\nAUC on {len(labels):,} sentences, {labels.sum():,} of them positive:\n")
    click.echo("\n".join(lined_up(("Trained on", "Ours", "Baseline", "Difference"), accuracies)))
    click.echo("\n" + "\n".join(lined_up(("File", "Seconds", "Peak MiB"), costs)))


if __name__ == "__main__":
    main()
