"""Sets of seeds, held as intervals so that a billion of them take a few bytes."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...solvers.parameters import Parameter
from ..errors import BadInput
from . import grammar, limits, mistakes

FIRST_SEEDS = 100
"""How many seeds `auto` begins with."""
SEED = Parameter("seeds", int, FIRST_SEEDS, low=0)


class Seeds:
    """`edges` is start, stop, start, stop, ... in rising order, each stop excluded."""

    def __init__(self, edges: ArrayLike = ()) -> None:
        self.edges: NDArray[np.int64] = np.asarray(edges, np.int64).ravel()

    @classmethod
    def between(cls, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> Self:
        """The union of intervals, which may overlap and come in any order."""
        order = np.argsort(starts, kind="stable")
        starts, reach = starts[order], np.maximum.accumulate(stops[order])
        gaps = np.flatnonzero(starts[1:] > reach[:-1])
        return cls(np.concatenate([starts[:1], np.column_stack([reach[gaps], starts[gaps + 1]]).ravel(), reach[-1:]]))

    @classmethod
    def of(cls, seeds: ArrayLike) -> Self:
        starts = np.asarray(seeds, np.int64)
        return cls.between(starts, starts + 1)

    @classmethod
    def spanning(cls, intervals: list[tuple[int, int]]) -> Self:
        """Each interval is a first seed, and one past the last."""
        return cls.between(*np.array(intervals, np.int64).T) if len(intervals) > 1 else cls(intervals)

    @classmethod
    def by_group(cls, groups: NDArray[np.integer], starts: NDArray[np.int64], stops: NDArray[np.int64]) -> list[Self]:
        """For each group from 0, the union of its intervals. They are sorted by group, start and stop alike."""
        joins = (groups[1:] == groups[:-1]) & (starts[1:] <= stops[:-1])
        firsts, lasts = np.append(True, ~joins), np.append(~joins, True)
        edges, ends = np.column_stack([starts[firsts], stops[lasts]]), np.bincount(groups[firsts]).cumsum()
        return [cls(edges[first:end]) for first, end in pairwise([0, *ends.tolist()])]

    def __len__(self) -> int:
        return int((self.edges[1::2] - self.edges[::2]).sum())

    def __bool__(self) -> bool:
        return len(self.edges) > 0

    def __or__(self, other: Seeds) -> Seeds:
        return self._combine(other, np.logical_or) if self and other else self or other

    def __and__(self, other: Seeds) -> Seeds:
        return self._combine(other, np.logical_and)

    def __sub__(self, other: Seeds) -> Seeds:
        if self.edges.tobytes() == other.edges.tobytes():  # as is usual, when all that was asked for is stored
            return Seeds()
        return self._combine(other, lambda ours, theirs: ours & ~theirs) if other else self

    def _combine(self, other: Seeds, keep: Callable[..., NDArray[np.bool_]]) -> Seeds:
        points = np.sort(np.concatenate([self.edges, other.edges]), kind="stable")
        inside = np.concatenate([[False], keep(self.holds(points), other.holds(points))])
        return Seeds(points[inside[1:] != inside[:-1]])

    def holds(self, seeds: NDArray[np.int64]) -> NDArray[np.bool_]:
        return (self.edges.searchsorted(seeds, side="right") & 1).astype(bool)

    @property
    def least(self) -> int:
        return int(self.edges[0])

    def first(self, count: int, start: int = 0) -> NDArray[np.int64]:
        """Up to `count` seeds in order, none of them below `start`."""
        skipped = int(self.edges.searchsorted(start, side="right")) // 2 * 2
        edges = self.edges[skipped : skipped + 2 * count]
        starts, stops = np.maximum(edges[::2], start), edges[1::2]
        if len(starts) == 1:
            return np.arange(starts[0], min(stops[0], starts[0] + count))
        ends = np.minimum(np.cumsum(stops - starts), count)
        sizes = np.diff(ends, prepend=0)
        return np.repeat(starts - (ends - sizes), sizes) + np.arange(sizes.sum())

    def to_json(self) -> list[list[int]]:
        return self.edges.reshape(-1, 2).tolist()


def is_auto(given: grammar.Given) -> bool:
    return isinstance(given.raw, str) and grammar.spelling(given.raw) == "auto"


def parse_counts(given: grammar.Given) -> list[int] | None:
    """`400/100/6400` gives each configuration of a block its own count of seeds. None if they are not given so."""
    raw, place = given
    if not isinstance(raw, str) or "/" not in raw:
        return None
    counts = [count.strip() for count in raw.split("/")]
    if not all(re.fullmatch("[1-9][0-9]{0,9}", count) for count in counts):
        raise BadInput(f"{place}: {raw!r:.60} is not a count of seeds for each configuration, such as 400/100/6400")
    return list(map(int, counts))


def parse_seeds(given: grammar.Given) -> Seeds:
    """A lone number is a count of seeds from 0; a range or a list names them."""
    raw, place = given
    if is_auto(given):
        return Seeds([0, FIRST_SEEDS])
    if isinstance(raw, str) and raw.strip().isalpha():
        raise BadInput(f"{place}: {raw!r} is not a number; allowed: auto, a count such as 100, or a range")
    if isinstance(raw, range) and raw:
        given = grammar.Given(mistakes.range_as_text(raw), place)
    items = grammar.items(given, SEED)
    intervals, listed = [], 0
    for item in items:
        span = grammar.parse_span(item, SEED, place)
        first = int(span.first)
        grammar.resolve(first, 1, SEED, place)
        if len(items) == 1 and ".." not in item and not grammar.is_listing(given.raw):
            if first == 0:
                raise BadInput(f"{place}: 0 seeds make no runs; give a count from 1, or 0..0 for seed 0 alone")
            intervals.append((0, first))
        elif span.step == 1:
            intervals.append((first, first + span.size))
        else:
            listed += span.size
            limits.refuse_past(limits.CONFIGURATIONS, listed, "seeds that are not consecutive", place)
            intervals += [(int(number), int(number) + 1) for number in span.numbers()]
    seeds = Seeds.spanning(intervals)
    limits.refuse_past(limits.RUNS, len(seeds), "seeds", place)
    return seeds
