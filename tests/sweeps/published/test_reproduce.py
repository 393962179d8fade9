import json

import pandas as pd
import pytest
from commands import ROOT, queensweep

from queensweep import sweeps
from queensweep.sweeps.published.claims import read_claims

EIGHT = 'n = 8\nseeds = 20_000\nsolver = "random-search"'  # its mean is exactly 8! / 92 = 438.26 evaluations
SIZES = 'n = "32..256:x2"\nseeds = 400\nsolver = "row-climb"'
CAPPED = f"{EIGHT}\nmax_evaluations = 100"


def claim(folder, sweep, *figures):
    text = f'citation = "A <b>paper</b>"\n[sweep]\n{sweep}\n'
    for figure in figures:
        text += '[[figure]]\nname = "$a$ figure"\n' + "".join(f"{k} = {json.dumps(v)}\n" for k, v in figure.items())
    (folder / "mine.toml").write_text(text)
    return folder / "mine.toml"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("reproduction")


CASES = [
    (EIGHT, {"quantity": "evaluations", "published": "4e2"}, "reproduced"),
    (EIGHT, {"quantity": "evaluations", "published": 438}, "inconclusive"),
    (EIGHT, {"quantity": "evaluations", "published": 400}, "differs"),
    (EIGHT, {"quantity": "evaluations", "published": 400, "sample": 100}, "reproduced"),
    (EIGHT, {"quantity": "evaluations", "published": 300, "sample": 100}, "differs"),
    (CAPPED, {"quantity": "solved", "published": "0.2"}, "reproduced"),
    (CAPPED, {"quantity": "solved", "published": "25%"}, "differs"),
    (CAPPED, {"quantity": "evaluations", "published": "9e1"}, "inconclusive"),  # the mean of capped runs is no mean
    (CAPPED, {"among": "stuck", "published": 3}, "inconclusive"),
    (CAPPED, {"quantity": "solved", "published": 0}, "differs"),
    (EIGHT, {"quantity": "solved", "published": 1}, "reproduced"),
    (CAPPED, {"kind": "range", "published": "0..2000"}, "inconclusive"),
    (CAPPED, {"kind": "range", "published": "0..50"}, "differs"),
    (CAPPED, {"kind": "range", "published": "0..98", "among": "solved"}, "reproduced"),
    (CAPPED, {"kind": "range", "published": "0..9", "among": "stuck"}, "inconclusive"),
    (CAPPED, {"kind": "single-run", "published": 5, "among": "stuck"}, "inconclusive"),
    (EIGHT, {"kind": "single-run", "published": 1000}, "reproduced"),
    (EIGHT, {"kind": "single-run", "published": 3000}, "differs"),
    (EIGHT, {"kind": "single-run", "published": 2}, "differs"),
    (CAPPED, {"kind": "single-run", "published": 3000}, "inconclusive"),
    (EIGHT, {"kind": "range", "published": "3..2000"}, "reproduced"),
    (EIGHT, {"kind": "range", "published": "3..500+"}, "reproduced"),
    (EIGHT, {"kind": "range", "published": "3..500"}, "differs"),
    (EIGHT, {"kind": "range", "published": "3..90000"}, "differs"),
    (SIZES, {"kind": "range", "quantity": "n", "published": "32..256"}, "reproduced"),
    (CAPPED, {"kind": "range", "quantity": "n", "published": "8..8"}, "differs"),
    (SIZES, {"kind": "growth", "published": "polynomial"}, "reproduced"),
    (SIZES, {"kind": "growth", "published": "exponential"}, "differs"),
    (EIGHT, {"kind": "growth", "published": "exponential"}, "inconclusive"),
    (EIGHT, {"kind": "timing", "published": 5}, "context"),
]


@pytest.mark.parametrize(("sweep", "figure", "verdict"), CASES)
def test_a_right_figure_of_each_kind_passes_and_a_wrong_one_is_caught(tmp_path, out, sweep, figure, verdict):
    path = claim(tmp_path, sweep, figure)
    assert sweeps.reproduce(path, out=out, progress=False)["verdict"].tolist() == [verdict]
    if verdict != "reproduced":
        for seeds in (1, 3, 30, 200):
            assert sweeps.reproduce(path, out=out, seeds=seeds, progress=False)["verdict"].item() != "reproduced"


def test_every_kind_is_printed_and_drawn(tmp_path, out):
    paths = []
    for k, sweep in enumerate((EIGHT, SIZES, CAPPED)):
        (tmp_path / str(k)).mkdir()
        path = claim(tmp_path / str(k), sweep, *(figure for used, figure, _ in CASES if used == sweep))
        paths.append(path.rename(path.with_stem(f"claim-{k}")))
    rows = json.loads(queensweep("reproduce", *paths, "--out", out, "--format", "json").stdout)
    assert len(rows) == len(CASES)
    assert list(rows[0])[:8] == "claim figure published measured low high relative_difference verdict".split()
    assert rows[0]["low"] < 438.26 < rows[0]["high"]
    assert rows[0]["relative_difference"] == pytest.approx(rows[0]["measured"] / 400 - 1)
    page = (out / "report" / "index.html").read_text()
    assert page.count("<img") == 3 and "A &lt;b&gt;paper" in page
    assert (
        f"{len(CASES)} figures" in queensweep("reproduce", *paths, "--out", out, "--no-report", "--seeds", "1").stdout
    )


@pytest.mark.parametrize(
    ("sweep", "figure", "message"),
    [
        (EIGHT, {"published": "9,969"}, "not a number"),
        (EIGHT, {"published": 14, "quantity": "solved"}, "not a share"),
        (EIGHT, {"published": "8-30", "kind": "range"}, "not a range"),
        (EIGHT, {"published": 1, "kind": "guess"}, "not a choice"),
        (EIGHT, {"published": 1, "quantity": "iteration"}, "did you mean 'iterations'"),
        (EIGHT, {"published": 1, "smaple": 3}, "did you mean 'sample'"),
        (EIGHT, {"published": "14%", "quantity": "solved", "kind": "single-run"}, "is an estimate"),
        (EIGHT, {"published": 1, "quantity": "status"}, "no quantity"),
        (EIGHT, {}, "lacks published"),
        (SIZES, {"published": 1}, "about 4 configurations"),
        (SIZES, {"published": 1, "where": "n=9"}, "leaves no configuration"),
    ],
)
def test_a_bad_claim_is_refused_before_any_run(tmp_path, sweep, figure, message):
    with pytest.raises(sweeps.BadInput, match=f"figure 1.*{message}"):
        sweeps.reproduce(claim(tmp_path, sweep, figure), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_committed_reproduction_has_every_shipped_figure_and_is_what_the_code_gives(out):
    committed = pd.read_csv(ROOT / "results/published/report/tables/verdicts.csv")
    shipped = [(claim.name, figure.published.name) for claim in read_claims([]) for figure in claim.figures]
    assert list(zip(committed["claim"], committed["figure"], strict=True)) == shipped
    assert all(claim in queensweep("reproduce", "--list").stdout for claim in {"aima-steepest", "sosic-gu"})
    again = sweeps.reproduce("persian-ga", out=out, progress=False)
    assert again["measured"].tolist() == pytest.approx(committed.query("claim == 'persian-ga'")["measured"].tolist())


def test_a_small_metric_of_an_own_solver_is_judged(tmp_path):
    (tmp_path / "tiny.py").write_text("def tiny(search):\n    search.record('gap', search.rng.random() / 1000)\n")
    figures = [{"quantity": "gap", "published": value} for value in ("0.0005", "0.009")]
    path = claim(tmp_path, 'seeds = 2000\nsolver = "tiny.py:tiny"', *figures)
    assert sweeps.reproduce(path, out=tmp_path / "out", progress=False)["verdict"].tolist() == ["reproduced", "differs"]
