"""Topics and dishes, gathered for the group and for each restaurant."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from edge.insights.reviews import snippets, text
from edge.insights.reviews.corpus import Corpus, Indices, members
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.review_file import MenuDish
from edge.insights.reviews.snippets import Remark
from edge.insights.reviews.topics import Norms, Topics, best_passages, mix, name_from
from edge.reviews.model import DishOpinion, Profile, Reviews, Topic

GROUP = "All restaurants"
_TOPICS, _DISH_TOPICS, _DISH_TOPIC_WORDS = 5, 3, 5
_PASSAGES, _SNIPPETS = 3, 5


class Profiler:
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
                w for w in topic.words if text.stemmed(w) in stems and text.stemmed(w) not in name
            ]
            if words := words[:_DISH_TOPIC_WORDS]:
                yield Topic(name_from(words), topic.kind, tuple(words), mixed[number])
