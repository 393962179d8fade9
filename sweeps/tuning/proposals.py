"""Where to look next: points of the unit cube, spread evenly at first and later drawn near the best so far."""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from ..planning.space import Axis, SettingSpace, sobol_points

Coordinates = list[float]

MOST_OPENING_POINTS = 2048
"""How many points are looked through for the opening settings, since some are invalid or equal to others."""
REDRAWN_AXES = 0.7
"""How many of a new point's coordinates, on average, are drawn afresh, so that no value is ever ruled out."""
MOST_REDRAWN = 0.2
FIRST_STEP, LAST_STEP = 0.2, 0.07
"""The least standard deviation of a step along an axis, as the search begins and as it ends."""
PROBES_PER_AXIS = 5
MOST_CHOICES_PROBED = 12
LAST_POSITION = math.nextafter(1, 0)


def is_ordered(axis: Axis) -> bool:
    return axis.parameter.kind in (int, float)


class Proposals:
    def __init__(self, space: SettingSpace, seed: int) -> None:
        self.axes, self.seed = list(space.axes.values()), seed
        self.rng = random.Random(seed)

    def opening(self) -> Sequence[Coordinates]:
        return sobol_points(MOST_OPENING_POINTS, len(self.axes), self.seed)

    def near(self, parents: Sequence[Coordinates], progress: float) -> Iterator[Coordinates]:
        """Endless points near the parents, which come best first. `progress` runs from 0 to 1.

        Steps are long on an axis where the parents disagree, and short where they agree.
        """
        least = FIRST_STEP * (LAST_STEP / FIRST_STEP) ** progress
        steps = np.maximum(np.std(parents, axis=0), least).tolist()
        weights = [1 / rank for rank in range(1, len(parents) + 1)]
        while True:
            parent, other = self.rng.choices(parents, weights, k=2)
            yield [self._varied(*each) for each in zip(self.axes, parent, other, steps, strict=True)]

    def _varied(self, axis: Axis, position: float, other_parents: float, step: float) -> float:
        if self.rng.random() < min(REDRAWN_AXES / len(self.axes), MOST_REDRAWN):
            return self.rng.random()
        if is_ordered(axis):
            return min(max(self.rng.gauss(position, step), 0.0), LAST_POSITION)
        return self.rng.choices((position, other_parents), (3, 1))[0]

    def probes(self, centre: Coordinates) -> Iterator[Coordinates]:
        """Points that differ from `centre` on one axis, and cover it. They show what each parameter does by itself."""
        for k, axis in enumerate(self.axes):
            count = PROBES_PER_AXIS if axis.intervals else min(len(axis.pieces), MOST_CHOICES_PROBED)
            for step in range(count):
                yield [*centre[:k], (step + 0.5) / count, *centre[k + 1 :]]
