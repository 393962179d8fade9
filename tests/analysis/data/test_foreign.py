import pandas as pd
import pytest

from queensweep import analysis, sweeps

FOREIGN = pd.DataFrame(
    {
        "solver": ["a"] * 40 + ["b"] * 40,
        "n": 8,
        "seed": [*range(40)] * 2,
        "solved": ["True"] * 39 + ["False"] + ["True"] * 20 + ["False"] * 20,
        "evaluations": [10] * 39 + [1000] + [500] * 20 + [1000] * 20,
    }
)


def test_five_columns_are_enough():
    assert analysis.rank(FOREIGN)[["solver", "ert", "verdict"]].to_numpy().tolist() == [
        ["a", 1390 / 39, "leader"],
        ["b", 1500, "behind"],
    ]
    assert analysis.summarize(FOREIGN)["ert_seconds"].isna().all()
    assert analysis.rank(FOREIGN, "seconds").empty


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (FOREIGN.drop(columns="solved"), "lack the columns solved"),
        (FOREIGN.assign(solved="perhaps"), "'perhaps'"),
        (FOREIGN.assign(evaluations=[None, *[1] * 79]), "no evaluations"),
        (FOREIGN.assign(solver="a"), "a seed more than once"),
    ],
)
def test_what_is_missing_or_unclear_is_named(runs, message):
    with pytest.raises(ValueError, match=message):
        analysis.summarize(runs)


def test_an_export_gives_the_folders_summary(tmp_path):
    sweep = {"solver": [{"name": "steady-ga", "population": [20, "4n"]}, "swap-search"], "n": "8,10", "seeds": 20}
    runs = sweeps.run(sweep, out=tmp_path / "out", progress=False)
    sweeps.export(tmp_path / "out", tmp_path / "runs.csv")
    for exported in (tmp_path / "runs.csv", pd.read_csv(tmp_path / "runs.csv")):
        pd.testing.assert_frame_equal(analysis.summarize(exported), analysis.summarize(runs))
