"""The sets in which candidates lie. A candidate is always n integers."""

import operator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

BITS, INTEGERS, PERMUTATIONS = "bits", "integers", "permutations"
MOST_VALUES = 2**31 - 1
"""Candidates are stored as 32-bit integers."""


@dataclass(frozen=True)
class Space:
    n: int
    k: int
    """Each position holds one of 0..k-1."""
    kind: ClassVar[str]
    neighbourhoods: ClassVar[tuple[str, ...]] = ("move",)

    def __post_init__(self) -> None:
        for name in ("n", "k"):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or not 1 <= value <= MOST_VALUES:
                raise ValueError(f"a space's {name} is a whole number from 1 to {MOST_VALUES:,}, not {value!r}")
            object.__setattr__(self, name, operator.index(value))

    def random(self, rng: np.random.Generator) -> NDArray[np.int64]:
        """A candidate, each as likely as the next."""
        return rng.integers(self.k, size=self.n)

    def holds(self, candidates: ArrayLike) -> NDArray[np.bool_]:
        """For each row of `candidates`, whether it lies in this space."""
        rows = np.atleast_2d(candidates)
        if rows.shape[1:] != (self.n,) or rows.dtype.kind not in "biu":
            return np.zeros(len(rows), bool)
        return self._holds(rows)

    def _holds(self, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
        inside = np.ones(len(rows), bool)
        inside[np.flatnonzero((rows < 0) | (rows >= self.k)) // self.n] = False
        return inside


class Integers(Space):
    """n positions, each holding one of 0..k-1."""

    kind = INTEGERS


class Bits(Space):
    """n positions, each holding 0 or 1."""

    kind = BITS

    def __init__(self, n: int) -> None:
        super().__init__(n, 2)

    def __repr__(self) -> str:
        return f"Bits(n={self.n})"


class Permutation(Space):
    """Each of 0..n-1 once."""

    kind = PERMUTATIONS
    neighbourhoods = ("swap", "reverse")

    def __init__(self, n: int) -> None:
        super().__init__(n, n)

    def __repr__(self) -> str:
        return f"Permutation(n={self.n})"

    def random(self, rng: np.random.Generator) -> NDArray[np.int64]:
        return rng.permutation(self.n)

    def _holds(self, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
        return (np.sort(rows) == np.arange(self.n)).all(axis=1)
