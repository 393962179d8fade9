"""Reading a candidate that a user's code handed over, and saying what is wrong with one that cannot be read."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np


def as_list(candidate: Any) -> list[Any]:
    if isinstance(candidate, list):
        return candidate
    ordered = candidate.tolist() if hasattr(candidate, "tolist") else candidate
    if not isinstance(ordered, Sequence):
        raise TypeError(f"a candidate is a list, tuple or array of integers, not of type {type(candidate).__name__}")
    return list(ordered)


def whole_values(candidate: list[Any], n: int, k: int) -> list[int]:
    """The candidate with whole-valued floats as integers. Raises unless it is n whole numbers from 0 to k - 1."""
    if len(candidate) != n:
        raise ValueError(f"the candidate has length {len(candidate)}, but n is {n}")
    for position, value in enumerate(candidate):
        place = f"candidate[{position}]"
        if not isinstance(value, float | int | Real | np.bool_):
            raise TypeError(f"{place} is {value!r:.40}, of type {type(value).__name__}: a candidate holds integers")
        if value < 0 or not value < k:
            raise ValueError(f"{place} is {value}, out of range: values run from 0 to {k - 1}")
        if value % 1:
            raise ValueError(f"{place} is {value}, which is not a whole number")
    return [int(value) for value in candidate]
