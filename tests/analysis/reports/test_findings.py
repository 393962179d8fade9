"""What the report says of real sweeps that are awkward to compare."""

import html
import time

from queensweep import analysis, sweeps


def page(folder):
    return html.unescape(sweeps.report(folder).read_text(encoding="utf-8"))


def test_a_smaller_budget_in_the_folder_changes_no_ranking(tmp_path):
    sweep = {"solver": [{"name": "steady-ga", "population": [20, 100]}, "row-climb"], "n": 16, "seeds": 60}
    sweeps.run(sweep | {"max_evaluations": 300}, out=tmp_path, progress=False)
    large = sweeps.run(sweep | {"max_evaluations": 50_000}, out=tmp_path, progress=False)
    both, columns = sweeps.load(tmp_path), ["config", "cutoff", "ert", "verdict"]
    assert analysis.rank(both)[columns].equals(analysis.rank(large)[columns])
    effects = [analysis.parameter_effects(runs).set_index("parameter") for runs in (both, large)]
    assert effects[0].loc["population", "ratio"] == effects[1].loc["population", "ratio"]
    assert "Rankings leave out 3 configurations" in page(tmp_path)


def test_a_solver_that_solves_nothing_does_not_lead(tmp_path):
    def idle(search):
        pass

    sweeps.run({"solver": [idle, "row-climb"], "n": 5, "seeds": 20}, out=tmp_path, progress=False)
    assert "row-climb leads, and idle solved nothing, at n = 5" in page(tmp_path)


def test_a_hang_that_sets_the_cutoff_is_named(tmp_path):
    def hang(search):
        time.sleep(60)

    sweeps.run({"solver": [hang, "row-climb"], "n": 9, "seeds": 2, "max_seconds": 0.2}, out=tmp_path, progress=False)
    assert "a run of hang was cut short after only 0 evaluations" in page(tmp_path)
