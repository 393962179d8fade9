"""Running a sweep and reading its results, from Python. The commands are thin calls of these and their parts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from .. import analysis, solvers
from ..analysis import display
from . import results
from .blocks import Overrides, as_toml
from .engines.placement import Placement
from .errors import BadInput, SweepError
from .frames import in_order, to_frame
from .notes import note
from .plan import make_plan
from .results import Results
from .runner import carry_out, folder_for
from .spread import metric_column, metric_names, parameter_columns, spread
from .store import schema
from .store.manifest import Entry
from .sweep import SweepLike, as_sweep, folder_name

Folders = str | Path
ERRORS_SHOWN = 5


def run(
    sweep: SweepLike = "articles",
    *,
    out: str | Path | None = None,
    n: Any = None,
    seeds: Any = None,
    engine: str = "auto",
    workers: int | None = None,
    address: str | None = None,
    report: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Run what the folder `out` (default `results/NAME`) lacks of a sweep, and return its runs, as `load` does.

    `sweep` is a TOML file, a preset's name, a dict or a `Sweep`; `n` and `seeds` override its own. Runs that raise
    come back with the status "failed"; if no run did anything else, this raises `SweepError` with a traceback.
    """
    placement = Placement(engine, workers, address)
    plan = make_plan(as_sweep(sweep), Overrides(n=n, seeds=seeds))
    for text in plan.notes:
        note(text)
    folder = folder_for(plan, out)
    carry_out(plan, folder, placement, note if progress else lambda _: None, progress)
    found = results.read_just(folder, plan.requests, whole=True)
    if report:
        write_report(results.read_just(folder, plan.requests))
    if len(found.failed) and not found.rows:
        raise SweepError(describe_failures(found))
    if len(found.failed):
        note(describe_failures(found))
    for text in found.notes:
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
    *folders: Folders, out: str | Path | None = None, where: Sequence[str] = (), all_versions: bool = False
) -> Path:
    """Write the report on some folders to `out` (default `report/` in the first), and return its page."""
    return write_report(results.read(folders, where, all_versions), out)


def write_report(found: Results, out: str | Path | None = None) -> Path:
    with writing_report(found.folders[0].path / "report" if out is None else Path(out).expanduser()) as place:
        return analysis.report(
            found.study,
            place,
            title=", ".join(dict.fromkeys(entry.name for entry in found.sweeps)),
            traces=found.traces(),
            failures=found.failures(),
            missing=found.missing,
            own_counts=_own_counts(found),
            notes=found.notes,
            commands=list(dict.fromkeys(map(reproducing_command, found.sweeps))),
            versions=versions_behind(found.sweeps),
        )


@contextmanager
def writing_report(out: Path) -> Iterator[Path]:
    try:
        yield out
    except FileExistsError as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise SweepError(f"cannot write the report in {out}: {error.strerror or error}") from None


def reproducing_command(entry: Entry) -> str:
    file = folder_name(entry.name).replace(" ", "-") + ".toml"
    return entry.command or f"cat > {file} <<'END'\n{as_toml(entry.name, entry.solver)}END\nqueensweep run {file}"


def versions_behind(sweeps: Sequence[Entry]) -> dict[str, str]:
    """What ran the sweeps, and what analysed them."""
    seen: dict[str, dict[str, None]] = {}
    for entry in sweeps:
        for name, value in (entry.versions | {"processor": entry.machine}).items():
            seen.setdefault(name, {})[value] = None
    analysed = {package: version(package) for package in ("pandas", "scipy", "seaborn")}
    return {name: ", ".join(values) for name, values in seen.items()} | analysed


def describe_failures(found: Results) -> str:
    """How many runs failed, and a traceback for each of the commonest kinds of error."""
    failures, configurations = found.failures().sort_values(["seed", "config"]), {c.id: c for c in found.requests}
    kinds = [group for _, group in failures.groupby(failures["error"].astype(str).str.partition(":")[0])]
    lines = [f"{display.count(len(failures), 'run')} failed; the next `run` tries again."]
    for group in sorted(kinds, key=len, reverse=True)[:ERRORS_SHOWN]:
        first = group.iloc[0]
        more = f", and {len(group) - 1:,} more like it" if len(group) > 1 else ""
        lines += [f"Seed {first['seed']} of {configurations[first['config']]}{more}:"]
        lines += [str(first["traceback"] or first["error"]).rstrip()]
    return "\n".join(lines)


def _own_counts(found: Results) -> list[str]:
    """The solvers that charged evaluations themselves."""
    own = {c.id: c.solver for c in found.requests if c.solver not in solvers.NAMES}
    counting = set()
    for folder in found.folders if own else ():
        for part in folder.parts():
            table = folder.runs(part, ["config", "metrics"])
            charged = metric_column(table, "own_evaluations").is_valid()
            counting |= schema.rows_by_config(table.filter(charged)).keys()
    return sorted({own[config] for config in counting & own.keys()})


def spread_frame(found: Results, solutions: bool = True) -> pd.DataFrame:
    def spread_rows() -> pa.Table:
        table = found.take_rows().drop_columns([] if solutions else ["solution"])
        return spread(table, parameter_columns(found.requests), metric_names(table))

    configs = [c.id for c in sorted(found.requests, key=lambda c: (c.solver, c.n, c.params, c.version))]
    return to_frame(in_order(spread_rows(), configs))  # with no table kept here, each column is freed once converted
