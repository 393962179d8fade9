"""How good each setting looks from its runs so far, on a scale where every instance has the same weight."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FEWEST_FOR_NOISE = 4
"""The runs that it takes to estimate their spread."""
LEAST_NOISE = 0.05
UNSOLVED_SPREAD = 2.0
"""In log ERT, how far the unsolved setting that stayed furthest away lies behind the one that came closest."""


class TrialRuns(NamedTuple):
    """The runs of one setting on one instance in one round."""

    evaluations: NDArray[np.int64]
    solved: NDArray[np.bool_]
    best_cost: Floats


@dataclass(slots=True)
class Tally:
    """Sums over one setting's runs on one instance."""

    runs: int = 0
    ended: int = 0
    """The runs that were not cut short of their own budget."""
    solved: int = 0
    effort: float = 0.0
    effort_squares: float = 0.0
    solved_effort: float = 0.0
    cost: float = 0.0
    cost_squares: float = 0.0
    closest: float = np.inf
    """The lowest mean best cost of any round."""

    def add(self, runs: TrialRuns, cut: int | None) -> None:
        effort = np.maximum(runs.evaluations, 1.0)
        cost = float(runs.best_cost.sum())
        self.runs += len(effort)
        self.ended += int(np.count_nonzero(runs.solved | (effort < (cut or np.inf))))
        self.solved += int(np.count_nonzero(runs.solved))
        self.effort += float(effort.sum())
        self.effort_squares += float(effort @ effort)
        self.solved_effort += float(effort @ runs.solved)
        self.cost += cost
        self.cost_squares += float(runs.best_cost @ runs.best_cost)
        self.closest = min(self.closest, cost / len(effort))

    @property
    def run_length(self) -> float:
        """The evaluations that a run may be expected to take if it is not cut."""
        return self.effort / max(self.ended, 1)

    @property
    def ert_noise(self) -> float:
        """The relative standard error that its ERT would have after one success."""
        if self.solved < FEWEST_FOR_NOISE:
            return 1.0
        ert = self.effort / self.solved
        residuals = self.effort_squares - 2 * ert * self.solved_effort + ert**2 * self.solved
        return max(np.sqrt(max(residuals, 0) / (self.solved - 1)) / ert, LEAST_NOISE)

    @property
    def cost_noise(self) -> float:
        """The standard deviation of its runs' best costs."""
        return np.sqrt(max(self.cost_squares - self.cost**2 / self.runs, 0) / (self.runs - 1))


class SettingScores(NamedTuple):
    """Each setting's score, of which less is better, and its standard error."""

    value: Floats
    error: Floats

    def order(self, errors: float = 0.0) -> list[int]:
        """The best first, once each score is moved by this many standard errors."""
        return np.argsort(self.value + errors * self.error, kind="stable").tolist()


def overall_scores(tallies: list[list[Tally]], has_target: list[bool]) -> SettingScores:
    """The mean over instances. `tallies` has a list for each setting, with a tally for each instance."""
    on_each = [
        by_ert(column) if targeted else by_cost(column)
        for column, targeted in zip(zip(*tallies, strict=True), has_target, strict=True)
    ]
    values, errors = np.array(on_each).transpose(1, 0, 2)
    return SettingScores(values.mean(axis=0), np.sqrt((errors**2).sum(axis=0)) / len(on_each))


def by_ert(tallies: tuple[Tally, ...]) -> SettingScores:
    """The logarithm of ERT. Settings that have solved nothing come after the others, by how close they came."""
    effort, solved, closest = np.array([(one.effort, one.solved, one.closest) for one in tallies]).T
    unsolved = solved == 0
    value = np.log(effort / np.maximum(solved, 1))
    error = max(tallies, key=lambda one: one.solved).ert_noise / np.sqrt(np.maximum(solved, 1))
    if unsolved.any():
        closer = np.sort(closest[unsolved]).searchsorted(closest[unsolved])
        behind = value.max() if unsolved.all() else value[~unsolved].max()
        value[unsolved] = behind + np.log(2) + UNSOLVED_SPREAD * closer / len(closer)
    return SettingScores(value, error)


def by_cost(tallies: tuple[Tally, ...]) -> SettingScores:
    """Mean best cost, in units of the gap between the best setting and a poor one."""
    runs, cost = np.array([(one.runs, one.cost) for one in tallies]).T
    mean = cost / runs
    ordered = np.sort(mean)
    gap = ordered[len(ordered) * 3 // 4] - ordered[0] or ordered[-1] - ordered[0] or 1.0
    most_run = max(tallies, key=lambda one: one.runs)
    noise = most_run.cost_noise / gap if most_run.runs >= FEWEST_FOR_NOISE else LEAST_NOISE
    return SettingScores((mean - ordered[0]) / gap, noise / np.sqrt(runs))
