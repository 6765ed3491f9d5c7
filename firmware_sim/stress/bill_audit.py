"""Whether every acknowledged round is where it belongs. It makes no call itself.

- A round reached the staff's list once.
- Its lines are on one bill, as sent and at the menu's prices. Or else the staff's list says that it
  missed its bill, or it named no session, and then it is on none.
- That bill is its party's: the party has no other, the bill has stood at the party's table, and it
  holds no more parties than the staff merged.
- Each bill is closed, and adds up.
- Each station's part of a round was printed whole, and printed again only as a copy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from firmware_sim.link import Json
from firmware_sim.stress.audit import Sales, worth
from firmware_sim.stress.shift import Notes
from firmware_sim.stress.tables import Sent

_ABOUT = re.compile(r"^ *(KITCHEN|BAR) #(\d+)", re.M)
_NO_ROUND = re.compile("VOID:|VOID UNDONE|ALLERGY WARNING|TABLE MOVED")
_COPY = "** COPY **"


@dataclass(frozen=True)
class Evidence:
    rounds: Mapping[str, Sequence[Sent]]  # by table, those that were acknowledged
    notes: Notes
    bills: Sequence[Json]  # as they ended, but for those that became part of another
    paper: Sequence[str] | None  # the printer's tickets

    def findings(self) -> Iterator[str]:
        faults = Counter([*self._rounds(), *self._parties(), *self._bills(), *self._printing()])
        return (f"{count:,} {what}." for what, count in faults.items())

    @property
    def sales(self) -> Sales:
        """What closing the bills must have added to the sessions."""
        parties = sum(len(own) for own in self._parties_on.values())
        return Sales(parties, sum(map(_charged, self.bills)))

    @property
    def _unprinted(self) -> set[tuple[str, int]]:
        made = (ticket for ticket in self.notes.rounds.values() if ticket["origin"] != "closed")
        due = {(at, t["serial"]) for t in made for line in t["lines"] for at in line["stations"]}
        return due - {slip for slip, is_whole, _ in _slips(self.paper or ()) if is_whole}

    @cached_property
    def _billed(self) -> dict[str, dict[int, list[Json]]]:
        """By round, then by bill, its lines."""
        found: dict[str, dict[int, list[Json]]] = defaultdict(dict)
        for bill in self.bills:
            for line in bill["lines"]:
                found[line["ticket"]].setdefault(bill["id"], []).append(line)
        return dict(found)

    def _placed(self) -> Iterator[tuple[str, Sent, int]]:
        """Each round with its table, and with each bill that it is on."""
        for table, rounds in self.rounds.items():
            for sent in rounds:
                yield from ((table, sent, id) for id in self._billed.get(sent.ticket["id"], ()))

    @cached_property
    def _parties_on(self) -> dict[int, set[str]]:
        found = defaultdict(set)
        for _, sent, bill in self._placed():
            if not sent.guests.carries_on:
                found[bill].add(sent.guests.id)
        return found

    @cached_property
    def _sources(self) -> dict[int, set[int]]:
        """By bill, the others that the staff may have merged into it."""
        found: dict[int, set[int]] = defaultdict(set)
        for source, into in self.notes.merges * 2:  # those of one look may arrive in any order
            found[into] |= {source, *found[source]}
        return found

    def _rounds(self) -> Iterator[str]:
        listed = defaultdict(list)
        for ticket in self.notes.rounds.values():
            listed[ticket["id"]].append(ticket)
        for ticket in (sent.ticket for rounds in self.rounds.values() for sent in rounds):
            if len(found := listed[ticket["id"]]) != 1:
                yield (
                    "rounds reached the staff twice" if found else "rounds never reached the staff"
                )
            is_billed = "session" in ticket and not (found and found[0]["origin"] == "closed")
            yield from self._on_one_bill(ticket["id"], ticket["lines"] if is_billed else None)
        for call in self.notes.spoken:
            yield from self._on_one_bill(id := f"spoken {call.body['id']}", call.body["lines"])
            for bill in self._billed.get(id, ()):
                if call.bill not in {bill, *self._sources[bill]}:
                    yield "spoken orders are on another party's bill"

    def _on_one_bill(self, id: str, lines: list[Json] | None) -> Iterator[str]:
        found = list(self._billed.get(id, {}).values())
        if lines is None:
            yield from ["rounds are on a bill, but belong on none"] * bool(found)
        elif len(found) != 1:
            yield f"rounds are on {'several bills' if found else 'no bill'}"
        elif _portions(found[0]) != _portions(lines):
            yield "rounds were billed with other lines or prices than were sent"

    def _parties(self) -> Iterator[str]:
        bills_of = defaultdict(set)
        for table, sent, bill in self._placed():
            bills_of[sent.guests.id].add(bill)
            if not any(table in self.notes.tables[id] for id in (bill, *self._sources[bill])):
                yield "rounds are on another table's bill"
        yield from ("parties have several bills" for own in bills_of.values() if len(own) > 1)
        for bill, parties in self._parties_on.items():
            if len(parties) > 1 + len(self._sources[bill] - {bill}):
                yield "bills have another party's rounds"

    def _bills(self) -> Iterator[str]:
        for bill in self.bills:
            if not bill["closed_at"]:
                yield "bills are still open"
            if bill["subtotal"] != _charged(bill):
                yield "bills do not add up"
            if (self.notes.closed.get(bill["id"]) or bill)["subtotal"] != bill["subtotal"]:
                yield "bills changed after they were closed"

    def _printing(self) -> Iterator[str]:
        if self.paper is not None:
            yield from ["stations' tickets were never printed whole"] * len(self._unprinted)
            begun = set()
            for slip, _, is_copy in _slips(self.paper):
                if slip in begun and not is_copy:
                    yield "tickets were printed again, but not as a copy"
                begun.add(slip)


def _slips(paper: Iterable[str]) -> Iterator[tuple[tuple[str, int], bool, bool]]:
    """Each round's station and serial, whether it is whole, and whether it says that it is a copy.

    One that broke off was not cut, so it stands above the next on the same piece of paper.
    """
    for piece in paper:
        start, found = 0, list(_ABOUT.finditer(piece))
        for about in found:
            heading, start = piece[start : about.start()], about.end()
            if not _NO_ROUND.search(heading):
                yield (about[1].lower(), int(about[2])), about is found[-1], _COPY in heading


def _portions(lines: Iterable[Json]) -> Counter[object]:
    return Counter(
        (n["item"], n["price"], n.get("note"), *sorted(n.get("options", []) + n.get("choices", [])))
        for n in lines
        for _ in range(n["quantity"])
    )


def _charged(bill: Json) -> int:
    return worth(line for line in bill["lines"] if line["state"] not in ("void", "comp"))
