"""Each call at saturation, beside the bare route getting the very same requests."""

import random
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.report import print_table
from benchmarks.serving import rig, stock, wrk
from firmware_sim.link import Link
from firmware_sim.stress.wire import Target, Wire

ROUNDS, SECONDS, DEVICES, SESSIONS = 3, 3, 160, 10_000
_MOST_REQUESTS = 30_000


class Requests:
    def __init__(self, url: str, manager: Link) -> None:
        self._dice, self._ids = random.Random(0), count()
        self.tablets, self.boards = (
            [Wire(Target(url), token) for token in _tokens(manager, role)]
            for role in ("tablet", "board")
        )

    def kinds(self) -> dict[str, Callable[[], list[bytes]]]:
        return {
            "Repeated poll, 304": lambda: self.polls(with_etag=True),
            "Repeated poll, with its body": lambda: self.polls(with_etag=False),
            "Suggestion for a new basket": self.suggestions,
            "First poll": self.first_polls,
            "Session upload": self.uploads,
        }

    def polls(self, with_etag: bool) -> list[bytes]:
        def poll(wire: Wire) -> bytes:
            link = Link(wire.target.url, wire.token)
            link.get(path := "/v1/sequence?session=seated")
            link.close()
            return wire.request("GET", path, etag=link.etag_of(path) if with_etag else None)

        return list(map(poll, self.tablets))

    def suggestions(self) -> list[bytes]:
        def car(id: str) -> dict[str, object]:
            return {"order": id, "basket": stock.picks(self._dice, 6)[1:]}

        return self._new(
            self.boards, lambda wire, id: wire.request("POST", "/v1/suggestions", car(id))
        )

    def first_polls(self) -> list[bytes]:
        return self._new(
            self.tablets, lambda wire, id: wire.request("GET", f"/v1/sequence?session={id}")
        )

    def uploads(self) -> list[bytes]:
        def batch(id: str) -> dict[str, object]:
            lines = [{"item": item, "quantity": 1} for item in stock.picks(self._dice, 14)]
            return {
                "sessions": [{"id": id, "sequence_id": None, "duration_s": 1800, "lines": lines}]
            }

        return self._new(
            self.tablets, lambda wire, id: wire.request("POST", "/v1/sessions", batch(id))
        )

    def _new(self, wires: list[Wire], make: Callable[[Wire, str], bytes]) -> list[bytes]:
        return [make(wires[n % DEVICES], str(next(self._ids))) for n in range(_MOST_REQUESTS)]


def _tokens(manager: Link, role: str) -> list[str]:
    names = [f"{role} {n}" for n in range(DEVICES)]
    return manager.send("POST", "/v1/devices", {"role": role, "names": names})["tokens"]


def run(scratch: Path) -> None:
    token = stock.manager_of(folder := stock.copy_of(stock.Size(SESSIONS), scratch, "data"))
    with rig.maitre(folder) as ours, rig.bare() as bare, ours.link(token) as link:
        requests, rows = Requests(ours.url, link), []
        for name, make in requests.kinds().items():
            rounds = []
            for _ in range(ROUNDS):  # in turns, so that the machine's drift falls on both alike
                ours.until_idle()
                sent = make()
                theirs, found = (wrk.load(server.url, SECONDS, sent) for server in (bare, ours))
                if found.failed or DEVICES < len(sent) < found.requests:
                    raise RuntimeError(f"{name}: calls failed, or were not all new: {found}")
                rounds.append(
                    (found.per_second, theirs.per_second, found.per_second / theirs.per_second)
                )
            rates = list(map(median, zip(*rounds, strict=True)))
            rows.append((name, f"{rates[0]:,.0f}", f"{rates[1]:,.0f}", f"{rates[2]:.2f}x"))
        source = link.send("POST", "/v1/suggestions", {"order": "last", "basket": []})["source"]
        if source != "model":
            raise RuntimeError(f"suggestions came from {source}")
    print_table(("Call", "A second", "The bare route", "Ratio"), rows)
