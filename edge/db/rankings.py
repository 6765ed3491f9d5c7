"""A sequence's ranking as it is stored. It is most of a large menu's history.

A dish stays in its category, so its distance from its place is a small number, which packs well.
"""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_WORD = np.dtype("<u2")
_MIDDLE = 128  # so that most distances, in either direction, have the same high byte
_RAW_DEFLATE, _MEMORY_LEVEL = -9, 5  # small, since setting up would cost more than packing


def packed(ranking: NDArray[np.uint16]) -> bytes:
    """All the low bytes and then all the high ones, deflated."""
    distances = (ranking - _origins(len(ranking))).astype(_WORD).tobytes()
    packer = zlib.compressobj(wbits=_RAW_DEFLATE, memLevel=_MEMORY_LEVEL, strategy=zlib.Z_RLE)
    return packer.compress(distances[::2] + distances[1::2]) + packer.flush()


def unpacked(stored: bytes) -> NDArray[np.uint16]:
    """Empty for a sequence that has been thinned."""
    planes = np.frombuffer(stored and zlib.decompress(stored, _RAW_DEFLATE), np.uint8)
    distances = np.frombuffer(planes.reshape(2, -1).tobytes("F"), _WORD)
    return distances + _origins(len(distances))


@lru_cache(maxsize=8)
def _origins(dishes: int) -> NDArray[np.uint16]:
    return np.arange(-_MIDDLE, dishes - _MIDDLE).astype(np.uint16)
