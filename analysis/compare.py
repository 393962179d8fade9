"""Compare samples that share seeds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .estimates import ALPHA, Estimate, ert_interval, ert_ratio, wilson
from .samples import Sample, dot, stack

LEADER, BEHIND, UNCLEAR, UNSOLVED = "leader", "behind", "no clear difference", "nothing solved"


def pairs(count: int) -> int:
    """A leader picked from the data could have been any of `count`, so every pair counts as a comparison."""
    return max(count * (count - 1) // 2, 1)


def common_cutoff(samples: Sequence[Sample]) -> float:
    """The effort to which all of the samples were observed."""
    return min(sample.observed for sample in samples)


def _influence(sample: Sample) -> np.ndarray:
    """Each run's share of the error in log ERT."""
    totals = sample.totals
    if not (totals.solved and totals.effort):
        return np.zeros(len(sample))
    return sample.effort / totals.effort - sample.solved / totals.solved


def ratios(samples: Sequence[Sample], reference: Sample, tests: int) -> tuple[Estimate, np.ndarray]:
    """Each sample's ERT over the reference's, and the p-value of their being equal, both corrected for `tests`."""
    influence, covariances = _influence(reference), []
    for sample in samples:
        here, there = sample.shared(reference)
        size = max(len(sample), len(reference), 2)
        covariances.append(dot(_influence(sample)[here], influence[there]) * size / (size - 1))
    return ert_ratio(stack(samples), reference.totals, np.array(covariances), tests)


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
    rival_efforts, counts = rival.to_solve(), []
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
    ratio, p_value = ratios(samples, samples[leader], pairs(len(samples)))
    verdict = np.where(p_value < ALPHA, BEHIND, UNCLEAR).astype(object)
    verdict[leader], p_value[leader] = LEADER, np.nan
    for column in ratio:
        column[leader] = 1.0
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


STANDINGS = ["rank", "runs", "success_rate", "ert", "ert_low", "ert_high", "ratio", "ratio_low", "ratio_high"]
STANDINGS += ["p_value", "verdict"]
