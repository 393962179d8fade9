"""Running sweeps on problems other than queens."""

import dataclasses
import pickle
import shlex

import numpy as np
import pytest
from commands import assert_same_rows, queensweep

from queensweep import solvers, sweeps
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.reading.rerun import rerun_commands
from queensweep.sweeps.running import courier
from queensweep.sweeps.running.batches import ScheduledBatch, execute
from queensweep.sweeps.running.checking import without_false_claims
from queensweep.sweeps.running.mean_costs import CostStanding
from queensweep.sweeps.running.stopping import doublings_to
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.store.manifest import Manifest

TOURS = {"problem": "tsp", "n": 30, "max_evaluations": 300}


def run(sweep, out, **options):
    return sweeps.run(sweep, out=out, engine="local", progress=False, **options)


def batch_of(**sweep):
    plan = make_plan(sweeps.Sweep(**sweep))
    (c,) = plan.requests
    return ScheduledBatch(c, np.arange(4), traced=4, instance=plan.instance(c))


def test_a_best_cost_that_the_checker_does_not_confirm_is_a_failure():
    batch = batch_of(solver="first-choice", **TOURS)
    result = batch.solver.run(batch.for_solver)
    solutions = result.solutions.copy()
    solutions[3, 0] = solutions[3, 1]
    lying = dataclasses.replace(result, best_cost=result.best_cost - [0, 1, 0, 0], solutions=solutions)
    kept, failures = without_false_claims(lying, batch.instance)
    assert kept.seeds.tolist() == np.unique(kept.traces[:, 0]).tolist() == [0, 2]
    assert kept.best_cost.tolist() == batch.instance.costs(kept.solutions).tolist()
    assert [failure.seed for failure in failures] == [1, 3]
    assert "best cost" in failures[0].error and "outside" in failures[1].error


def test_a_large_file_is_sent_only_after_a_worker_has_lacked_it(tmp_path):
    cities = "".join(f"{k + 1} {k * 37 % 9973}.000 {k * k % 9973}.000\n" for k in range(4000))
    file = tmp_path / "many.tsp"
    file.write_text(f"TYPE: TSP\nDIMENSION: 4000\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{cities}")
    batch = batch_of(solver="first-choice", problem={"name": "tsp", "file": file}, max_evaluations=10)
    sender, sizes, stored = courier.Courier(), [], []
    for turn in range(3):
        sent = pickle.dumps([batch._replace(instance=sender.packed(batch.instance))])
        if turn < 2:
            courier.forget_files()  # as in a worker that has never seen it
        (receipt,) = execute(pickle.loads(sent)).receipts
        sender.wanted.update(receipt.lacking)
        sizes.append(len(sent) > courier.LARGE_BYTES)
        stored.append(receipt.stored)
    assert (sizes, stored) == ([False, True, False], [0, 4, 4])


def test_with_no_target_seeds_go_only_to_those_that_might_lead(tmp_path):
    close = {"name": "first-choice", "patience": [10_000, 20_000]}
    runs = run(TOURS | {"solver": [close, "random-search"]}, tmp_path / "close")
    assert runs.groupby("solver", observed=True)["seed"].max().to_dict() == {"first-choice": 1599, "random-search": 99}
    assert len(run(TOURS | {"solver": ["first-choice", "random-search"]}, tmp_path / "apart")) == 200


def test_with_no_target_a_precision_is_that_of_the_mean_cost(tmp_path):
    costs = run(TOURS, tmp_path, solver="first-choice", precision=0.005)["best_cost"]
    half = costs[: len(costs) // 2]
    assert 1.96 * costs.sem() / costs.mean() <= 0.005 < 1.98 * half.sem() / half.mean()


@pytest.mark.parametrize(("mean", "seeds"), [(0, 12_800), (-10, 200), (10, 200), (1e12, 100)])
def test_any_mean_can_reach_a_precision(mean, seeds):
    noise = np.random.default_rng(0).normal(size=100)
    costs = mean + 1.1 * (noise - noise.mean()) / noise.std()
    standing = CostStanding.of(costs[:30], 1) + CostStanding.of(costs[30:], 1)
    assert standing.squares == pytest.approx(121, rel=1e-3)
    assert 100 * 2 ** doublings_to(0.02, standing.outlook()) == seeds


def test_the_reports_commands_give_the_same_rows(tmp_path):
    block = {"name": "first-choice", "label": "plain, simple", "patience": "10..1000:log"}
    problems = [{"name": "tsp", "instance": [1, 2], "n": 9}, "queens"]
    sweep = {"name": "again", "solver": block, "problem": problems, "sample": 3, "seeds": 5, "max_evaluations": 500}
    assert len(run(sweep, tmp_path / "first")) == 45
    (commands,) = rerun_commands(Manifest.read(tmp_path / "first").sweeps)
    for command in commands.splitlines()[:-1]:
        queensweep(*shlex.split(command)[1:], cwd=tmp_path)
    assert_same_rows(tmp_path / "first", tmp_path / "results/again")


@solvers.deterministic
def in_order(search):
    search.cost(np.arange(search.n))


@pytest.mark.parametrize("seeds", ["auto", "5..9"])
def test_a_deterministic_solver_runs_once(tmp_path, seeds):
    runs = run(None, tmp_path, solver=in_order, seeds=seeds)
    assert runs["seed"].tolist() == [0 if seeds == "auto" else 5]
    assert sum(map(len, Folder(tmp_path).stored().values())) == 1


def test_the_listings_name_every_problem_and_every_choice():
    listed = queensweep("problems", "--format", "csv").stdout
    assert {line.partition(",")[0] for line in listed.splitlines()[1:]} == set(solvers.PROBLEMS)
    about = queensweep("solvers", "ga").stdout
    assert "uniform" in about and "pmx" in about
