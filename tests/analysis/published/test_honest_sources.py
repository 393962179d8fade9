import pandas as pd
import pytest
from analysis.published.honest_sources import CONFIGURATIONS, differing, run_truth

SKEWED, EXPONENTIAL = CONFIGURATIONS[1], CONFIGURATIONS[3]


@pytest.fixture(scope="module")
def truths(tmp_path_factory):
    out = tmp_path_factory.mktemp("truth")
    return {block["name"]: run_truth(block, 30_000, out) for block in (SKEWED, EXPONENTIAL)}


def test_an_honest_value_seldom_differs_however_it_is_published(truths):
    cases = [(truth, *sizes) for truth in truths.values() for sizes in ((100, 10), (100, 1000), (5000, 100))]
    shares = pd.DataFrame([differing(*case, ours_blocks=3, sources=10) for case in cases]).mean()
    assert shares[shares > 0.05].to_dict() == {}


@pytest.mark.parametrize("factor", [0.2, 5])
def test_a_wrong_average_differs(truths, factor):
    shares = differing(truths[EXPONENTIAL["name"]], 5000, 100, factor, ours_blocks=1)
    assert min(shares[way] for way in ("mean", "mean, sample", "mean, standard_error", "median, sample")) >= 0.9
