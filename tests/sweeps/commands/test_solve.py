import inspect
import itertools
import re
from xml.etree import ElementTree

import pytest
from commands import ROOT, queensweep
from PIL import Image

from queensweep import solvers, sweeps
from queensweep.solvers import Bits, Problem
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.running.single_run import PlannedRun, drawing_of

OWN = f"{ROOT / 'examples' / 'climb.py'}:climb"


def debts(n, rate: float = 0.5):
    return Problem(Bits(n), lambda bits: -rate * bits.sum() - 0.125, target=None)


def pairs(board):
    return [(i, j) for i, j in itertools.combinations(range(len(board)), 2) if abs(board[i] - board[j]) in (0, j - i)]


def drawn(text):
    return [re.search("[QX]", line).start() // 2 for line in text.splitlines() if re.fullmatch("[.QX ]+", line)]


@pytest.mark.parametrize("solver", [*solvers.NAMES, OWN])
def test_it_is_the_run_that_a_sweep_stores(tmp_path, solver):
    sweep = {"solver": solver, "n": 7, "seeds": 9, "max_iterations": 400}
    row = sweeps.run(sweep, out=tmp_path, engine="local", progress=False).iloc[8]
    run = sweeps.solve(solver, n=7, seed=8, max_iterations=400)
    assert run.configuration.id == row["config"]
    for name in ("status", "iterations", "evaluations", "restarts", "best_cost"):
        assert getattr(run, name) == row[name]
    assert not run.solved or run.board.tolist() == row["solution"].tolist()


@pytest.mark.parametrize(
    ("problem", "solver", "values"),
    [
        ("tsp", "annealing", {"instance": 3}),
        ("trap", "ga", {"block": 4, "population": 10}),
        ("colouring", "steepest", {"colours": 2}),
        (debts, "one-plus-one", {"rate": 0.25}),
    ],
)
def test_it_is_the_run_that_a_sweep_stores_on_any_problem(tmp_path, problem, solver, values):
    of_solver = {key: value for key, value in values.items() if key == "population"}
    of_problem = {"name": problem} | {key: value for key, value in values.items() if key != "population"}
    sweep = {"problem": of_problem, "solver": {"name": solver, **of_solver}, "n": 12, "seeds": 3, "max_iterations": 50}
    row = sweeps.run(sweep, out=tmp_path, engine="local", progress=False).iloc[2]
    run = sweeps.solve(solver, n=12, seed=2, problem=problem, max_iterations=50, **values)
    assert run.configuration.id == row["config"]
    for name in ("status", "iterations", "evaluations", "restarts", "best_cost"):
        assert getattr(run, name) == row[name]
    assert drawing_of(run.planned.instance, run.best).cost == row["best_cost"] == run.trace[-1, 2]


@pytest.mark.parametrize("solver", [*solvers.NAMES, OWN])
def test_the_best_board_of_an_unsolved_run_is_found_again(solver):
    for seed in range(5):
        run = sweeps.solve(solver, n=30, seed=seed, max_iterations=12)
        assert len(pairs(run.best.tolist())) == run.best_cost


def test_it_is_found_though_the_trace_is_thinned():
    run = sweeps.solve("annealing", n=8000, max_iterations=300_000, min_temperature=0.5)
    assert len(run.trace) > 1000 and solvers.cost(run.best) == run.best_cost < solvers.cost(run.board)


def test_a_best_that_was_left_behind_is_shown_beside_the_final_candidate(tmp_path):
    (tmp_path / "line.tsp").write_text(
        "DIMENSION: 9\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n" + "".join(f"{k} {k} 0\n" for k in range(1, 10))
    )
    flags = "solve --problem tsp --solver annealing --set file=line.tsp --set target=1 --max-iterations 500"
    hot = "--set temperature=1000 --set min_temperature=1000"
    printed = queensweep(*f"{flags} {hot} --output a.svg".split(), cwd=tmp_path).stdout
    costs = re.findall(r"The (final|best) candidate, of cost (\d+)", printed)
    tours = [list(map(int, line.split())) for line in re.findall("cities, from 0: (.*)", printed)]
    lengths = [sum(abs(a - b) for a, b in itertools.pairwise([*tour, tour[0]])) for tour in tours]
    assert costs == [("final", str(lengths[0])), ("best", str(lengths[1]))] and lengths[1] < lengths[0]
    assert f"best_cost    {lengths[1]}\n" in printed
    assert (tmp_path / "a.svg").read_text().count('id="axes_') == 2


def test_a_users_problem_is_drawn_listed_and_animated_with_real_costs(tmp_path):
    (tmp_path / "mine.py").write_text("from queensweep.solvers import Bits, Problem\n" + inspect.getsource(debts))
    flags = "solve --problem mine.py:debts --n 6 --set population=4 --max-iterations 2 --top 3 --animate a.gif"
    rows = [line.split() for line in queensweep(*flags.split(), cwd=tmp_path).stdout.splitlines()[-3:]]
    assert [float(row[1]) for row in rows] == [-0.5 * row[2:].count("1") - 0.125 for row in rows]
    assert Image.open(tmp_path / "a.gif").n_frames == 3


def test_a_parameter_of_both_the_solver_and_the_problem_must_be_told_apart():
    def twin(n, mutations: float = 1.0):
        return Problem(Bits(n), lambda bits: mutations)

    with pytest.raises(sweeps.BadInput, match="both the solver and the problem"):
        sweeps.solve("one-plus-one", problem=twin, mutations=2)
    run = sweeps.solve("one-plus-one", problem={"name": twin, "mutations": 3}, mutations=2, max_iterations=1)
    assert (run.best_cost, run.configuration.values["mutations"]) == (3, 2)


def test_the_board_is_a_grid_while_it_fits_and_else_a_list():
    board = sweeps.solve("min-conflicts", n=30, seed=1).board.tolist()
    flags = ["solve", "--solver", "min-conflicts", "--n", "30", "--seed", "1"]
    assert drawn(queensweep(*flags, env={"COLUMNS": "60"}).stdout) == board
    assert f"columns: {' '.join(map(str, board))}\n" in queensweep(*flags, env={"COLUMNS": "58"}).stdout


def test_top_lists_the_best_members_with_cost_and_fitness():
    rows = [line.split() for line in queensweep("solve", "--top", "10").stdout.splitlines()[-10:]]
    costs = [len(pairs(list(map(int, row[3:])))) for row in rows]
    assert [int(row[1]) for row in rows] == costs == sorted(costs) and costs[0] == 0
    assert [float(row[2]) for row in rows] == pytest.approx([1 / (2 * cost) if cost else 2 for cost in costs], 1e-3)


def test_files_show_the_board_and_mark_attacks(tmp_path):
    flags = ["solve", "--solver", "row-climb", "--n", "12", "--max-iterations", "0"]
    board = sweeps.solve("row-climb", n=12, max_iterations=0).board.tolist()
    for name in ("a.txt", "a.PNG", "new/a.svg"):
        queensweep(*flags, "--output", tmp_path / name)
    text = (tmp_path / "a.txt").read_text()
    assert drawn(text) == board
    assert {row for row, line in enumerate(text.splitlines()) if "X" in line} == {
        row for pair in pairs(board) for row in pair
    }
    assert Image.open(tmp_path / "a.PNG").format == "PNG"
    assert ElementTree.parse(tmp_path / "new" / "a.svg").getroot().tag.endswith("svg")


def test_an_animation_replays_the_run(tmp_path):
    planned = PlannedRun.of(make_plan(sweeps.Sweep(solver="steepest", n=10)), 2)
    run = planned.run()
    frames = list(planned.replay(run))
    assert (frames[0][0], frames[-1][0]) == (0, run.iterations)
    assert len(pairs(frames[0][1].tolist())) == run.trace[0, 2] and not pairs(frames[-1][1].tolist())
    queensweep("solve", "--solver", "steepest", "--n", "10", "--seed", "2", "--animate", tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames == len(frames) > 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--n 300 --output a.png", "too large to draw"),
        ("--n 200 --animate a.gif", "too large to draw"),
        ("--problem colouring --n 2001 --output a.svg", "allows n up to 2,000"),
        ("--problem tsp --solver row-climb", "row-climb"),
        ("--problem tsp --set file=none.tsp", "none.tsp"),
        ("--output a.jpg", ".txt, .png, .svg"),
        ("--solver steepest --top 3", "not a population"),
        ("--n 8,9", "2 configurations"),
        ("--n 3", "no board of 3 queens"),
        ("--seed -1", "out of range"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_the_run(tmp_path, flags, message):
    done = queensweep("solve", *flags.split(), cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout and not list(tmp_path.iterdir())
