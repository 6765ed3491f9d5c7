"""The owner's limit on how far a dish may move."""

import heapq

import numpy as np

from edge.menu.model.menu import Ranking


def within(ranking: Ranking, max_move: int | None) -> Ranking:
    """The nearest ranking that keeps every dish within `max_move` of the owner's place.

    Each place goes to the dish that can wait no longer, else to the highest ranked that may come
    this early. The limit still holds when sold-out dishes are taken out.
    """
    if max_move is None:
        return ranking
    ranks = np.argsort(ranking).tolist()
    waiting = sorted((rank, dish) for dish, rank in enumerate(ranks[:max_move]))
    placed: dict[int, None] = {}
    for place in range(len(ranks)):
        if (newcomer := place + max_move) < len(ranks):
            heapq.heappush(waiting, (ranks[newcomer], newcomer))
        dish = place - max_move
        while dish < 0 or dish in placed:
            dish = heapq.heappop(waiting)[1]
        placed[dish] = None
    return np.array(list(placed), np.uint16)
