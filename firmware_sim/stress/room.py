"""What the devices of one run share."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from firmware_sim.stress.log import Log


@dataclass
class Room:
    name: str  # sets its records' ids apart from another run's
    items: Sequence[str]
    poll_s: float
    visit_s: float
    faults: Collection[str]
    ends_s: float
    reconnect_s: float = float("inf")
    log: Log = field(default_factory=Log)
    began: float = field(default_factory=time.perf_counter)

    @property
    def now_s(self) -> float:
        return time.perf_counter() - self.began
