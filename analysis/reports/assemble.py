"""Put a sweep's report together."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from .. import display, escape
from ..data.study import Runs, Study
from ..figures.style import theme
from ..statistics.focus import focus_problem
from ..text import phrases
from ..text.notes import notes as study_notes
from . import gallery, listings, parameter_gallery
from .document import PAGE, Page, Section, slug, write_page
from .findings import findings
from .folder import check_ours
from .method import METHOD
from .overall_gallery import overall_section


def report(
    runs: Runs,
    out: Path | str,
    *,
    title: str = "Sweep",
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
    study = Study.of(runs, traces)
    with theme():
        sections = _sections(study) if study.active else []
    sections += [
        Section("All results", tables=[*listings.summary(study), *listings.metrics(study)]),
        listings.failures(failures),
    ]
    alerts = list(dict.fromkeys([*_incomplete(missing), *study_notes(study), *notes]))
    page = Page(title, _subtitle(study), alerts, findings(study), sections, METHOD, commands, versions or {})
    return write_page(page, Path(out))


def _sections(study: Study) -> list[Section]:
    """One problem gets a section for each topic, and several get a section each. Tables cover every instance."""
    if len(study.problems) > 1:
        return [overall_section(study), *(_problem_section(study, problem) for problem in study.problems)]
    shown = focus_problem(study, study.problems[0])
    which = _which_shown(study, shown)
    progress = [*gallery.distributions(shown), *gallery.convergence(shown)]
    return [
        overall_section(study),
        Section("Scaling", [*gallery.scaling(shown)], [*listings.growth(study)]),
        Section("Ranking", [*gallery.comparison(shown)], [*listings.rankings(study)], which),
        Section("Run lengths", progress, [*listings.ladder(study), *listings.restarts(study)]),
        Section("Parameters", [*parameter_gallery.pictures(shown)], [*listings.tuning(study)]),
    ]


def _problem_section(study: Study, problem: str) -> Section:
    """With the first figure of each topic; a report on that problem alone has the rest."""
    labels = {series.problem_label for series in study.series if series.members[0].problem == problem}
    whole, shown = study.only(*labels & set(study.problem_labels)), focus_problem(study, problem)
    topics = gallery.scaling, gallery.comparison, gallery.convergence, parameter_gallery.pictures
    pictures = [picture for topic in topics for picture in islice(topic(shown), 1)]
    tables = [*listings.rankings(whole), *listings.ladder(whole), *listings.growth(whole), *listings.tuning(whole)]
    stem = f"{study.problems.index(problem) + 1}-{slug(problem)}"
    return Section(
        escape.terminal(problem),
        [picture._replace(name=f"{stem}-{picture.name}") for picture in pictures],
        [table._replace(name=f"{stem}-{table.name}", folded=True) for table in tables],
        [*_which_shown(whole, shown), *(point.text.replace("\n", " ") for point in findings(shown))],
    )


def _which_shown(whole: Study, shown: Study) -> list[str]:
    count = len(whole.problem_labels)
    return [f"Figures show {shown.problem_labels[0]}, one of {count:,}; tables have them all."] if count > 1 else []


def _subtitle(study: Study) -> str:
    if not study.active:
        return "No run has finished that can be counted yet."
    solvers = display.listing(dict.fromkeys(study.homes[index].name for index in study.active), 5)
    amounts = f"{display.count(len(study.seed), 'run')} of {display.count(len(study.active), 'configuration')}"
    return (
        f"{amounts}: {solvers}, on {display.listing(study.problems, 5)} at {phrases.sizes(study.sizes, study.sizes)}."
    )


def _incomplete(missing: int) -> list[str]:
    verb = "is" if missing == 1 else "are"
    return [f"This sweep is incomplete: {display.count(missing, 'requested run')} {verb} missing."] if missing else []
