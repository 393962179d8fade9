"""Estimates against SciPy's, and intervals against known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from queensweep.analysis.data.samples import Samples
from queensweep.analysis.statistics.estimates import ert_interval, quantile_ranks, wilson

TRIALS = 3000
SLACK = 3 * np.sqrt(0.05 * 0.95 / TRIALS)  # three standard errors of a measured coverage


def capped(needed, cap=np.inf):
    """Each row of `needed` as one configuration's sample."""
    trials, runs = needed.shape
    observed = np.where((needed > cap).any(axis=1), cap, np.inf)
    seeds, bounds = np.tile(np.arange(runs), trials), np.arange(trials + 1) * runs
    return Samples(seeds, np.minimum(needed, cap).ravel() * 1.0, (needed <= cap).ravel(), observed, bounds)


def coverage(estimate, truth):
    return np.mean((estimate.low <= truth) & (truth <= estimate.high))


@given(st.integers(1, 10**7), st.floats(0, 1))
def test_wilson_is_scipys(trials, share):
    successes = round(share * trials)
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(successes, trials)[1:] == pytest.approx(expected, abs=1e-12)


@given(st.integers(1, 400) | st.integers(1, 10**7), st.sampled_from([0.025, 0.25, 0.5, 0.75, 0.9]))
def test_quantile_ranks_are_the_binomial_ones(runs, share):
    _, low, high = quantile_ranks(np.array(runs), share)
    below = stats.binom(runs, share)
    assert below.cdf(low - 1) <= 0.025 < below.cdf(low) + 1e-9
    assert below.sf(high - 1) <= 0.025 < below.sf(high - 2) + 1e-9


@given(st.lists(st.integers(0, 50), min_size=1, max_size=60), st.sampled_from([0.25, 0.5, 0.75, 0.9]))
def test_quantiles_of_solved_runs_are_numpys(needed, share):
    (found,) = capped(np.array([needed])).quantiles([share])
    assert found.value[0] == np.quantile(needed, share, method="inverted_cdf")
    assert found.low[0] <= found.value[0] <= found.high[0]


@pytest.mark.parametrize(("runs", "cap"), [(20, np.inf), (200, np.inf), (100, 70), (1000, 5)])
def test_ert_covers_memoryless_runs(runs, cap):
    needed = np.random.default_rng(0).geometric(0.01, (TRIALS, runs))
    assert coverage(ert_interval(capped(needed, cap).totals), 100) == pytest.approx(0.95, abs=SLACK)


@pytest.mark.parametrize(
    ("law", "runs", "cap"),
    [
        (stats.lognorm(1), 300, np.inf),
        (stats.lognorm(1.5), 200, 3),
        (stats.norm(100, 5), 30, np.inf),
        (stats.geom(0.6), 300, np.inf),
    ],
    ids=["heavy tail", "heavy tail, capped", "narrow", "mostly ties"],
)
def test_ert_covers_other_shapes(law, runs, cap):
    truth = law.mean() if cap == np.inf else (law.expect(ub=cap) + cap * law.sf(cap)) / law.cdf(cap)
    needed = law.rvs((TRIALS, runs), random_state=1)
    assert coverage(ert_interval(capped(needed, cap).totals), truth) == pytest.approx(0.95, abs=SLACK)


def test_ert_is_cautious_when_most_samples_have_no_success():
    totals = capped(np.random.default_rng(2).geometric(0.001, (TRIALS, 50)), 10).totals
    assert np.mean(totals.solved == 0) > 0.5
    assert coverage(ert_interval(totals), 1000) >= 0.95


def test_mean_of_solved_runs_covers():
    law = stats.expon(scale=100)
    found = capped(law.rvs((TRIALS, 200), random_state=3), 100).mean_solved()
    assert coverage(found, law.expect(ub=100, conditional=True)) == pytest.approx(0.95, abs=SLACK)


@pytest.mark.parametrize("law", [stats.expon(scale=100), stats.geom(0.3)], ids=["continuous", "ties"])
@pytest.mark.parametrize("share", [0.25, 0.5, 0.9])
def test_quantiles_cover_even_when_the_cap_is_at_the_quantile(law, share):
    truth = law.ppf(share)
    (found,) = capped(law.rvs((TRIALS, 100), random_state=4), truth).quantiles([share])
    assert coverage(found, truth) >= 0.95
