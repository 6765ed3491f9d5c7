"""Invented guests. Their habits are assumptions, and they share no code with any learner."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from firmware_sim.link import Json

_APPEAL_SIGMA = 0.8
_MORNING_ENDS = 11


@dataclass(frozen=True)
class Party:
    covers: int
    items: list[str]
    duration_s: int
    feedback: dict[str, int] | None


@dataclass(frozen=True)
class Guests:
    """Tastes follow from item ids, so they fit any menu and every device meets the same ones."""

    first_slot_pull: float = 1.4  # how much likelier the first dish is than the last
    goes_with: Mapping[str, Sequence[str]] = field(default_factory=dict)
    mornings: Sequence[str] = ()  # items wanted mostly before 11:00
    _appeal: dict[str, float] = field(default_factory=dict, init=False, repr=False)

    def appeal(self, item: str, hour: int = 12) -> float:
        if item not in self._appeal:
            self._appeal[item] = random.Random(item).lognormvariate(0, _APPEAL_SIGMA)
        if item in self.mornings:
            return self._appeal[item] * (6 if hour < _MORNING_ENDS else 0.1)
        return self._appeal[item]

    def party(self, categories: Sequence[Json], dice: random.Random) -> Party:
        """A table's visit, given the dishes in the order shown."""
        pulls = [
            (item, self.appeal(item) * self._attention(slot, len(category["items"])))
            for category in categories
            for slot, item in enumerate(category["items"])
        ]
        covers = dice.choices((1, 2, 3, 4, 6), (20, 48, 14, 14, 4))[0]
        wanted = sum(dice.randint(2, 4) for _ in range(covers))
        items = _draw(dict(pulls), dice, wanted)
        duration_s = round((900 + 180 * len(items)) * dice.lognormvariate(0, 0.25))
        stars = {part: dice.choice((3, 4, 4, 5, 5)) for part in ("food", "service")}
        return Party(covers, items, duration_s, stars if dice.random() < 0.3 else None)

    def next_item(
        self,
        on_sale: Sequence[str],
        basket: Sequence[str],
        offered: Sequence[str],
        hour: int,
        dice: random.Random,
    ) -> str | None:
        """What a driver adds next, or None once the order is complete."""
        if basket and dice.random() < 0.15 * len(basket):
            return None
        pulls = {item: self.appeal(item, hour) for item in on_sale if item not in basket}
        for item in pulls.keys() & offered:
            pulls[item] *= 1.5
        if basket and dice.random() < 0.7:
            partners = self._partners(basket[-1], on_sale)
            pulls = {item: pull for item, pull in pulls.items() if item in partners} or pulls
        return next(iter(_draw(pulls, dice, 1)), None)

    def _attention(self, slot: int, slots: int) -> float:
        return float(self.first_slot_pull ** (1 - slot / max(slots - 1, 1)))

    def _partners(self, item: str, on_sale: Sequence[str]) -> Sequence[str]:
        if self.goes_with:
            return self.goes_with.get(item, ())
        return random.Random(f"with {item}").choices(sorted(on_sale), k=3)


def _draw(pulls: dict[str, float], dice: random.Random, count: int) -> list[str]:
    return dice.choices(list(pulls), list(pulls.values()), k=count) if pulls else []
