"""The symmetric travelling salesman's problem: a candidate is the order in which the cities are visited."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import Geometry, Permutation, ProblemParams, Space
from ..native import Cells, Kernel, kernel
from ..native.primitives import select
from ..operators.walk import LocalMoves, Walk
from ..parameters import Parameter
from ..runtime.run import Run
from .built_in import INSTANCE, TARGET, BuiltInProblem, Checker, CostKernel
from .instances.cities import Cities
from .instances.fixed_draws import FixedDraws
from .instances.instance_file import InstanceFile
from .instances.tsplib import read_tsplib

FILE = Parameter("file", str, None, "a symmetric TSPLIB file, which sets n", optional=True, is_file=True)
SIDE = 1000
"""The side of the square in which random cities lie."""
MOST_TABLED = 1000
"""Past this many cities, computing a distance in the plane is quicker than fetching it from a table."""
MOST_GEO = 5000
"""GEO distances always come from a table."""
PLANAR = {"EUC_2D": (1.0, False), "CEIL_2D": (1.0, True), "ATT": (10.0, True)}
"""For each kind of distance in the plane: what its square is divided by, and whether it is rounded up."""


class Distances(NamedTuple):
    between: Kernel
    """`between(source, one, other)`: the distance between two cities."""
    source: Any


class DistanceTable(NamedTuple):
    n: int
    rows: Cells


class Plane(NamedTuple):
    points: Cells
    """Each city's x and y."""
    divisor: float
    rounded_up: bool


@kernel
def _look_up(table: DistanceTable, one: int, other: int) -> int:
    return table.rows[one * table.n + other]


@kernel
def _measure(plane: Plane, one: int, other: int) -> int:
    points = plane.points
    across, up = points[2 * one] - points[2 * other], points[2 * one + 1] - points[2 * other + 1]
    exact = math.sqrt((across * across + up * up) / plane.divisor)
    return int(exact) + (int(exact) < exact) if plane.rounded_up else int(exact + 0.5)


@kernel
def _between(distances: Distances, one: int, other: int) -> int:
    return distances.between(distances.source, one, other)


@kernel
def length(run: Run, distances: Distances, tour: Cells) -> int:
    total = _between(distances, tour[run.n - 1], tour[0])
    for position in range(run.n - 1):
        total += _between(distances, tour[position], tour[position + 1])
    return total


@kernel
def _change_beyond(run: Run, walk: Walk, position: int, step: int, partner: int) -> int:
    """What the leg from `position` to the next (`step` 1) or the last (-1) gains if `partner`'s city comes there."""
    neighbour = select(position + step < 0, run.n - 1, select(position + step == run.n, 0, position + step))
    if neighbour == partner:
        return 0
    city = walk.genes[neighbour]
    return _between(walk.data, city, walk.genes[partner]) - _between(walk.data, city, walk.genes[position])


@kernel
def after_reversal(run: Run, walk: Walk, cost: int, one: int, other: int) -> int:
    return after_ordered_reversal(run, walk, cost, min(one, other), max(one, other))


@kernel
def after_ordered_reversal(run: Run, walk: Walk, cost: int, low: int, high: int) -> int:
    tour, distances = walk.genes, walk.data
    first, last = tour[low], tour[high]
    before, after = tour[select(low == 0, run.n, low) - 1], tour[select(high == run.n - 1, 0, high + 1)]
    added = _between(distances, before, last) + _between(distances, first, after)
    removed = _between(distances, before, first) + _between(distances, last, after)
    return cost + select(before == last, 0, added - removed)  # reversing the whole tour changes no leg


@kernel
def after_swap(run: Run, walk: Walk, cost: int, one: int, other: int) -> int:
    for step in (-1, 1):
        cost += _change_beyond(run, walk, one, step, other) + _change_beyond(run, walk, other, step, one)
    return cost


@lru_cache(maxsize=4)
def _read(file: InstanceFile) -> Cities:
    return read_tsplib(file)


@lru_cache(maxsize=4)
def _scatter(n: int, instance: int) -> Cities:
    return Cities("", n, "EUC_2D", SIDE * FixedDraws("tsp", n, instance).uniform(2 * n).reshape(n, 2))


def _cities(n: int, params: ProblemParams) -> Cities:
    return _read(params["file"]) if params["file"] else _scatter(n, params["instance"])


@lru_cache(maxsize=4)
def _table(cities: Cities) -> NDArray[np.integer]:
    everyone = np.arange(cities.n)
    table = np.array([cities.distances(np.array(city), everyone) for city in everyone])
    # The narrower the table, the more of it stays in the processor's caches.
    longest = np.abs(table).max()
    return table.astype(np.int16 if longest < 2**15 else np.int32 if longest < 2**31 else np.int64)


class TravellingSalesman(BuiltInProblem):
    name = "tsp"
    source = "Find the shortest closed tour of some cities, random or from a TSPLIB file"
    cost_name = "tour length"
    picture = "tour"
    parameters = (FILE, INSTANCE, replace(TARGET, default=None))
    largest = 1_000_000
    neighbourhood = "reverse"
    local_moves = (
        LocalMoves("reverse", after_reversal, cost_after_ordered=after_ordered_reversal),
        LocalMoves("swap", after_swap),
    )

    def size(self, params: ProblemParams) -> int | None:
        return _read(params["file"]).n if params["file"] else None

    def space(self, n: int, params: ProblemParams) -> Space:
        return Permutation(n)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if params["file"] and n > MOST_GEO and _read(params["file"]).kind == "GEO":
            return f"tsp takes at most {MOST_GEO:,} cities at GEO distances, not {n:,}"
        return super().objection(n, params)

    def geometry(self, n: int, params: ProblemParams) -> Geometry:
        return Geometry(coordinates=_cities(n, params).places())

    def checker(self, n: int, params: ProblemParams) -> Checker:
        cities, following = _cities(n, params), np.roll(np.arange(n), -1)
        return lambda tours: cities.distances(tours, tours[..., following]).sum(axis=-1)

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        cities = _cities(n, params)
        if n <= MOST_TABLED or cities.kind not in PLANAR:
            return length, Distances(_look_up, DistanceTable(n, _table(cities)))
        points = np.ascontiguousarray(cities.coordinates, np.float64)
        return length, Distances(_measure, Plane(points, *PLANAR[cities.kind]))


problem = TravellingSalesman()
