"""What one party asks for at a table, and when it is over. It makes no call itself."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from firmware_sim.link import Json
from firmware_sim.picking import Picker

ROUNDS = 3
OWN_TAB_EVERY = 5  # tablets
_ALLERGIC, _CALLS, _NOTED = 0.12, 0.2, 0.1  # shares of the parties, and of the lines
_ALLERGENS = ("peanut", "milk", "gluten", "egg", "sesame")
_NOTES = ("No rush", "With the others, please", "To share", "For a child", "As soon as you can")


def allergies(picker: Picker, dice: random.Random, for_sure: bool = False) -> list[str]:
    """None where the menu has nothing that is known to be safe."""
    avoided = [dice.choice(_ALLERGENS)] if for_sure or dice.random() < _ALLERGIC else []
    return avoided if avoided and picker.on_sale(avoided) else []


@dataclass
class Visit:
    """With `keeps_tab`, it is an app that knows nothing of bills, options, notes or calls."""

    id: str
    keeps_tab: bool = False
    avoided: Sequence[str] = ()
    carries_on: bool = False  # with a bill that was opened elsewhere
    to_send: deque[Json] = field(default_factory=deque)
    sent: list[Json] = field(default_factory=list)

    @classmethod
    def carrying_on(cls, other: Json) -> "Visit":
        """`other` is from `GET /v1/table`."""
        return cls(other["session"], avoided=other["exclude"], carries_on=True)

    @property
    def query(self) -> str:
        """Of its polls for the sequence."""
        return f"session={self.id}" + f"&exclude={','.join(self.avoided)}" * bool(self.avoided)

    @property
    def lines(self) -> list[Json]:
        """What it has ordered, as its session says it."""
        rounds = (ticket for ticket in self.sent if ticket["kind"] == "order")
        lines = (line for ticket in rounds for line in ticket["lines"])
        return [{key: value for key, value in line.items() if key != "note"} for line in lines]

    @property
    def has_a_bill(self) -> bool:
        return self.carries_on or bool(self.sent and not self.keeps_tab)

    def plan(self, items: Sequence[str], picker: Picker, dice: random.Random) -> None:
        """Its dishes in up to three rounds, perhaps a call, and then the bill."""
        if self.keeps_tab:
            lines = picker.plain_lines(items)
        else:
            lines = [_noted(line, dice) for line in picker.lines(items, dice, self.avoided)]
        cuts = sorted({len(lines) * number // ROUNDS for number in range(ROUNDS + 1)})
        asked: list[Json] = [{"kind": "order", "lines": lines[a:b]} for a, b in pairwise(cuts)]
        if asked and not self.keeps_tab and dice.random() < _CALLS:
            asked.insert(dice.randint(1, len(asked)), {"kind": "call"})
        if asked or self.carries_on:
            asked.append({"kind": "bill"})
        self.to_send = deque(asked)

    def next_ticket(self) -> Json:
        ticket = self.to_send.popleft() | {"id": f"{self.id}-{len(self.sent) + 1}"}
        if not self.keeps_tab:
            ticket["session"] = self.id
        elif ticket["kind"] == "bill":
            ticket["lines"] = self.lines
        self.sent.append(ticket := ticket | {"exclude": list(self.avoided)})
        return ticket


def _noted(line: Json, dice: random.Random) -> Json:
    return line | {"note": dice.choice(_NOTES)} if dice.random() < _NOTED else line
