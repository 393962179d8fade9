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
    from ...analysis.text.candidates import Drawing
    from ..running.single_run import PlannedRun, SingleRun

HISTORY_FORMATS = {".png": {}, ".svg": {}, ".pdf": {}}


def solve(
    solver: Annotated[
        str | None,
        Option(metavar="NAME", help="A built-in solver, or file.py:function. Default: steady-ga on queens, else ga."),
    ] = None,
    problem: Annotated[str, Option(metavar="NAME", help="A built-in problem, or file.py:function.")] = "queens",
    n: Annotated[str | None, Option("--n", "-n", metavar="SIZE", help="The instance's size. Default: 8.")] = None,
    seed: Annotated[str, Option(metavar="NUMBER", help="The seed.")] = "0",
    settings: options.Settings = None,
    max_iterations: options.MaxIterations = None,
    max_evaluations: options.MaxEvaluations = None,
    max_seconds: options.MaxSeconds = None,
    top: Annotated[int | None, Option(min=1, metavar="COUNT", help="List a GA's best members.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write what it found: .txt, .png or .svg.")] = None,
    animate: Annotated[Path | None, Option(metavar="FILE.gif", help="Show the search beside its cost curve.")] = None,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Draw its costs and diversity as it went: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Make one run, the very one that a sweep stores for this seed, and draw what it found."""
    from ..planning.blocks import QUEENS, Overrides
    from ..planning.grammar import match_name
    from ..planning.sweep import Sweep
    from ..plugins import make_own_plan

    overrides = Overrides(
        solver=[solver or ("steady-ga" if match_name(problem, [QUEENS]) else "ga")],
        problem=[problem],
        n=n,
        settings=settings or (),
        max_iterations=max_iterations,
        max_evaluations=max_evaluations,
        max_seconds=max_seconds,
    )
    plan = make_own_plan(Sweep(origin="solve"), overrides)

    from ...analysis.text.candidates import cannot_write
    from ..running.batches import closing_own_workers
    from ..running.single_run import PlannedRun

    planned = PlannedRun.of(plan, seed)
    _refuse_what_cannot_be_shown(planned, top, output, animate)
    if history and (why := cannot_write(history, "", 0, HISTORY_FORMATS)):
        raise BadInput(f"--history: {why}")
    for text in plan.notes:
        note(text)
    with closing_own_workers():
        run = planned.run()
        _print_counts(run)
        drawings = _findings(run)
        print(_text(drawings, shutil.get_terminal_size().columns))
        if top:
            _print_members(run, top)
        try:
            if output:
                _write_findings(run, drawings, output)
            if animate:
                _write_animation(run, animate)
            if history:
                _write_history(run, history)
        except OSError as error:
            raise SweepError(f"cannot write {error.filename}: {error.strerror}") from None


def _refuse_what_cannot_be_shown(
    planned: "PlannedRun", top: int | None, output: Path | None, animate: Path | None
) -> None:
    from ...analysis.text.candidates import MOVIES, STILLS, cannot_write

    if top and "population" not in planned.configuration.values:
        raise BadInput(f"--top: {planned.solver.name} has one candidate, not a population; use it with a GA")
    for flag, path, formats in (("--output", output, STILLS), ("--animate", animate, MOVIES)):
        if path and (why := cannot_write(path, planned.instance.problem.picture, planned.instance.n, formats)):
            raise BadInput(f"{flag}: {why}")


def _print_counts(run: "SingleRun") -> None:
    from ...analysis.display import duration

    print(escape.terminal(f"{run.configuration} seed={run.seed}"))
    counts = {name: str(getattr(run, name)) for name in ("status", "iterations", "evaluations", "restarts")}
    counts |= {name: f"{value:.12g}" for name, value in {"best_cost": run.best_cost, **run.metrics}.items()}
    counts["time"] = duration(run.seconds)
    for name, value in counts.items():
        print(f"{escape.terminal(name):12} {value}")
    print()


def _findings(run: "SingleRun") -> dict[str, "Drawing"]:
    """The best candidate, and the final one if that is worse, under the keys "best" and "final"."""
    from ...solvers.contract import same_cost
    from ..running.single_run import drawing_of

    final = drawing_of(run.planned.instance, run.board)
    if same_cost(final.cost, run.best_cost):
        return {"best": final}
    if run.best is None:
        return {"final": final}
    return {"final": final, "best": drawing_of(run.planned.instance, run.best)}


def _text(drawings: dict[str, "Drawing"], width: int, *, every_fault: bool = False) -> str:
    from ...analysis.text.candidates import FAULTS_LISTED, candidate_text

    parts = []
    for name, drawing in drawings.items():
        noun = "board" if drawing.picture == "board" else "candidate"
        heading = f"The {name} {noun}, of cost {drawing.cost:.12g}:\n" if "final" in drawings else ""
        parts.append(heading + candidate_text(drawing, width, None if every_fault else FAULTS_LISTED))
    return "\n\n".join(parts)


def _print_members(run: "SingleRun", top: int) -> None:
    from pandas import DataFrame

    from ...analysis.text.candidates import spaced
    from ...solvers import fitness
    from ..running.single_run import drawings_of

    members = drawings_of(run.planned.instance, run.boards[:top])
    table = {"rank": range(1, len(members) + 1), "cost": [f"{member.cost:.12g}" for member in members]}
    genes = [spaced(member.candidate) for member in members]
    if run.planned.instance.problem.picture == "board":
        table |= {"fitness": [f"{fitness(int(member.cost)):.4g}" for member in members], "board": genes}
    else:
        table["candidate"] = genes
    print()
    print_table(DataFrame(table), "table", right=["cost", "fitness"])


def _title(run: "SingleRun") -> str:
    parts = run.configuration.pair, run.planned.instance.name, f"n = {run.configuration.n}", f"seed {run.seed}"
    return ", ".join(part for part in parts if part)


def _write_findings(run: "SingleRun", drawings: dict[str, "Drawing"], path: Path) -> None:
    from ...analysis.text.candidates import FILE_WIDTH

    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".txt":
        path.write_text(_text(drawings, FILE_WIDTH, every_fault=True) + "\n")
    else:
        from ...analysis.figures.candidate_files import write_picture

        write_picture(drawings, path, _title(run))
    note(f"Wrote {path}.")


def _write_animation(run: "SingleRun", path: Path) -> None:
    import numpy as np

    from ...analysis.figures.candidate_files import write_animation
    from ..running.single_run import drawings_of

    iterations, candidates = zip(*run.planned.replay(run), strict=True)
    frames = list(zip(iterations, drawings_of(run.planned.instance, np.array(candidates)), strict=True))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_animation(frames, run.trace[:, [0, 2]], path, _title(run))
    note(f"Wrote {path}.")


def _write_history(run: "SingleRun", path: Path) -> None:
    from pandas import DataFrame

    from ...analysis.figures.history import write_history

    rows = run.planned.history_of(run)
    if not rows:
        raise SweepError("there is no history to draw: the run costed nothing, or was killed for hanging")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_history(DataFrame(rows), path, _title(run), run.planned.instance.problem.cost_name)
    note(f"Wrote {path}.")
