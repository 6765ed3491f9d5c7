"""Every model, fitted to one file of reviews, and gathered for the group and each restaurant."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

import msgspec
import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from edge.core.errors import BadInput
from edge.core.wording import Notice, counted, notice
from edge.insights.reviews import sentiment_fitting, snippets, telling_words, text, topics, vectors
from edge.insights.reviews.corpus import Corpus, Indices, members
from edge.insights.reviews.dishes import DishNames, find_dishes
from edge.insights.reviews.folder import ReviewsModel
from edge.insights.reviews.likeness import Likeness
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.review_file import MenuDish, Review
from edge.insights.reviews.sentiment import Sentiment
from edge.insights.reviews.sentiment_fitting import Tuning
from edge.insights.reviews.snippets import Remark
from edge.insights.reviews.topics import Norms, Topics, best_passages, mix, name_from
from edge.reviews import model as reviews_model
from edge.reviews.model import DishOpinion, Insights, Neighbourhood, Profile, Reviews, Topic

GROUP = "All restaurants"
_TOPICS, _DISH_TOPICS, _DISH_TOPIC_WORDS = 5, 3, 5
_PASSAGES, _SNIPPETS = 3, 5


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
            if not kept or len(msgspec.json.encode(found)) <= reviews_model.FILE_BYTES:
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
                name=reviews_model.FILE_NAME,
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
    count = reviews_model.neighbours_each(len(likeness.restaurants))
    return {
        place.id: Neighbourhood(place.name, tuple(others))
        for number, place in enumerate(likeness.restaurants)
        if (others := likeness.similar(number, count))
    }


class Profiler:
    """Topics and dishes, gathered for the group and for each restaurant."""

    def __init__(
        self, corpus: Corpus, topics: Topics, dishes: Sequence[MenuDish], has_sentiment: bool
    ) -> None:
        self._corpus, self._topics, self._dishes = corpus, topics, dishes
        self._has_sentiment = has_sentiment
        self._of_reviews, self._of_sentences = Norms(topics.in_reviews), Norms(topics.in_sentences)

    def profiles(self, restaurants: Mapping[str, Restaurant], remarks: list[Remark]) -> Reviews:
        corpus, count = self._corpus, len(self._corpus.restaurants)
        group = self._group(remarks)
        if count == 1:  # there is nothing for it to differ from
            (id,) = corpus.restaurants
            return Reviews(group, {id: replace(group, name=restaurants[id].name)})
        reviews = members(corpus.restaurant_of, count)
        sentences = members(corpus.restaurant_of[corpus.review_of], count)
        by_place = defaultdict(list)
        for remark in remarks:
            by_place[corpus.restaurant_of[remark.review]].append(remark)
        each = {
            id: self._restaurant(restaurants[id].name, reviews[n], sentences[n], by_place[n])
            for id, n in corpus.restaurants.items()
        }
        return Reviews(group, each)

    def _group(self, remarks: list[Remark]) -> Profile:
        everywhere = np.arange(len(self._corpus.sentences))
        topics = tuple(
            self._shown(number, topic.share, everywhere)
            for number, topic in enumerate(self._topics.described)
        )
        return Profile(GROUP, len(self._corpus.reviews), topics, self._opinions(remarks))

    def _restaurant(
        self, name: str, reviews: Indices, sentences: Indices, remarks: list[Remark]
    ) -> Profile:
        shares = self._topics.in_reviews[reviews]
        distinctive = self._of_reviews.distinctive(shares)[:_TOPICS]
        topics = tuple(self._shown(n, mix(shares)[n], sentences) for n in distinctive)
        return Profile(name, len(reviews), topics, self._opinions(remarks))

    def _shown(self, topic: int, share: float, sentences: Indices) -> Topic:
        passages = best_passages(self._corpus, self._topics, topic, sentences, _PASSAGES)
        return replace(
            self._topics.described[topic], share=round(float(share), 4), reviews=passages
        )

    def _opinions(self, remarks: list[Remark]) -> tuple[DishOpinion, ...]:
        by_dish = defaultdict(list)
        for remark in remarks:
            by_dish[remark.dish].append(remark)
        opinions = (self._opinion(self._dishes[dish], own) for dish, own in by_dish.items())
        return tuple(sorted(opinions, key=lambda opinion: (-opinion.mentions, opinion.item)))

    def _opinion(self, dish: MenuDish, remarks: list[Remark]) -> DishOpinion:
        return DishOpinion(
            dish.item,
            dish.name,
            mentions=len({remark.review for remark in remarks}),
            praise_share=snippets.praise_share(remarks) if self._has_sentiment else None,
            topics=tuple(self._dish_topics(dish, remarks)),
            praise=snippets.praise(self._corpus, remarks, _SNIPPETS),
            complaints=snippets.complaints(self._corpus, remarks, _SNIPPETS),
        )

    def _dish_topics(self, dish: MenuDish, remarks: list[Remark]) -> Iterator[Topic]:
        """Each under those of its words that are said of this dish, and not of another."""
        shares = self._topics.in_sentences[[remark.sentence for remark in remarks]]
        own = [remark for remark in remarks if not remark.names_others] or remarks
        stems = " | ".join(text.stemmed(self._corpus.sentences[remark.sentence]) for remark in own)
        name, mixed = text.stemmed(dish.name), mix(shares).round(4).tolist()
        for number in self._of_sentences.distinctive(shares)[:_DISH_TOPICS]:
            topic = self._topics.described[number]
            words = [
                w for w in topic.words if (key := text.stemmed(w)) in stems and key not in name
            ]
            if words := words[:_DISH_TOPIC_WORDS]:
                yield Topic(name_from(words), topic.kind, tuple(words), mixed[number])
