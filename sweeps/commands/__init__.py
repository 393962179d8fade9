"""The `queensweep` command. Each command imports its libraries only when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import wraps
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from ..errors import SweepError
from ..notes import note
from . import export, options, problems, report, reproduce, run, solve, solvers, status, summary, tune, verify

app = typer.Typer(
    help="Seeded sweeps of metaheuristics, on N-Queens and other problems. Start with `queensweep run`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    """Turn the errors that a user can meet into a message and an exit status, with no traceback."""

    @wraps(command)
    def guarded(**arguments: object) -> None:
        try:
            command(**arguments)
        except SweepError as error:
            note(f"error: {error}")
            raise typer.Exit(error.exit_status) from None
        except BrokenPipeError:
            raise  # Typer ends quietly
        except OSError as error:
            note(f"error: {error}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt as interruption:
            note(str(interruption) or "Interrupted; repeat the command to go on.")
            sys.stdout.flush()
            os._exit(130)  # without waiting for a thread that is still compiling

    return guarded


for command in (
    run.run,
    tune.tune,
    summary.summary,
    report.report,
    reproduce.reproduce,
    solve.solve,
    solvers.solvers,
    problems.problems,
    status.status,
    verify.verify,
    export.export,
):
    app.command(cls=options.Command)(_with_exit_status(command))


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("queensweep", version("queensweep"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Imports make many objects and no garbage. Searching them for garbage, as they are made and again at exit, would
    # take a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we need no BLAS threads, and starting them takes time
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    # Both signals interrupt, even in a background job, which its shell starts with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(prog_name="queensweep")
