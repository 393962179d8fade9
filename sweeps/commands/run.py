"""`queensweep run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from .. import machine
from ..errors import BadInput, SweepError
from ..notes import note
from . import options
from .output import print_summary, print_table

if TYPE_CHECKING:
    from ..reading.results import Results
    from ..running.dry_run import Forecast

TIME_UNITS = ((86400, "days"), (3600, "h"), (60, "min"))


def run(
    sweep: Annotated[
        str | None, Argument(metavar="SWEEP", help="A TOML file or a preset; flags override it. Default: articles.")
    ] = None,
    solver: options.Solvers = None,
    problem: options.Problems = None,
    n: options.Sizes = None,
    seeds: Annotated[
        str | None,
        Option(
            metavar="COUNT|RANGE", help="100 means seeds 0..99; 100..199 names them. Default: auto, enough to compare."
        ),
    ] = None,
    precision: options.Precision = None,
    sample: Annotated[
        str | None, Option(metavar="COUNT", help="Draw this many settings of the swept parameters, instead of all.")
    ] = None,
    settings: options.Settings = None,
    max_iterations: options.MaxIterations = None,
    max_evaluations: options.MaxEvaluations = None,
    max_seconds: options.MaxSeconds = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The results folder. Default: results/NAME.")] = None,
    engine: options.Engine = "auto",
    workers: options.Workers = None,
    address: options.Address = None,
    format: options.Format = "table",
    report: Annotated[bool, Option(help="Write DIR/report/index.html at the end.")] = True,
    dry_run: Annotated[bool, Option("--dry-run", help="List the work and estimate its cost; write nothing.")] = False,
) -> None:
    """Run what the results folder lacks of a sweep, print the summary and write the report.

    \b
    VALUES: 8   8,10,12   8..30   8..30:2   8..1024:x2   4n   none
    With --sample, also the intervals 0.9..1.0 and 0.01..10:log
    Presets: articles, classroom, ga-parameters, operators, problems, scaling
    """
    from ..planning.blocks import Overrides
    from ..planning.sweep import PRESETS
    from ..plugins import make_own_plan
    from ..running.engines.placement import Placement

    overrides = Overrides(
        solver=solver or (),
        problem=problem or (),
        n=n,
        seeds=seeds,
        precision=precision,
        sample=sample,
        settings=settings or (),
        max_iterations=max_iterations,
        max_evaluations=max_evaluations,
        max_seconds=max_seconds,
    )
    placement, asked = Placement(engine, workers, address), overrides.applied_to(sweep)
    plan = make_own_plan(asked, overrides)

    from ..reading.results import read_just
    from ..running.planners import seed_planner
    from ..running.runner import carry_out, folder_for

    folder = folder_for(plan, out)
    for text in plan.notes:
        note(text)
    if dry_run:
        from ..running.dry_run import forecast

        _print_forecast(forecast(plan, folder, workers), plan.precision, format)
        return

    # The command as typed gives the same rows anywhere, unless it reads a file or leaves the seeds to `auto`.
    repeatable = (sweep is None or asked.base == PRESETS) and (plan.precision or not plan.auto)
    command = machine.command_line(["queensweep", *sys.argv[1:]]) if repeatable else None
    ending = carry_out(plan, folder, placement, note, command=command, make_planner=seed_planner)
    found = read_just(folder, ending.plan.requests)
    print_summary(found, format)
    for text in ending.notes:
        note(text)
    if report:
        announce_report(found)
    if len(found.failed) or ending.fell_short:
        raise Exit(1)


def announce_report(found: "Results") -> None:
    from ..reading.reporting import write_report

    try:
        note(f"Report: {write_report(found)}")
    except BadInput as error:  # by now the work is done, which status 2 would deny
        raise SweepError(f"{error} (`queensweep report --out`)") from None


def _print_forecast(forecast: "Forecast", precision: float | None, format: str) -> None:
    from rich.filesize import decimal

    from ...analysis import display
    from ..planning.blocks import QUEENS

    table = forecast.configurations
    if format == "table":
        shown = table.drop(columns=["config", "version", "seconds"]).assign(
            time=table["seconds"].map(display.duration, "ignore").fillna("")
        )
        if set(shown["problem"]) == {QUEENS}:
            shown = shown.drop(columns="problem")
        print_table(shown, format, right=["time"])
    else:
        print_table(table, format)
    total = (
        f"{display.count(len(table), 'configuration')}; {table['to_do'].sum():,} of {table['requested'].sum():,} runs "
        f"to do: {'at least' if forecast.at_least else 'about'} {_span(forecast.seconds)} on "
        f"{display.count(forecast.workers, 'worker')}, and about {decimal(forecast.bytes)} of disk."
    )
    if forecast.seconds_after is not None and precision:
        total += f" Reaching the precision then takes roughly {_span(forecast.seconds_after)} more."
    elif forecast.seconds_after is not None:
        total += f" Seeds are then added until they suffice, for at most about {_span(forecast.seconds_after)} more."
    if format == "table":
        print(total)
    else:
        note(total)


def _span(seconds: float) -> str:
    """A time in the largest unit of which it is at least two."""
    seconds = max(seconds, 0.1)
    size, unit = next(((size, unit) for size, unit in TIME_UNITS if seconds >= 2 * size), (1, "s"))
    return f"{seconds / size:,.0f} {unit}" if seconds >= 10 * size else f"{seconds / size:.1f} {unit}"
