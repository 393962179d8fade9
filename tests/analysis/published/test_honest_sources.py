import pytest

from analysis.published.honest_sources import CONFIGURATIONS, differing, run_truth

SKEWED, EXPONENTIAL = CONFIGURATIONS[1], CONFIGURATIONS[3]


@pytest.fixture(scope="module")
def truths(tmp_path_factory):
    out = tmp_path_factory.mktemp("truth")
    return {block["name"]: run_truth(block, 30_000, out) for block in (SKEWED, EXPONENTIAL)}


@pytest.mark.parametrize(("our_runs", "size"), [(100, 10), (100, 1000), (5000, 100)])
@pytest.mark.parametrize("solver", [SKEWED["name"], EXPONENTIAL["name"]])
def test_an_honest_value_seldom_differs_however_it_is_published(truths, solver, our_runs, size):
    shares = differing(truths[solver], our_runs, size, ours_blocks=3)
    assert {way: share for way, share in shares.items() if share > 0.05} == {}


@pytest.mark.parametrize("factor", [0.2, 5])
def test_a_wrong_average_differs(truths, factor):
    shares = differing(truths[EXPONENTIAL["name"]], 5000, 100, factor, ours_blocks=1)
    assert min(shares[way] for way in ("mean", "mean, sample", "mean, standard_error", "median, sample")) >= 0.9
