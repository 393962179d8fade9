"""`queensweep tune`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .. import machine
from ..notes import note
from . import options
from .output import print_summary
from .run import announce_report


def tune(
    sweep: Annotated[str | None, Argument(metavar="SWEEP", help="A TOML file or a preset; flags override it.")] = None,
    solver: options.Solvers = None,
    problem: options.Problems = None,
    n: options.Sizes = None,
    settings: options.Settings = None,
    effort: Annotated[
        str | None,
        Option(metavar="COUNT", help="Each solver's evaluations for the search. Default: some ten seconds' worth."),
    ] = None,
    seed: Annotated[str, Option(metavar="NUMBER", help="Another number makes another search.")] = "0",
    seeds: Annotated[
        str | None, Option(metavar="COUNT|RANGE", help="The fresh seeds for winners and defaults. Default: auto.")
    ] = None,
    precision: options.Precision = None,
    max_iterations: options.MaxIterations = None,
    max_evaluations: options.MaxEvaluations = None,
    max_seconds: options.MaxSeconds = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The results folder. Default: results/NAME-tuning.")] = None,
    engine: options.Engine = "auto",
    workers: options.Workers = None,
    address: options.Address = None,
    format: options.Format = "table",
    report: Annotated[bool, Option(help="Write DIR/report/index.html at the end.")] = True,
) -> None:
    """Search each solver's parameters on equal effort, confirm the winners on fresh seeds, and write DIR/tuned.toml.

    \b
    What is swept is searched: 0.9..1.0   0.01..10:log   4..400:log   0.5n..8n   pmx,order
    A solver with nothing swept is searched over the ranges that its parameters declare.
    """
    from ..planning.blocks import Overrides
    from ..running.engines.placement import Placement

    overrides = Overrides(
        solver=solver or (),
        problem=problem or (),
        n=n,
        seeds=seeds,
        precision=precision,
        settings=settings or (),
        max_iterations=max_iterations,
        max_evaluations=max_evaluations,
        max_seconds=max_seconds,
    )
    placement = Placement(engine, workers, address)

    from ..reading.results import read_just
    from ..running.runner import folder_for
    from ..tuning.carrying_out import tune_in
    from ..tuning.preparation import prepare
    from ..tuning.tuned_file import TUNED_FILE

    tuning = prepare(sweep, overrides, effort, seed)
    folder = folder_for(tuning.examples, out)
    command = machine.command_line(["queensweep", *sys.argv[1:]])
    ending = tune_in(tuning, folder, placement, note, command=command)
    found = read_just(folder, ending.plan.requests)
    print_summary(found, format)
    for text in ending.notes:
        note(text)
    note(f"Winners: {folder.path / TUNED_FILE}")
    if report:
        announce_report(found)
    if len(found.failed) or ending.fell_short:
        raise Exit(1)
