"""Compare samples that share seeds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ..data.groups import blocks
from ..data.samples import Sample, dot, stack
from .estimates import ALPHA, Estimate, Totals, ert_interval, ert_ratio, wilson

LEADER, BEHIND, UNCLEAR, UNSOLVED = "leader", "behind", "no clear difference", "nothing solved"
STANDINGS = ["rank", "runs", "success_rate", "ert", "ert_low", "ert_high", "ratio", "ratio_low", "ratio_high"]
STANDINGS += ["p_value", "verdict"]
DECISIVE_SCORE = 8  # a normal score that no correction overturns, and that need not be refined


def pairs(count: int) -> int:
    """A leader picked from the data could have been any of `count`, so every pair counts as a comparison."""
    return max(count * (count - 1) // 2, 1)


def common_cutoff(samples: Sequence[Sample]) -> float:
    """The effort to which all of the samples were observed."""
    return min(sample.observed for sample in samples)


def _influence(runs: Sample, totals: Totals) -> np.ndarray:
    """For some runs of a sample with these totals, each one's share of the error in log ERT."""
    return runs.effort / totals.effort - runs.solved / totals.solved


def _covariance(first: Sample, second: Sample) -> float:
    """Of two samples' log ERTs, from the seeds that they share."""
    if not all(totals.solved and totals.effort for totals in (first.totals, second.totals)):
        return 0.0
    here, there = first.shared(second)
    ours, theirs, size = first.take(here), second.take(there), max(len(first), len(second), 2)
    products = (
        dot(_influence(ours.take(rows), first.totals), _influence(theirs.take(rows), second.totals))
        for rows in blocks(len(ours))
    )
    return sum(products) * size / (size - 1)


def model_ratios(samples: Sequence[Sample], reference: Sample, tests: int) -> tuple[Estimate, np.ndarray]:
    """Each sample's ERT over the reference's, and the F test's p-value, both corrected for `tests`."""
    covariances = np.array([_covariance(sample, reference) for sample in samples])
    return ert_ratio(stack(samples), reference.totals, covariances, tests)


def _paired(first: Sample, second: Sample) -> tuple[Sample, Sample]:
    """Equally many runs of each: those on shared seeds, and then the rest in order, which are independent anyway."""
    shared, size = first.shared(second), min(len(first), len(second))

    def take(sample: Sample, rows: slice | np.ndarray) -> Sample:
        if isinstance(rows, slice):
            return sample if len(sample) == size else sample.take(rows)
        return sample.take(np.concatenate([rows, np.delete(np.arange(len(sample)), rows)])[:size])

    return take(first, shared[0]), take(second, shared[1])


def _flip_score(differences: np.ndarray) -> float:
    """How unlikely so large a sum is if each difference could as well have had the other sign, as a normal score.

    This is the saddlepoint approximation to the permutation test. Newton's steps approach it from below.
    """
    total, squares = differences.sum(), np.square(differences)
    if total <= 0:
        return 0.0
    tilt = total / squares.sum()
    score = np.sqrt(tilt * total)
    for _ in range(30):
        if score > DECISIVE_SCORE or tilt**2 * squares.max() < 0.05:
            break
        tilted = tilt * differences
        cumulant = np.sum(np.logaddexp(tilted, -tilted) - np.log(2))
        score, slopes = np.sqrt(2 * max(tilt * total - cumulant, 0)), np.tanh(tilted)
        gap, curvature = total - dot(differences, slopes), dot(squares, 1 - slopes**2)
        if curvature <= 0 or gap**2 < 1e-3 * curvature:
            break
        tilt += gap / curvature
    return float(score)


def _permutation_p_value(slower: Sample, faster: Sample) -> float:
    """Two-sided, for exchanging the two runs of each seed."""
    slower, faster = _paired(slower, faster)
    solved = slower.totals.solved + faster.totals.solved
    if not solved:
        return 1.0
    pooled_ert = (slower.totals.effort + faster.totals.effort) / solved
    differences = slower.effort - faster.effort - pooled_ert * np.subtract(slower.solved, faster.solved, dtype=float)
    return 2 * special.ndtr(-_flip_score(differences))


def ratios(samples: Sequence[Sample], leader: Sample, tests: int) -> tuple[Estimate, np.ndarray]:
    """As `model_ratios`, for samples with no lower ERT than the leader's, but a permutation test must agree.

    Where long runs are rare, a sample that happened to draw none looks both fast and precise, and the F test believes
    it. The permutation test does not. Where it finds no difference, the interval is widened to reach 1.
    """
    ratio, p_value = model_ratios(samples, leader, tests)
    for place in np.flatnonzero(p_value < 1).tolist():
        p_value[place] = np.clip(tests * _permutation_p_value(samples[place], leader), p_value[place], 1)
    return ratio._replace(low=np.where(p_value < ALPHA, ratio.low, np.minimum(ratio.low, 1))), p_value


class Duels(NamedTuple):
    """On how many shared seeds each of some samples needed less effort than its rival, and on how many more."""

    wins: Any
    losses: Any
    seeds: Any

    def probability(self, tests: int) -> Estimate:
        """The chance of a win, with ties counting half."""
        return wilson((self.seeds + self.wins - self.losses) / 2, self.seeds, ALPHA / tests)

    def p_value(self, tests: int) -> np.ndarray:
        """The exact two-sided sign test, corrected for `tests`."""
        fewer, more = np.minimum(self.wins, self.losses), np.maximum(self.wins, self.losses)
        return np.where(more > 0, np.minimum(2 * tests * special.betainc(more, fewer + 1, 0.5), 1.0), 1.0)


def duels(samples: Sequence[Sample], rival: Sample) -> Duels:
    """Two unsolved runs tie, whatever they spent."""
    rival_efforts = rival.to_solve() if samples else np.zeros(0)
    counts = []
    for sample in samples:
        here, there = sample.shared(rival)
        ours, theirs = sample.to_solve()[here], rival_efforts[there]
        counts.append((np.count_nonzero(ours < theirs), np.count_nonzero(ours > theirs), len(ours)))
    return Duels(*np.array(counts, dtype=np.int64).reshape(-1, 3).T)


def standings(samples: Sequence[Sample]) -> tuple[int, dict[str, Any]]:
    """The place of the sample with the least ERT, and columns that compare every sample with it."""
    totals = stack(samples)
    ert = ert_interval(totals)
    order = np.lexsort((-totals.runs, ert.value))
    leader = int(order[0])
    others = [sample for place, sample in enumerate(samples) if place != leader]
    ratio, p_value = ratios(others, samples[leader], pairs(len(samples)))
    ratio, p_value = Estimate(*np.insert(ratio, leader, 1.0, axis=1)), np.insert(p_value, leader, np.nan)
    verdict = np.where(p_value < ALPHA, BEHIND, UNCLEAR).astype(object)
    verdict[leader] = LEADER
    if not totals.solved.any():
        verdict[:], p_value[:] = UNSOLVED, np.nan
        ratio = Estimate(*np.full((3, len(samples)), np.nan))
    return leader, {
        "rank": np.argsort(order) + 1,
        "runs": totals.runs.astype(np.int64),
        "success_rate": totals.solved / totals.runs,
        **ert.columns("ert"),
        **ratio.columns("ratio"),
        "p_value": p_value,
        "verdict": verdict,
    }
