"""What is said of some results: their report, and the account of their failures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from ... import analysis
from ...analysis import display
from ..errors import BadInput, SweepError
from ..planning.blocks import as_toml
from ..planning.sweep import folder_name
from ..store.manifest import Entry
from .results import Results

ERRORS_SHOWN = 5


def write_report(found: Results, out: str | Path | None = None) -> Path:
    with writing_report(found.folders[0].path / "report" if out is None else Path(out).expanduser()) as place:
        return analysis.report(
            found.study,
            place,
            title=", ".join(dict.fromkeys(entry.name for entry in found.sweeps)),
            traces=found.traces(),
            failures=found.failures(),
            missing=found.missing,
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
