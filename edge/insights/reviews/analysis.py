"""Every model, fitted to one file of reviews."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

import msgspec
from threadpoolctl import threadpool_limits

from edge.core.errors import BadInput
from edge.core.wording import Notice, counted, notice
from edge.insights.reviews import sentiment_fitting, snippets, telling_words, topics, vectors
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.dishes import DishNames, find_dishes
from edge.insights.reviews.folder import ReviewsModel
from edge.insights.reviews.likeness import Likeness
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.profiles import Profiler
from edge.insights.reviews.review_file import MenuDish, Review
from edge.insights.reviews.sentiment import Sentiment
from edge.insights.reviews.sentiment_fitting import Tuning
from edge.insights.reviews.topics import Topics
from edge.reviews.model import (
    FILE_BYTES,
    FILE_NAME,
    Insights,
    Neighbourhood,
    Reviews,
    neighbours_each,
)


@dataclass(frozen=True)
class AnalysisOptions:
    menu: Sequence[MenuDish] | None = None  # None to find dishes in the text
    topics: int | None = None  # None to suit the number of reviews
    sentiment: Sentiment | None = None  # another fit's, in place of learning one
    seed: int = 0


@dataclass(frozen=True)
class Analysis:
    corpus: Corpus
    topics: Topics
    tuning: Tuning | None
    sentiment_source: Notice
    model: ReviewsModel
    profiles: Reviews
    neighbours: dict[str, Neighbourhood]

    @cached_property
    def insights(self) -> Insights:
        """Where the file would be too large to load, the least reviewed restaurants go."""
        kept = self.profiles.restaurants
        while True:
            found = Insights(
                reviews=Reviews(self.profiles.group, kept), neighbours=self.neighbours or None
            )
            if not kept or len(msgspec.json.encode(found)) <= FILE_BYTES:
                return found
            kept = dict(nlargest(len(kept) * 3 // 4, kept.items(), lambda pair: pair[1].reviews))

    def summary(self) -> Iterator[Notice]:
        group = self.profiles.group
        sizes = counted(len(group.topics), "topic"), counted(len(group.dishes), "dish", "dishes")
        yield notice(
            "reviews_analysed", "Found {sizes[0]}, and remarks on {sizes[1]}.", sizes=sizes
        )
        yield self.sentiment_source
        if (kept := self.insights.reviews) and kept.restaurants != self.profiles.restaurants:
            yield notice(
                "insights_full",
                "{name} has room for the {count:,} most reviewed only.",
                name=FILE_NAME,
                count=len(kept.restaurants),
            )
        if not self.corpus.is_english:
            yield notice(
                "not_english",
                "The reviews do not look like English, so topics and dishes will be rough.",
            )


def analyse(
    reviews: Sequence[Review],
    restaurants: dict[str, Restaurant],
    options: AnalysisOptions,
    announce: Callable[[str], object] = lambda step: None,
) -> Analysis:
    with threadpool_limits(1):  # sums in another order would give other results on other machines
        announce("Finding topics")
        corpus = Corpus(reviews)
        found = topics.fit(corpus, options.topics, options.seed)
        announce("Learning sentiment")
        sentiment, tuning, source = _sentiment(corpus, options)
        words = telling_words.find(corpus, sentiment) if sentiment else None
        announce("Reading about dishes")
        dishes = options.menu or find_dishes(corpus)
        names = DishNames(dishes, shortened=bool(options.menu))
        remarks = list(snippets.remarks(corpus, names, sentiment))
        profiles = Profiler(corpus, found, dishes, bool(sentiment)).profiles(restaurants, remarks)
        announce("Learning word vectors")
        likeness = vectors.fit(corpus, restaurants, options.seed)
        model = ReviewsModel(sentiment, str(source), words, likeness)
        return Analysis(corpus, found, tuning, source, model, profiles, _neighbours(likeness))


def _sentiment(
    corpus: Corpus, options: AnalysisOptions
) -> tuple[Sentiment | None, Tuning | None, Notice]:
    if options.sentiment:
        source = notice("sentiment_borrowed", "Sentiment was learnt from another file of reviews.")
        return options.sentiment, None, source
    try:
        sentiment, tuning = sentiment_fitting.fit(corpus, options.seed)
    except BadInput as error:  # too few ratings; the other models can be fitted all the same
        return None, None, error.notice
    source = notice(
        "sentiment_learnt",
        "Sentiment was learnt from {tuning.good:,} good and {tuning.bad:,} bad reviews. "
        "Its AUC on held-out sentences is {tuning.chosen.auc:.2f}, where 0.5 is guessing.",
        tuning=tuning,
    )
    return sentiment, tuning, source


def _neighbours(likeness: Likeness) -> dict[str, Neighbourhood]:
    return {
        place.id: Neighbourhood(place.name, tuple(others))
        for number, place in enumerate(likeness.restaurants)
        if (others := likeness.similar(number, neighbours_each(len(likeness.restaurants))))
    }
