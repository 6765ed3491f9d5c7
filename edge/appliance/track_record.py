"""How one model has done with the requests that were meant for it."""

from collections import deque

_FAULTS, _WITHIN = 5, 100
_REMEMBERED = 1_000


class TrackRecord:
    """The event loop writes, and any thread may read."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self.failure: str | None = None
        self._asked = 0
        self._fell_back: deque[bool] = deque(maxlen=_REMEMBERED)
        self._faults: deque[int] = deque(maxlen=_FAULTS)

    @property
    def fallback_rate(self) -> float | None:
        latest = self._fell_back.copy()
        return sum(latest) / len(latest) if latest else None

    def note_answer(self, fell_back: bool) -> None:
        self._asked += 1
        self._fell_back.append(fell_back)

    def note_fault(self, error: Exception) -> None:
        if self._asked not in self._faults:
            self._faults.append(self._asked)
        if len(self._faults) == _FAULTS and self._asked - self._faults[0] < _WITHIN:
            self.failure = (
                f"it failed on {_FAULTS} of the last {_WITHIN} requests or fewer: {error}"
            )
