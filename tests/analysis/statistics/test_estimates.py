"""Estimates against SciPy's, and intervals against known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from queensweep.analysis.data.samples import Sample, Samples
from queensweep.analysis.data.totals import Totals
from queensweep.analysis.statistics.estimates import Estimate, ert_interval, quantile_ranks, wilson
from queensweep.analysis.statistics.quantiles import SHARES, curve_quantiles

TRIALS = 3000
SLACK = 3 * np.sqrt(0.05 * 0.95 / TRIALS)  # three standard errors of a measured coverage


def capped(needed, cap=np.inf):
    """Each row of `needed` as one configuration's sample."""
    trials, runs = needed.shape
    solved, each = (needed <= cap).ravel(), np.ones(trials)
    joined = np.tile(np.arange(runs), trials), np.minimum(needed, cap).ravel() * 1.0, solved, ~solved
    return Samples(Sample(*joined, cap * each, each == 0, 0 * each), np.arange(trials + 1) * runs)


def quantile(samples, share):
    found = np.array([curve_quantiles(samples[index].curve()) for index in range(len(samples))])
    return Estimate(*found[:, :, SHARES.index(share)].T)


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
    found = quantile(capped(np.array([needed])), share)
    assert found.value[0] == np.quantile(needed, share, method="inverted_cdf")
    assert found.low[0] <= found.value[0] <= found.high[0]


@pytest.mark.parametrize(("runs", "cap"), [(20, np.inf), (200, np.inf), (100, 70), (1000, 5)])
def test_ert_covers_memoryless_runs(runs, cap):
    needed = np.random.default_rng(0).geometric(0.01, (TRIALS, runs))
    assert 0.95 - SLACK < coverage(ert_interval(capped(needed, cap).totals), 100) < 0.99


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
    assert 0.95 - SLACK < coverage(ert_interval(capped(needed, cap).totals), truth) < 0.99


def test_ert_is_cautious_when_most_samples_have_no_success():
    totals = capped(np.random.default_rng(2).geometric(0.001, (TRIALS, 50)), 10).totals
    assert np.mean(totals.solved == 0) > 0.5
    assert coverage(ert_interval(totals), 1000) >= 0.95


def test_mean_of_solved_runs_covers():
    law = stats.expon(scale=100)
    found = ert_interval(capped(law.rvs((TRIALS, 200), random_state=3), 100).only_solved().totals)
    assert 0.95 - SLACK < coverage(found, law.expect(ub=100, conditional=True)) < 0.99


@pytest.mark.parametrize("law", [stats.expon(scale=100), stats.geom(0.3)], ids=["continuous", "ties"])
@pytest.mark.parametrize("share", [0.25, 0.5, 0.9])
def test_quantiles_cover_even_when_the_cap_is_at_the_quantile(law, share):
    truth = law.ppf(share)
    found = quantile(capped(law.rvs((TRIALS, 100), random_state=4), truth), share)
    assert coverage(found, truth) >= 0.95


@given(st.lists(st.tuples(st.integers(1, 1000), st.booleans()), min_size=3, max_size=40))
def test_the_bounded_interval_solves_its_equation(runs):
    effort, solved = np.array([*runs, (5, True), (700, True)]).T

    def quantile_of_sum(ert, extra, z):
        a = np.append(effort - ert * solved, extra)
        g = 2 * np.sum(a**3) / np.sum(a**2) ** 1.5
        return a.sum() + np.sqrt(np.sum(a**2)) * (2 / g) * ((1 + g * z / 6 - g**2 / 36) ** 3 - 1)

    ert, low, high = ert_interval(Totals.of(effort, solved == 1, 1000))
    z = stats.norm.ppf(0.975)
    assert low == pytest.approx(optimize.brentq(lambda end: quantile_of_sum(end, -end, -z), 1e-3, ert), rel=1e-6)
    assert high == pytest.approx(optimize.brentq(lambda end: quantile_of_sum(end, 1000, z), ert, 1e9), rel=1e-6)


@pytest.mark.parametrize("runs", [30, 100, 500])
def test_ert_allows_for_long_runs_that_the_sample_lacks(runs):
    rng = np.random.default_rng(5)
    needed = np.where(rng.random((TRIALS, runs)) < 0.003, np.inf, rng.exponential(100, (TRIALS, runs)))
    assert coverage(ert_interval(capped(needed, 1e6).totals), 100 + 1e6 * 0.003 / 0.997) >= 0.95


def test_totals_add_up():
    effort, solved = np.arange(1.0, 11), np.arange(10) % 3 > 0
    assert Totals.of(effort[:4], solved[:4], 20) + Totals.of(effort[4:], solved[4:], 20) == Totals.of(
        effort, solved, 20
    )


@given(st.lists(st.tuples(st.integers(1, 30), st.booleans()), min_size=1, max_size=40))
def test_the_success_curve_is_kaplan_and_meiers(runs):
    effort, solved = np.array(runs, float).T
    curve = Sample(np.arange(len(runs)), effort, solved == 1, solved == 0).curve()
    expected = stats.ecdf(stats.CensoredData.right_censored(effort, solved == 0)).cdf.evaluate(curve.efforts)
    last_of_equals = curve.efforts.searchsorted(curve.efforts, side="right") - 1
    assert curve.shares[last_of_equals] == pytest.approx(expected)
