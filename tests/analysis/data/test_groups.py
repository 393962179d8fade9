"""How rows are cut into blocks and stretches must not show in any number."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import geometric, runs_of
from hypothesis import given, settings
from hypothesis import strategies as st

from queensweep import analysis
from queensweep.analysis.data import groups


def configurations(sizes, seed=0):
    rng = np.random.default_rng(seed)
    needs = (geometric(rng, rng.choice([20, 900], size), size) for size in sizes)
    return [runs_of(needed, cap=1000, k=k) for k, needed in enumerate(needs)]


@settings(max_examples=20)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=4), st.integers(1, 70), st.integers(1, 40), st.booleans())
def test_statistics_do_not_depend_on_blocks_or_on_the_order_of_batches(sizes, block, batch, by_slices):
    runs = pd.concat(configurations(sizes), ignore_index=True)
    batches = np.array_split(np.arange(len(runs)), range(batch, len(runs), batch))
    landed = runs.iloc[np.concatenate([batches[k] for k in np.random.default_rng(0).permutation(len(batches))])]
    for statistic in (analysis.summarize, analysis.rank, analysis.restart_cutoffs, analysis.cutoff_upsets):
        with patch.multiple(groups, BLOCK=block, LONG_STRETCH=0 if by_slices else 10**9):
            found = statistic(landed)
        pd.testing.assert_frame_equal(found, statistic(runs), rtol=1e-7)


def test_a_configurations_numbers_are_the_same_to_the_bit_beside_others(monkeypatch):
    monkeypatch.setattr(groups, "BLOCK", 64)
    frames = configurations([10, 300, 20, 30, 64, 65])
    numbers = analysis.summarize(pd.concat(frames)).filter(like="seconds")
    alone = pd.concat([analysis.summarize(frame).filter(like="seconds") for frame in frames], ignore_index=True)
    pd.testing.assert_frame_equal(numbers, alone, check_exact=True)


@pytest.mark.parametrize("seeds", [[0, 1, 2, 3, 2], [5, 6, 4, 5], [7, 7], [0, 1, 2, 9, 1, 2, 3]])
def test_a_seed_that_two_stretches_share_is_refused(seeds):
    with pytest.raises(ValueError, match="has a seed more than once"):
        analysis.summarize(runs_of(np.ones(len(seeds)), seeds=seeds))


@pytest.mark.parametrize(
    "seeds",
    [
        np.array([254, 255, 0, 1], np.uint8),
        np.array([2**63 + 9, 2**64 - 1, 0, 5], np.uint64),
        np.array([1, 2, 0.25, 0.5]),
    ],
)
def test_seeds_of_any_type_are_put_in_order(seeds):
    runs = runs_of([3, 4, 1, 2], seeds=seeds)
    assert analysis.Study(runs).samples("evaluations").effort.tolist() == [1, 2, 3, 4]
