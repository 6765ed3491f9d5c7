"""How long each call took, and which failed."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

HEADINGS = ("Call", "Answered", "p50 ms", "p90 ms", "p99 ms", "Slowest", "Errors")


class Log:
    def __init__(self) -> None:
        self.errors: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by call, then cause
        self.error_times: list[float] = []
        self.faults: Counter[str] = Counter()  # that were injected, and what came of them
        self.lateness = array("f")  # our own, in waking up
        self._samples: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))

    @property
    def calls(self) -> list[str]:
        return sorted({*self._samples, *self.errors})

    @property
    def error_count(self) -> int:
        return len(self.error_times)

    def answered(self, call: str, due_s: float, took_s: float) -> None:
        self._samples[call].extend((due_s, 1000 * took_s))

    def failed(self, call: str, due_s: float, cause: str) -> None:
        self.errors[call][cause] += 1
        self.error_times.append(due_s)

    def samples(self, call: str) -> NDArray[np.float32]:
        """A row for each answer: when it was due, in seconds, and its milliseconds."""
        return np.array(self._samples.get(call, ()), np.float32).reshape(-1, 2)

    def rows(self) -> Iterator[tuple[str, ...]]:
        for call in self.calls:
            took = self.samples(call)[:, 1]
            figures = np.percentile(took, [50, 90, 99, 100]) if len(took) else [np.nan] * 4
            causes = self.errors.get(call, Counter())
            errors = ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
            yield call, f"{len(took):,}", *(f"{ms:.1f}" for ms in figures), errors or "0"
