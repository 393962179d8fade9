"""Seeding the random number generators that a user's code shares with every library in its process."""

import random
import sys
from collections.abc import Callable
from functools import cache

import numpy as np


def seed_global_generators(seed: int, n: int) -> None:
    """Python's and NumPy's are both Mersenne Twisters, so they get different keys, or they would draw alike."""
    random.seed(n << 64 | seed)
    np.random.seed((seed % 2**32, seed >> 32, n, 1))
    if "numba" in sys.modules:
        _numba_seeder()(np.random.SeedSequence((seed, n, 2)).generate_state(1)[0])


@cache
def _numba_seeder() -> Callable[[int], None]:
    """In jitted code, `np.random` and `random` are generators of Numba's own, which only jitted code can seed."""

    def seed_both(key: int) -> None:
        np.random.seed(key)
        random.seed(key ^ 1)

    return sys.modules["numba"].njit(seed_both)
