"""Random numbers for making instances. They are SplitMix64's, so they depend on no library's version and no machine."""

import hashlib

import numpy as np
from numpy.typing import NDArray

STEP = np.uint64(0x9E3779B97F4A7C15)


class FixedDraws:
    """A stream that is decided by `key`: strings and numbers."""

    def __init__(self, *key: str | float) -> None:
        self._start = np.uint64(int.from_bytes(hashlib.sha256(" ".join(map(str, key)).encode()).digest()[:8]))
        self._drawn = 0

    def words(self, count: int) -> NDArray[np.uint64]:
        words = np.arange(self._drawn + 1, self._drawn + 1 + count, dtype=np.uint64) * STEP + self._start
        self._drawn += count
        words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return words ^ (words >> np.uint64(31))

    def below(self, bound: int, count: int) -> NDArray[np.int64]:
        return (self.words(count) % np.uint64(bound)).astype(np.int64)

    def uniform(self, count: int) -> NDArray[np.float64]:
        """Numbers in [0, 1)."""
        return (self.words(count) >> np.uint64(11)).astype(np.float64) * 2.0**-53

    def permutation(self, count: int) -> NDArray[np.int64]:
        return np.argsort(self.words(count))  # no two words of a stream are equal, so every sort agrees
