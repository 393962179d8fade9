"""`queensweep solve`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ...analysis import escape
from ..errors import BadInput, SweepError
from ..notes import note
from . import options
from .output import print_table

if TYPE_CHECKING:
    from ..running.single_run import PlannedRun, SingleRun


def solve(
    solver: Annotated[str, Option(metavar="NAME", help="A built-in solver, or file.py:function.")] = "steady-ga",
    n: Annotated[str | None, Option("--n", "-n", metavar="SIZE", help="The board size. Default: 8.")] = None,
    seed: Annotated[str, Option(metavar="NUMBER", help="The seed.")] = "0",
    settings: options.Settings = None,
    max_iterations: options.MaxIterations = None,
    max_evaluations: options.MaxEvaluations = None,
    max_seconds: options.MaxSeconds = None,
    top: Annotated[int | None, Option(min=1, metavar="COUNT", help="List a GA's best members.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the board: .txt, .png or .svg.")] = None,
    animate: Annotated[Path | None, Option(metavar="FILE.gif", help="Show the search beside its cost curve.")] = None,
) -> None:
    """Make one run, the very one that a sweep stores for this seed, and show its board."""
    from ..planning.blocks import Overrides
    from ..planning.plan import make_plan
    from ..planning.sweep import Sweep
    from ..plugins import find_solver

    overrides = Overrides(
        solver=[solver],
        n=n,
        settings=settings or (),
        max_iterations=max_iterations,
        max_evaluations=max_evaluations,
        max_seconds=max_seconds,
    )
    plan = make_plan(Sweep(origin="solve"), overrides, find_solver)

    from ...analysis.text import candidates
    from ...solvers import cost
    from ..running.single_run import PlannedRun

    planned = PlannedRun.of(plan, seed)
    if top and "population" not in planned.configuration.values:
        raise BadInput(f"--top: {planned.solver.name} has one board, not a population; use it with a GA")
    for flag, path, suffixes in (("--output", output, candidates.STILLS), ("--animate", animate, candidates.MOVIES)):
        if path and (why := candidates.cannot_write(path, "board", planned.configuration.n, suffixes)):
            raise BadInput(f"{flag}: {why}")

    run = planned.run()
    _print_counts(run)
    if (final := cost(run.board)) != run.best_cost:
        print(f"The final board, of cost {final}:")
    print(candidates.candidate_text(candidates.Drawing("board", run.board, final), shutil.get_terminal_size().columns))
    if top:
        _print_members(run, top)
    title = f"{planned.solver.name}, n = {planned.configuration.n}, seed {run.seed}"
    try:
        if output:
            _write_board(run, output, title)
        if animate:
            _write_animation(planned, run, animate, title)
    except OSError as error:
        raise SweepError(f"cannot write {error.filename}: {error.strerror}") from None


def _write_board(run: "SingleRun", path: Path, title: str) -> None:
    from ...analysis.text.candidates import FILE_WIDTH, Drawing, candidate_text
    from ...solvers import cost

    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".txt":
        path.write_text(candidate_text(Drawing("board", run.board, 0), FILE_WIDTH, None) + "\n")
    else:
        from ...analysis.figures.candidate_files import write_picture

        write_picture({"": Drawing("board", run.board, cost(run.board))}, path, title)
    note(f"Wrote {path}.")


def _write_animation(planned: "PlannedRun", run: "SingleRun", path: Path, title: str) -> None:
    from ...analysis.figures.candidate_files import write_animation
    from ...analysis.text.candidates import Drawing
    from ...solvers import cost

    frames = [(iteration, Drawing("board", board, cost(board))) for iteration, board in planned.replay(run)]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_animation(frames, run.trace[:, [0, 2]], path, title)
    note(f"Wrote {path}.")


def _print_counts(run: "SingleRun") -> None:
    from ...analysis.display import duration

    print(escape.terminal(f"{run.configuration} seed={run.seed}"))
    counts = {
        name: str(getattr(run, name)) for name in ("status", "iterations", "evaluations", "restarts", "best_cost")
    }
    counts |= {name: f"{value:.12g}" for name, value in run.metrics.items()} | {"time": duration(run.seconds)}
    for name, value in counts.items():
        print(f"{escape.terminal(name):12} {value}")
    print()


def _print_members(run: "SingleRun", top: int) -> None:
    from pandas import DataFrame

    from ...solvers import cost, fitness

    members = run.boards[:top]
    costs = [cost(board) for board in members]
    table = {
        "rank": range(1, len(members) + 1),
        "cost": costs,
        "fitness": [f"{fitness(one):.4g}" for one in costs],
        "board": [" ".join(map(str, board.tolist())) for board in members],
    }
    print()
    print_table(DataFrame(table), "table", right=["fitness"])
