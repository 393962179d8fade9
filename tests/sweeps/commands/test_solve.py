import itertools
import re
from xml.etree import ElementTree

import pytest
from commands import ROOT, queensweep
from PIL import Image

from queensweep import solvers, sweeps
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.running.single_run import PlannedRun

OWN = f"{ROOT / 'examples' / 'climb.py'}:climb"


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
        ("--output a.jpg", ".txt, .png, .svg"),
        ("--solver steepest --top 3", "not a population"),
        ("--n 8,9", "2 configurations"),
        ("--n 3", "no solution"),
        ("--seed -1", "out of range"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_the_run(tmp_path, flags, message):
    done = queensweep("solve", *flags.split(), cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout and not list(tmp_path.iterdir())
