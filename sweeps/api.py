"""Running a sweep and reading its results, from Python. The commands are thin calls of these and their parts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import SweepError
from .notes import note
from .planning.blocks import Overrides
from .planning.sweep import SweepLike
from .plugins import make_own_plan
from .reading import results
from .reading.loading import spread_frame
from .reading.reporting import describe_failures, write_report
from .running.engines.placement import Placement
from .running.planners import seed_planner
from .running.rounds import Ending
from .running.runner import carry_out, folder_for
from .store.folder import Folder
from .tuning.carrying_out import tune_in
from .tuning.preparation import prepare

Folders = str | Path


def run(
    sweep: SweepLike | None = None,
    *,
    solver: Any = (),
    problem: Any = (),
    out: str | Path | None = None,
    n: Any = None,
    seeds: Any = None,
    precision: float | str | None = None,
    sample: int | str | None = None,
    max_iterations: Any = None,
    max_evaluations: Any = None,
    max_seconds: Any = None,
    engine: str = "auto",
    workers: int | None = None,
    address: str | None = None,
    report: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Run what the folder `out` (default `results/NAME`) lacks of a sweep, and return its runs, as `load` does.

    `sweep` is a TOML file, a preset's name, a dict or a `Sweep`. The keywords `solver`, `problem`, `n`, `seeds`,
    `precision`, `sample` and the three budgets override its keys, and can make a sweep by themselves. A solver or a
    problem is a name, a function, a dict of `name` and parameter values, or a list of those.

    Seeds that are not named are added until they suffice, or until each ERT (with no target, each mean cost) is known
    to the relative half-width `precision`; a note names any configuration that cannot get there. Runs that raise come
    back with the status "failed"; if no run did anything else, this raises `SweepError` with a traceback.
    """
    placement = Placement(engine, workers, address)
    budgets = {"max_iterations": max_iterations, "max_evaluations": max_evaluations, "max_seconds": max_seconds}
    overrides = Overrides(
        solver=solver, problem=problem, n=n, seeds=seeds, precision=precision, sample=sample, **budgets
    )
    plan = make_own_plan(overrides.applied_to(sweep), overrides)
    for text in plan.notes:
        note(text)
    folder = folder_for(plan, out)
    ending = carry_out(plan, folder, placement, note if progress else lambda _: None, progress, None, seed_planner)
    return _runs_of(folder, ending, report)


def tune(
    sweep: SweepLike | None = None,
    *,
    solver: Any = (),
    problem: Any = (),
    out: str | Path | None = None,
    n: Any = None,
    effort: float | str | None = None,
    seed: int = 0,
    seeds: Any = None,
    precision: float | str | None = None,
    max_iterations: Any = None,
    max_evaluations: Any = None,
    max_seconds: Any = None,
    engine: str = "auto",
    workers: int | None = None,
    address: str | None = None,
    report: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Search what a sweep sweeps, on `effort` evaluations for each solver, and write the winners to `out/tuned.toml`.

    A solver with nothing swept is searched over the ranges that its parameters declare. Another `seed` makes another
    search. Winners and defaults then run on fresh `seeds`, labelled "tuned NAME" and "default NAME". The other
    arguments are those of `run`, and `out` defaults to `results/NAME-tuning`.

    It returns the runs, as `load` does. The column `search` marks those of the search, which `analysis` keeps out of
    everything but parameter effects.
    """
    placement = Placement(engine, workers, address)
    budgets = {"max_iterations": max_iterations, "max_evaluations": max_evaluations, "max_seconds": max_seconds}
    overrides = Overrides(solver=solver, problem=problem, n=n, seeds=seeds, precision=precision, **budgets)
    tuning = prepare(sweep, overrides, effort, seed)
    folder = folder_for(tuning.examples, out)
    ending = tune_in(tuning, folder, placement, note if progress else lambda _: None, progress)
    return _runs_of(folder, ending, report)


def _runs_of(folder: Folder, ending: Ending, report: bool) -> pd.DataFrame:
    found = results.read_just(folder, ending.plan.requests, whole=True)
    if report:
        write_report(results.read_just(folder, ending.plan.requests))
    if len(found.failed) and not found.rows:
        raise SweepError(describe_failures(found))
    if len(found.failed):
        note(describe_failures(found))
    for text in (*found.notes, *ending.notes):
        note(text)
    return spread_frame(found)


def load(*folders: Folders, where: Sequence[str] = (), all_versions: bool = False) -> pd.DataFrame:
    """A row per run, by configuration and seed, with a column for each parameter and metric.

    Runs that raised have the status "failed". In an unfinished sweep, `waiting` marks the rows past a configuration's
    first pending seed, which statistics leave out. `where` takes conditions such as "n=8..20". Of each solver only the
    version last run is given, unless `all_versions`.
    """
    found = results.read(folders, where, all_versions, whole=True)
    for text in found.notes:
        note(text)
    return spread_frame(found)


def load_traces(*folders: Folders, where: Sequence[str] = (), all_versions: bool = False) -> pd.DataFrame:
    """The best cost at the start, at each improvement and at the end, of each configuration's first 100 seeds."""
    return results.read(folders, where, all_versions).traces()


def load_failures(*folders: Folders, where: Sequence[str] = (), all_versions: bool = False) -> pd.DataFrame:
    """The runs that raised or crashed, with their tracebacks."""
    return results.read(folders, where, all_versions).failures()


def status(*folders: Folders, all_versions: bool = False) -> pd.DataFrame:
    """A row per configuration: how many runs were `requested`, and are `done`, `missing` and `failed`."""
    return results.read(folders, (), all_versions).status()


def report(
    *folders: Folders,
    out: str | Path | None = None,
    where: Sequence[str] = (),
    all_versions: bool = False,
    figure_width: float | None = None,
    font_size: float | None = None,
) -> Path:
    """Write the report on some folders to `out` (default `report/` in the first), and return its page.

    No figure is wider than `figure_width` inches (default 7.2), and their text has `font_size` points (default 8).
    """
    return write_report(results.read(folders, where, all_versions), out, figure_width, font_size)
