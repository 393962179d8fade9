"""Put a sweep's report together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from .. import display
from ..data.study import Runs, Study
from ..figures.style import theme
from ..text import phrases
from ..text.notes import notes as study_notes
from . import gallery, listings, parameter_gallery
from .document import PAGE, Page, Section, write_page
from .findings import findings
from .folder import check_ours
from .method import METHOD


def report(
    runs: Runs,
    out: Path | str,
    *,
    title: str = "N-Queens sweep",
    traces: pd.DataFrame | None = None,
    failures: pd.DataFrame | None = None,
    missing: int = 0,
    notes: Sequence[str] = (),
    commands: Sequence[str] = (),
    versions: Mapping[str, str] | None = None,
) -> Path:
    """Write `out/index.html`, with its figures as PNG and PDF and its tables as CSV, and return the page's path.

    `missing` counts the requested runs that are not there yet. `notes` go at the top, besides those of
    `analysis.notes`; `commands` and `versions` at the end. Raises
    FileExistsError rather than replace a file that no report wrote.
    """
    check_ours(Path(out), PAGE)
    study = Study.of(runs)
    with theme():
        sections = _sections(study, traces) if study.active else []
    sections += [Section("All results", tables=[*listings.summary(study)]), listings.failures(failures)]
    alerts = list(dict.fromkeys([*_incomplete(missing), *study_notes(study), *notes]))
    page = Page(title, _subtitle(study), alerts, findings(study), sections, METHOD, commands, versions or {})
    return write_page(page, Path(out))


def _sections(study: Study, traces: pd.DataFrame | None) -> list[Section]:
    run_lengths = [*gallery.distributions(study), *gallery.convergence(study, traces)]
    return [
        Section("Scaling", [*gallery.scaling(study)], [*listings.growth(study)]),
        Section("Ranking", [*gallery.comparison(study)], [*listings.rankings(study)]),
        Section("Run lengths", run_lengths, [*listings.restarts(study)]),
        Section("Parameters", [*parameter_gallery.pictures(study)], [*listings.tuning(study)]),
    ]


def _subtitle(study: Study) -> str:
    if not study.active:
        return "No run has finished that can be counted yet."
    solvers = display.listing(dict.fromkeys(study.homes[index].name for index in study.active), 5)
    amounts = f"{display.count(len(study.seed), 'run')} of {display.count(len(study.active), 'configuration')}"
    return f"{amounts}: {solvers}, at {phrases.sizes(study.sizes, study.sizes)}."


def _incomplete(missing: int) -> list[str]:
    verb = "is" if missing == 1 else "are"
    return [f"This sweep is incomplete: {display.count(missing, 'requested run')} {verb} missing."] if missing else []
