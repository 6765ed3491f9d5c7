"""How well the likeliest items suit a basket: the logarithm of their chance over their usual one.

They are logged as they were served. Worked out later, they would come from a model and a memory
that have seen how that very order ended.
"""

from typing import NamedTuple

import numpy as np

from edge.suggesting.model.uplift.layout import Layout, Numbers, Values

LISTED = 16
_FLOOR = 0.2  # of the usual chance, since the memory gives none to what it has not seen
_CHECKSUM, _VALUE = np.dtype("<u4"), np.dtype("<f2")


class Affinities(NamedTuple):
    items: Numbers
    values: Values

    @classmethod
    def of(cls, chances: Values, popularity: Values) -> "Affinities":
        first = max(len(chances) - LISTED, 0)
        items = chances.argpartition(first)[first:] if first else np.arange(len(chances))
        return cls(items, np.log(chances.take(items) / popularity.take(items) + _FLOOR))

    def packed(self, layout: Layout) -> bytes:
        """Items go by a checksum of their ids, which is short and outlasts the menu's version."""
        return layout.checksums.take(self.items).tobytes() + self.values.astype(_VALUE).tobytes()


def unpacked(packed: bytes, layout: Layout) -> dict[int, float]:
    count, numbers = len(packed) // (_CHECKSUM.itemsize + _VALUE.itemsize), layout.by_checksum
    checksums = np.frombuffer(packed, _CHECKSUM, count).tolist()
    values = np.frombuffer(packed, _VALUE, count, count * _CHECKSUM.itemsize).tolist()
    return {numbers[c]: value for c, value in zip(checksums, values, strict=True) if c in numbers}
