"""Seeds that are added in rounds: the stopping rule alone, and whole sweeps of the real solvers."""

import json
import math
import re
import shlex
import signal

import numpy as np
import pytest
from commands import assert_same_rows, queensweep, snapshot
from hypothesis import given
from hypothesis import strategies as st

from queensweep import analysis, sweeps
from queensweep.analysis.data.totals import Totals
from queensweep.analysis.statistics.estimates import ert_interval
from queensweep.solvers.contract import Traits
from queensweep.sweeps.planning.plan import Configuration, make_plan
from queensweep.sweeps.reading.rerun import rerun_commands
from queensweep.sweeps.running import stopping
from queensweep.sweeps.running.dry_run import forecast
from queensweep.sweeps.running.scheduler import Scheduler
from queensweep.sweeps.running.stopping import Allowance, Standing, outlooks, share_out
from queensweep.sweeps.store.folder import Folder

SWEEP = {"solver": ["annealing", "row-climb"], "n": [8, 12], "max_evaluations": 50_000}


def run(sweep, out, **options):
    return sweeps.run(sweep, out=out, engine="local", progress=False, **options)


def standing(seconds, bound=1e6, mean=1000):
    effort = np.minimum(np.random.default_rng(0).exponential(mean, 100).round(), bound)
    return Standing(Totals.of(effort, effort < bound, bound), seconds)


def test_a_dear_configuration_gets_only_what_the_cheap_ones_do_not_need():
    cheap, dear = standing(0.01), standing(4.5, bound=3e4)
    alone = [share_out(outlooks([one]), Allowance(15, 2e6))[0] for one in (dear, cheap)]
    assert min(alone) > 0
    assert share_out(outlooks([dear, cheap]), Allowance(15, 2e6)) == [0, alone[1]]


def test_nothing_is_spent_where_it_could_not_halve_an_interval():
    assert share_out(outlooks([standing(0.001, bound=1e15), standing(10)]), Allowance(15, 2e6)) == [0, 0]


def test_with_no_bound_on_a_run_the_interval_alone_decides():
    (outlook,) = outlooks([standing(0.001, bound=math.inf)])
    assert share_out([outlook], stopping.UNLIMITED) == [(outlook.width <= math.log(1.5)).argmax()]


@given(
    st.lists(st.tuples(st.floats(1e-4, 20), st.sampled_from([2e3, 1e5, 1e7, math.inf])), max_size=6),
    st.floats(0, 15),
    st.integers(0, 500_000),
)
def test_what_is_shared_out_never_passes_a_limit(cases, seconds, runs):
    due = share_out(outlooks([standing(*case) for case in cases]), Allowance(seconds, runs))
    assert sum((2**k - 1) * case[0] for k, case in zip(due, cases, strict=True)) <= seconds + 1e-9
    assert sum((2**k - 1) * 100 for k in due) <= runs
    assert all(100 * 2**k <= 204_800 for k in due)


@pytest.mark.parametrize(("rival", "goes_on"), [("min-conflicts", True), ("row-climb", False)])
def test_seeds_go_on_while_two_solvers_that_count_alike_are_too_brief_to_rank_by_time(rival, goes_on):
    def brief(solver, evaluations, seconds):
        configuration = Configuration(solver, "1", 12, f'{{"k": {evaluations}}}', traits=Traits(counts="squares"))
        totals = Totals.of(np.full(400, evaluations), np.ones(400, bool), 2 * evaluations)
        return configuration, outlooks([Standing(totals, seconds)])[0]

    prospects = dict([brief("row-climb", 4000, 0.0032), brief(rival, 400, 0.002)])
    assert share_out(list(prospects.values()), stopping.UNLIMITED) == [0, 0]
    due = share_out(list((prospects | stopping.in_doubt(prospects)).values()), stopping.UNLIMITED)
    assert [count > 0 for count in due] == [goes_on, goes_on]


def test_seeds_double_until_they_suffice_and_no_further(tmp_path):
    runs = run(SWEEP, tmp_path)
    assert runs.groupby("config", observed=True).size().nunique() > 1
    for _, own in runs.groupby("config", observed=True):
        assert own["seed"].tolist() == list(range(len(own))) and math.log2(len(own) / 100).is_integer()
        for some, enough in ((own, True), (own[: len(own) // 2], False)):
            totals = Totals.of(some["evaluations"].to_numpy(), some["solved"].to_numpy(), 50_000)
            _, low, high = ert_interval(totals)
            assert (totals.effort >= 30 * 50_000 and high / low <= 1.5) == enough


def test_a_sweep_that_used_its_allowance_adds_nothing_when_repeated(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(stopping, "ALLOWANCE_SECONDS", 0.02)
    sweep = {"solver": {"name": "annealing", "temperature": [0.2, 0.21]}, "n": 12, "max_evaluations": 1e7}
    first = run(sweep, tmp_path)
    assert "would pass the allowance" in capsys.readouterr().err
    before = snapshot(tmp_path / "runs")
    assert len(run(sweep, tmp_path, workers=1)) == len(first)
    assert snapshot(tmp_path / "runs") == before
    foreseen = forecast(make_plan(sweeps.Sweep(**sweep)), Folder(tmp_path))
    assert foreseen.configurations["requested"].sum() == len(first) and foreseen.seconds_after is None


def test_an_interrupted_sweep_resumes_to_the_same_end_and_rounds_share_one_engine(tmp_path, monkeypatch):
    engines, carry_on = [], Scheduler.run

    def interrupt_the_third_round(scheduler, stopped):
        engines.append(scheduler.engine)
        if len(engines) == 3:
            signal.raise_signal(signal.SIGINT)
        carry_on(scheduler, stopped)

    with monkeypatch.context() as patch, pytest.raises(sweeps.Interrupted):
        patch.setattr(Scheduler, "run", interrupt_the_third_round)
        run(SWEEP, tmp_path / "resumed")
    assert len(set(engines)) == 1 and sweeps.status(tmp_path / "resumed")["missing"].any()
    run(SWEEP, tmp_path / "resumed")
    run(SWEEP, tmp_path / "whole")
    assert_same_rows(tmp_path / "resumed", tmp_path / "whole")


def test_the_reports_commands_give_the_same_rows(tmp_path):
    blocks = [{"name": "annealing", "n": [8, 10]}, "row-climb", {"name": "row-climb", "n": 6, "seeds": [7]}]
    run({"name": "a study", "solver": blocks, "max_evaluations": 20_000}, tmp_path / "first")
    (text,) = rerun_commands(Folder(tmp_path / "first").manifest().sweeps)
    *commands, last = text.splitlines()
    assert last == "queensweep report 'results/a study'"
    assert len(commands) == 2 and "auto" not in "".join(commands)
    for command in commands:
        queensweep(*shlex.split(command)[1:], cwd=tmp_path)
    assert_same_rows(tmp_path / "first", tmp_path / "results" / "a study")


def test_a_precision_is_reached_or_its_lack_explained(tmp_path):
    flags = "run --solver row-climb,random-search --n 20 --max-evaluations 2e4 --precision 0.05 --no-report".split()
    done = queensweep(*flags, "--format", "json", cwd=tmp_path, status=1)
    rows = {row["solver"]: row for row in json.loads(done.stdout)}
    low, ert, high = (rows["row-climb"][f"ert_evaluations{end}"] for end in ("_low", "", "_high"))
    assert 0.95 * ert <= low and high <= 1.05 * ert
    assert rows["random-search"]["runs"] == 100
    assert re.search(r"random-search n=20.* none of its 100 runs was solved.*--max-evaluations", done.stderr)
    assert done.stderr.count("will take about") == len(re.findall(r"runs/s +in ", done.stderr)) == 1


def test_the_budget_that_is_suggested_for_a_precision_does_reach_it(tmp_path, capsys):
    assert len(run({"solver": "row-climb", "max_evaluations": 1e15}, tmp_path, precision=0.1)) == 100
    budget = re.search(r"--max-evaluations (\S+) would do", capsys.readouterr().err)[1]
    (row,) = analysis.summarize(run({"solver": "row-climb", "max_evaluations": budget}, tmp_path, precision=0.1)).iloc
    assert row["ert_evaluations_high"] <= 1.1 * row["ert_evaluations"]


def flaky(search):
    if search.rng.random() < 0.2:
        raise ValueError("unlucky")
    while True:
        search.cost(search.rng.permutation(search.n))


def test_failed_runs_end_the_rounds(tmp_path):
    runs = run({"solver": flaky, "n": 5}, tmp_path)
    assert len(runs) == 100 and set(runs["status"]) == {"solved", "failed"}
