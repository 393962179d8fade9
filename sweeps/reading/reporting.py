"""Writing the report on some results, and describing their failed runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from ... import analysis
from ...analysis import display
from ..errors import BadInput, SweepError
from ..store.manifest import Entry
from .example import example_of
from .rerun import rerun_commands
from .results import Results

ERRORS_SHOWN = 5


def write_report(
    found: Results, out: str | Path | None = None, figure_width: float | None = None, font_size: float | None = None
) -> Path:
    """A width or a size of None is the report's default."""
    from ...analysis.figures import style

    figure_width = style.WIDTH if figure_width is None else figure_width
    font_size = style.FONT_SIZE if font_size is None else font_size
    try:
        style.check_format(figure_width, font_size)
    except ValueError as error:
        raise BadInput(str(error)) from None
    drawing, note = example_of(found)
    with writing_report(found.folders[0].path / "report" if out is None else Path(out).expanduser()) as place:
        return analysis.report(
            found.study,
            place,
            title=", ".join(dict.fromkeys(entry.name for entry in found.sweeps)),
            figure_width=figure_width,
            font_size=font_size,
            drawing=drawing,
            drawing_note=note,
            failures=found.failures(),
            missing=found.missing,
            notes=found.notes,
            commands=rerun_commands(found.sweeps),
            versions=versions_behind(found.sweeps),
        )


@contextmanager
def writing_report(out: Path) -> Iterator[Path]:
    """Turn a failure to write in `out` into an error for the user."""
    try:
        yield out
    except FileExistsError as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise SweepError(f"cannot write the report in {out}: {error.strerror or error}") from None


def versions_behind(sweeps: Sequence[Entry]) -> dict[str, str]:
    """The processors and package versions that ran the sweeps, and the versions that analyse them here."""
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
