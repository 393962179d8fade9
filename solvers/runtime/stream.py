"""A run's own stream of random words: Wang Yi's wyrand generator, whose whole state is one word."""

from typing import Any

import numpy as np

from ..native import kernel
from ..native.primitives import wide_product
from .run import Run

STEP = 0xA0761D6478BD642F
SCRAMBLE = 0xE7037ED1A0B428DB


@kernel
def seed_stream(run: Run) -> None:
    """Start the stream of this seed and n. At one n, no two seeds start at the same place."""
    run.random = _mix(_mix(np.uint64(run.n) * np.uint64(STEP)) + np.uint64(run.seed))


@kernel
def _mix(word: Any) -> Any:
    """SplitMix64's one-to-one finaliser."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def next_word(run: Run) -> Any:
    run.random += np.uint64(STEP)
    high, low = wide_product(run.random, run.random ^ np.uint64(SCRAMBLE))
    return high ^ low
