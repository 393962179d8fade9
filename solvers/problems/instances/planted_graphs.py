"""Random graphs that are sure to have a colouring, since no edge joins two vertices of one hidden colour."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .fixed_draws import FixedDraws


def allowed_pairs(n: int, colours: int) -> int:
    """How many pairs of vertices differ in hidden colour."""
    size, larger = divmod(n, colours)
    return math.comb(n, 2) - larger * math.comb(size + 1, 2) - (colours - larger) * math.comb(size, 2)


def count_edges(n: int, colours: int, degree: float) -> int:
    return min(int(Fraction(str(degree)) * n / 2), allowed_pairs(n, colours))


def planted_edges(n: int, colours: int, degree: float, instance: int) -> NDArray[np.int64]:
    """A row of two vertices for each edge, the lower first. Every set of allowed pairs is as likely as the next."""
    draws, wanted = FixedDraws("colouring", n, colours, float(degree), instance), count_edges(n, colours, degree)
    hidden = draws.permutation(n) % colours
    if 2 * wanted > allowed_pairs(n, colours):  # so dense that random pairs would mostly be repeats
        pairs = np.flatnonzero(np.triu(hidden[:, None] != hidden))
        pairs = pairs[draws.permutation(len(pairs))]
    else:
        pairs = np.zeros(0, np.int64)
        while len(pairs) < wanted:
            one, other = draws.below(n, wanted), draws.below(n, wanted)
            drawn = (np.minimum(one, other) * n + np.maximum(one, other))[hidden[one] != hidden[other]]
            pairs = np.concatenate([pairs, drawn])
            pairs = pairs[np.sort(np.unique(pairs, return_index=True)[1])]
    return np.column_stack(np.divmod(np.sort(pairs[:wanted]), n))
