import html
import json
import re

import pandas as pd
import pytest
from commands import ROOT, queensweep

from queensweep import sweeps
from queensweep.sweeps.published.claims import read_claims

RANDOM = 'n = 8\nseeds = 20_000\nsolver = "random-search"'  # its mean is exactly 8! / 92 = 438.26 evaluations
EIGHT = f"{RANDOM}\nmax_evaluations = 8000"
CAPPED = f"{RANDOM}\nmax_evaluations = 100"
NEVER = 'n = 30\nseeds = 2000\nsolver = "random-search"\nmax_evaluations = 10'
SIZES = 'n = "32..256:x2"\nseeds = 400\nsolver = "row-climb"\nmax_iterations = 1000'

# A random string of 100 bits has 50 zeros on average, with a standard deviation of 5.
ZEROS = """problem = {name = "onemax", target = "none"}
n = 100
seeds = 5000
solver = "random-search"
max_evaluations = 1"""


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
    (EIGHT, {"published": "4e2"}, "reproduced"),
    (EIGHT, {"published": 438}, "inconclusive"),
    (EIGHT, {"published": 400}, "inconclusive"),
    (EIGHT, {"published": 100}, "differs"),
    (EIGHT, {"published": 1300}, "differs"),
    (EIGHT, {"published": 420, "sample": 100}, "reproduced"),
    (EIGHT, {"published": 300, "sample": 100}, "differs"),
    (EIGHT, {"published": 175, "sample": 3}, "consistent"),
    (EIGHT, {"published": 420, "standard_error": 30}, "reproduced"),
    (EIGHT, {"published": 300, "standard_error": 10}, "differs"),
    (EIGHT, {"published": 420, "tolerance": "10%"}, "reproduced"),
    (EIGHT, {"published": 400, "tolerance": 10}, "differs"),
    (EIGHT, {"published": 400, "tolerance": "50%"}, "consistent"),
    (EIGHT, {"quantity": "evaluations", "published": 438.26, "exact": True}, "reproduced"),
    (EIGHT, {"published": 420, "exact": True}, "differs"),
    (EIGHT, {"published": 300, "statistic": "median", "sample": 200}, "reproduced"),
    (EIGHT, {"published": 438, "statistic": "median", "sample": 200}, "differs"),
    (CAPPED, {"quantity": "solved", "published": "21%", "sample": 1000}, "reproduced"),
    (CAPPED, {"quantity": "solved", "published": "25%"}, "inconclusive"),
    (CAPPED, {"quantity": "solved", "published": "25%", "sample": 2000}, "differs"),
    (CAPPED, {"quantity": "solved", "published": 0, "sample": 200}, "differs"),
    (CAPPED, {"quantity": "solved", "published": "90%"}, "differs"),
    (EIGHT, {"quantity": "solved", "published": 1}, "reproduced"),
    (NEVER, {"quantity": "solved", "published": 0, "sample": 200}, "reproduced"),
    (CAPPED, {"published": "9e1"}, "inconclusive"),  # the mean of capped runs is only a lower bound
    (CAPPED, {"among": "stuck", "published": 3}, "inconclusive"),
    (CAPPED, {"kind": "range", "published": "0..2000"}, "inconclusive"),
    (CAPPED, {"kind": "range", "published": "0..50"}, "differs"),
    (CAPPED, {"kind": "range", "published": "0..98", "among": "solved"}, "reproduced"),
    (CAPPED, {"kind": "range", "published": "0..9", "among": "stuck"}, "inconclusive"),
    (CAPPED, {"kind": "single-run", "published": 5, "among": "stuck"}, "inconclusive"),
    (EIGHT, {"kind": "single-run", "published": 1000}, "consistent"),
    (EIGHT, {"kind": "single-run", "published": 3000}, "differs"),
    (EIGHT, {"kind": "single-run", "published": 2}, "differs"),
    (CAPPED, {"kind": "single-run", "published": 3000}, "inconclusive"),
    (EIGHT, {"kind": "range", "published": "3..2000"}, "reproduced"),
    (EIGHT, {"kind": "range", "published": "3..500+"}, "reproduced"),
    (EIGHT, {"kind": "range", "published": "40..900"}, "inconclusive"),
    (EIGHT, {"kind": "range", "published": "40..900", "sample": 10}, "consistent"),
    (EIGHT, {"kind": "range", "published": "40..900", "sample": 100}, "differs"),
    (EIGHT, {"kind": "range", "published": "3..200"}, "differs"),
    (EIGHT, {"kind": "range", "published": "3..9000", "sample": 50}, "differs"),
    (SIZES, {"kind": "range", "quantity": "n", "published": "32..256"}, "reproduced"),
    (SIZES, {"kind": "range", "quantity": "n", "published": "32..1000"}, "inconclusive"),
    (SIZES, {"kind": "range", "quantity": "n", "published": "500..1000"}, "inconclusive"),
    (CAPPED, {"kind": "range", "quantity": "n", "published": "8..8"}, "consistent"),
    (NEVER, {"kind": "range", "quantity": "n", "published": "8..30"}, "differs"),
    (SIZES, {"kind": "growth", "published": "polynomial"}, "reproduced"),
    (SIZES, {"kind": "growth", "published": "exponential"}, "differs"),
    (EIGHT, {"kind": "growth", "published": "exponential"}, "inconclusive"),
    (EIGHT, {"kind": "timing", "published": 5}, "context"),
    (ZEROS, {"quantity": "best_cost", "published": 50}, "reproduced"),
    (ZEROS, {"quantity": "best_cost", "published": 47, "sample": 100}, "differs"),
    (ZEROS, {"quantity": "best_cost", "published": 49, "statistic": "median", "sample": 30}, "reproduced"),
    (ZEROS, {"quantity": "best_cost", "kind": "single-run", "published": 52}, "reproduced"),
    (ZEROS, {"quantity": "best_cost", "kind": "range", "published": "38..62"}, "reproduced"),
    (ZEROS, {"quantity": "best_cost", "kind": "range", "published": "49..51"}, "differs"),
]


@pytest.mark.parametrize("sweep", [EIGHT, CAPPED, NEVER, SIZES, ZEROS], ids="eight capped never sizes zeros".split())
def test_each_kind_of_figure_gets_its_verdict_and_few_runs_rescue_no_wrong_one(tmp_path, out, sweep):
    figures, expected = zip(*((figure, verdict) for used, figure, verdict in CASES if used == sweep), strict=True)
    path = claim(tmp_path, sweep, *figures)
    table = sweeps.reproduce(path, out=out, progress=False)
    assert list(zip(figures, table["verdict"], strict=True)) == list(zip(figures, expected, strict=True))
    assert table["note"].str.endswith(".").all()
    for seeds in (1, 3, 30, 200):
        fewer = sweeps.reproduce(path, out=out, seeds=seeds, progress=False)
        assert "reproduced" not in set(fewer["verdict"][table["verdict"] == "differs"])


@pytest.mark.parametrize("figure", [{"published": 400}, {"published": 600}, {"kind": "range", "published": "40..900"}])
def test_with_no_sample_the_size_is_named_from_which_a_figure_differs(tmp_path, out, figure):
    (note,) = sweeps.reproduce(claim(tmp_path, EIGHT, figure), out=out, progress=False)["note"]
    size = int(re.findall(r"([\d,]+) runs up", note)[0].replace(",", ""))
    path = claim(tmp_path, EIGHT, *(figure | {"sample": sample} for sample in (size // 2, size, 2 * size)))
    assert (sweeps.reproduce(path, out=out, progress=False)["verdict"] == "differs").tolist() == [False, True, True]


def test_a_claim_runs_100_seeds_unless_it_names_others_and_never_auto(tmp_path, out):
    path = claim(tmp_path, 'solver = "annealing"', {"published": 1})
    assert sweeps.reproduce(path, out=out, progress=False)["runs"].item() == 100
    with pytest.raises(sweeps.BadInput, match=r"--seeds.*auto"):
        sweeps.reproduce(path, out=out, seeds="auto")
    for sweep in ('seeds = "auto"\nsolver = "annealing"', 'solver = [{name = "annealing", seeds = "auto"}]'):
        with pytest.raises(sweeps.BadInput, match=r"seeds.*auto"):
            sweeps.reproduce(claim(tmp_path, sweep, {"published": 1}), out=out)
    with pytest.raises(sweeps.BadInput, match="precision"):
        sweeps.reproduce(claim(tmp_path, 'solver = "annealing"\nprecision = 0.1', {"published": 1}), out=out)


def test_every_kind_is_printed_with_its_band_and_reason_and_drawn_with_a_caption_of_its_own(tmp_path, out):
    kinds = {
        EIGHT: [{"published": 420, "sample": 100}, {"kind": "single-run", "published": 1000}],
        SIZES: [
            {"kind": "growth", "published": "exponential"},
            {"kind": "range", "quantity": "n", "published": "32..99"},
        ],
        CAPPED: [{"kind": "range", "published": "0..50"}, {"kind": "timing", "published": 5}],
        NEVER: [{"among": "solved", "published": 3}],
    }
    paths = [claim(tmp_path, sweep, *kinds[sweep]).rename(tmp_path / f"my {k}.toml") for k, sweep in enumerate(kinds)]
    rows = json.loads(queensweep("reproduce", *paths, "--out", out, "--format", "json").stdout)
    assert list(rows[0])[:8] == "claim figure published measured low high relative_difference verdict".split()
    assert rows[0]["band_low"] < rows[0]["low"] < 437.26 < rows[0]["high"] < rows[0]["band_high"]
    assert rows[0]["relative_difference"] == pytest.approx(rows[0]["measured"] / 420 - 1)

    page = (out / "report" / "index.html").read_text(encoding="utf-8")
    assert "A &lt;b&gt;paper" in page and f"'{paths[0]}'" in html.unescape(page)
    captions = re.findall(r"<figcaption>(.*?)</figcaption>", page, re.DOTALL)
    marks = [[mark for mark in ("Bars", "dot", "strip", "dashed", "shaded") if mark in text] for text in captions]
    assert marks == [["Bars", "dot", "strip"], ["dashed"], ["Bars", "dot", "shaded"], []]
    for row, line in zip(rows, re.findall(r"<tr><td.*", page), strict=True):
        assert row["note"] in html.unescape(line) and line.count("data-key") == 3

    printed = queensweep("reproduce", paths[0], "--out", out, "--no-report").stdout
    assert f"{rows[0]['band_low']:.0f}–{rows[0]['band_high']:.0f}" in printed
    assert re.search(r"consistent *\n.*It is one run", printed)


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
        (EIGHT, {"published": 1, "exact": True, "sample": 3}, "an exact value has no"),
        (EIGHT, {"published": 1, "exact": "nearly"}, "exact"),
        (EIGHT, {"published": 1, "tolerance": -2}, "tolerance: -2 is not above 0"),
        (EIGHT, {"published": 1, "standard_error": "small"}, "standard_error: 'small' is not a number"),
        (EIGHT, {"published": "1..2", "kind": "range", "tolerance": 1}, "only an estimate"),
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
    shipped = [(claim.name, value.published.name) for claim in read_claims([]) for value in claim.values]
    assert list(zip(committed["claim"], committed["figure"], strict=True)) == shipped
    assert all(claim in queensweep("reproduce", "--list").stdout for claim in {"aima-steepest", "sosic-gu"})
    again = sweeps.reproduce("persian-ga", out=out, progress=False)
    assert again["measured"].tolist() == pytest.approx(committed.query("claim == 'persian-ga'")["measured"].tolist())


def test_negative_real_costs_of_an_own_problem_are_judged_and_the_caveat_is_shown(tmp_path):
    problem = "Problem(Bits(n), lambda bits: -bits.sum() / 8, target=None)"
    (tmp_path / "own.py").write_text(f"from queensweep.solvers import Bits, Problem\ndef gain(n): return {problem}\n")
    sweep = 'problem = "own.py:gain"\nseeds = 1000\nsolver = "random-search"\nmax_evaluations = 1'
    path = claim(tmp_path, sweep, *({"quantity": "best_cost", "published": value} for value in (-0.5, -0.9)))
    path.write_text('caveat = "From <i>memory</i>."\n' + path.read_text())
    table = sweeps.reproduce(path, out=tmp_path / "out", progress=False, report=True)
    assert table["verdict"].tolist() == ["reproduced", "differs"]
    assert "From &lt;i&gt;memory" in (tmp_path / "out/report/index.html").read_text(encoding="utf-8")


def test_a_small_metric_of_an_own_solver_is_judged(tmp_path):
    (tmp_path / "tiny.py").write_text("def tiny(search):\n    search.record('gap', search.rng.random() / 1000)\n")
    figures = [{"quantity": "gap", "published": value} for value in ("0.0005", "0.009")]
    path = claim(tmp_path, 'seeds = 2000\nsolver = "tiny.py:tiny"', *figures)
    assert sweeps.reproduce(path, out=tmp_path / "out", progress=False)["verdict"].tolist() == ["reproduced", "differs"]
