import pandas as pd
import pytest
from commands import assert_same_rows

from queensweep import analysis, sweeps
from queensweep.sweeps.running import backlog
from queensweep.sweeps.running.scheduler import Scheduler


def run(out, budget, solver="steady-ga", **more):
    sweep = {"solver": solver, "n": "8..13", "seeds": 400, "max_iterations": budget, **more}
    return sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)


def test_raising_a_budget_reuses_the_runs_that_ended_and_gives_the_same_rows(tmp_path):
    solver = ["steady-ga", {"name": "row-climb", "max_restarts": 1}]
    old, new = run(tmp_path / "raised", 5, solver), run(tmp_path / "raised", 300, solver)
    ended = old["status"].isin(["solved", "stuck"])
    assert set(old["status"]) == {"solved", "stuck", "capped"}
    assert new["seconds"][ended].equals(old["seconds"][ended])

    run(tmp_path / "fresh", 300, solver), run(tmp_path / "fresh", 5, solver)
    assert_same_rows(tmp_path / "raised", tmp_path / "fresh")
    raised, fresh = (sweeps.load_traces(tmp_path / name) for name in ("raised", "fresh"))
    pd.testing.assert_frame_equal(*(traces.sort_values(list(traces), ignore_index=True) for traces in (raised, fresh)))


def test_a_run_is_not_reused_without_the_trace_that_it_now_needs(tmp_path):
    run(tmp_path / "raised", 50)
    for name in ("raised", "fresh"):
        run(tmp_path / name, 300, seeds="200..399")
    traces = (sweeps.load_traces(tmp_path / name, where=["max_iterations=300"]) for name in ("raised", "fresh"))
    pd.testing.assert_frame_equal(*(each.sort_values(list(each), ignore_index=True) for each in traces))


def test_a_budget_raised_in_one_unit_and_lowered_in_another_reuses_nothing(tmp_path):
    run(tmp_path, 200)
    assert run(tmp_path, 400, max_evaluations=120)["evaluations"].max() == 120


@pytest.mark.parametrize(("batches", "pilot"), [(0, 0), (0, 2), (3, 0), (60, 0)])
def test_raising_interrupting_and_summarising_does_not_inflate_the_success_rate(tmp_path, monkeypatch, batches, pilot):
    """The budget rises by one iteration, so nearly every run that is redone fails again."""
    run(tmp_path, 400)
    if pilot:
        run(tmp_path, 401, seeds=pilot)
    carry_on = Scheduler.run
    with monkeypatch.context() as patch:
        patch.setattr(backlog, "LARGEST_BATCH", 1)
        patch.setattr(Scheduler, "run", lambda self, _: carry_on(self, lambda: self.progress.done >= batches))
        partial = analysis.summarize(run(tmp_path, 401))
    truth = analysis.summarize(run(tmp_path, 401)).set_index("config")["success_rate"]

    assert partial["waiting"].sum() > 1000
    shown = partial[partial["runs"] > pilot].set_index("config")
    assert (shown["success_rate"][truth[shown.index] < 1] < 1).all()
    assert (shown["success_rate_low"] <= truth[shown.index]).all()
