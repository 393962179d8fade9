"""Put a sweep's report together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from .. import display, escape
from ..data.study import Runs, Study
from ..figures.style import FONT_SIZE, WIDTH, check_format, theme
from ..statistics.focus import focus_problem, whole_problem
from ..text import phrases
from ..text.candidates import Drawing
from ..text.notes import notes as study_notes
from .document import PAGE, slug, write_page
from .findings.topics import findings, overall_findings, problem_answer
from .folder import check_ours
from .gallery import across_instances, across_sizes, head_to_head, over_effort, swept
from .listings import per_configuration, standings, trends
from .method import METHOD
from .opening import Painter, answer_of
from .parts import Page, Remark, Section, Table
from .tuning_section import tuning_points, tuning_section


class Topic(NamedTuple):
    """A section of a report on one problem."""

    title: str
    painters: Sequence[Painter]
    tables: Sequence[Callable[[Study], Iterator[Table]]]


TOPICS = (
    Topic("Ranking", [head_to_head.ranking, head_to_head.pairwise], [standings.by_cost, standings.by_ert]),
    Topic("Scaling", [across_sizes.cost, across_sizes.ert, across_sizes.success], [trends.growth]),
    Topic(
        "Progress",
        [
            over_effort.run_lengths,
            over_effort.iterations,
            over_effort.times,
            over_effort.convergence,
            over_effort.ladder,
        ],
        [per_configuration.ladder, trends.restarts],
    ),
    Topic("Parameters", [swept.curves, swept.pairs], [trends.tuning]),
)
OF_EACH_PROBLEM = (head_to_head.ranking, across_sizes.cost, across_sizes.ert, over_effort.convergence, swept.curves)
"""The figures of each of several problems. A report on that problem alone has the rest."""


def report(
    runs: Runs,
    out: Path | str,
    *,
    title: str = "Sweep",
    figure_width: float = WIDTH,
    font_size: float = FONT_SIZE,
    traces: pd.DataFrame | None = None,
    failures: pd.DataFrame | None = None,
    drawing: Drawing | None = None,
    drawing_note: str = "",
    missing: int = 0,
    notes: Sequence[str] = (),
    commands: Sequence[str] = (),
    versions: Mapping[str, str] | None = None,
) -> Path:
    """Write `out/index.html`, with its figures as PNG and PDF and its tables as CSV, and return the page's path.

    No figure is wider than `figure_width` inches, and their text has `font_size` points. `drawing` is a solution to
    show beside the answer, with `drawing_note` in its caption. `missing` counts the requested runs that are not there
    yet. `notes` go at the top, besides those of `analysis.notes`; `commands` and `versions` at the end.

    Raises FileExistsError rather than replace a file that no report wrote.
    """
    check_format(figure_width, font_size)
    check_ours(Path(out), PAGE)
    study = Study.of(runs, traces)
    alerts = list(dict.fromkeys([*_incomplete(missing), *study_notes(study), *notes]))
    page = Page(title, _subtitle(study), alerts, method=METHOD, commands=commands, versions=versions or {})
    sections = []
    if study.active:
        with theme(figure_width, font_size):
            page.answer, shown_first = answer_of(study, drawing, drawing_note)
            points, sections = _body(study, shown_first)
            page.findings, sections = [*tuning_points(study), *points], [tuning_section(study), *sections]
    everything = Section("All results", tables=[*per_configuration.summary(study), *per_configuration.metrics(study)])
    page.sections = [*sections, everything, per_configuration.failures(failures)]
    return write_page(page, Path(out))


def _body(study: Study, shown_first: Painter | None) -> tuple[list[Remark], list[Section]]:
    """The findings and sections. One problem gets a section for each topic, and several get a section each."""
    painters = [painter for painter in (across_instances.overall, across_instances.targets) if painter != shown_first]
    overall = Section("Overall", [each for painter in painters for each in painter(study)], [*standings.overall(study)])
    if len(study.problems) > 1:
        answers = [_of_problem(study, problem, problem_answer(study, problem)) for problem in study.problems]
        return overall_findings(study) + answers, [overall, *(_problem_section(study, each) for each in study.problems)]
    shown, sections = focus_problem(study, study.problems[0]), []
    for topic in TOPICS:
        pictures = [picture for painter in topic.painters if painter != shown_first for picture in painter(shown)]
        sections.append(Section(topic.title, pictures, [table for listing in topic.tables for table in listing(study)]))
    if len(study.problem_labels) == 1:
        return findings(study), [*sections, overall]
    one = Section(
        "One instance",
        paragraphs=_which_shown(study, shown),
        points=[problem_answer(shown, study.problems[0]), *findings(shown)],
    )
    return overall_findings(study), [overall, one, *sections]


def _stem(study: Study, problem: str) -> str:
    """What sets the names of one problem's figures and tables apart."""
    return f"{study.problems.index(problem) + 1}-{slug(problem)}"


def _of_problem(study: Study, problem: str, point: Remark) -> Remark:
    """The point, with its links turned to that problem's section."""
    evidence = [name.replace("-", f"-{_stem(study, problem)}-", 1) for name in point.evidence]
    return point._replace(evidence=evidence + [name for name in point.evidence if name == "table-summary"])


def _problem_section(study: Study, problem: str) -> Section:
    whole, shown, stem = whole_problem(study, problem), focus_problem(study, problem), _stem(study, problem)
    pictures = [picture for painter in OF_EACH_PROBLEM for picture in painter(shown)]
    tables = [table for topic in TOPICS for listing in topic.tables for table in listing(whole)]
    if len(whole.problem_labels) > 1:
        tables = [*standings.overall(whole), *tables]
    return Section(
        escape.terminal(problem),
        [each._replace(name=f"{stem}-{each.name}", title=f"{each.title}, on {problem}") for each in pictures],
        [table._replace(name=f"{stem}-{table.name}", folded=True) for table in tables],
        _which_shown(whole, shown),
        points=[_of_problem(study, problem, point) for point in findings(shown)],
    )


def _which_shown(whole: Study, shown: Study) -> list[str]:
    if (count := len(whole.problem_labels)) == 1:
        return []
    return [f"The findings and figures below are of {shown.problem_labels[0]}, one of {count:,}; the tables have all."]


def _subtitle(study: Study) -> str:
    if not study.active:
        return "No run has finished that can be counted yet."
    solvers = display.listing(dict.fromkeys(study.homes[index].name for index in study.active), 5)
    problems, sizes = display.listing(study.problems, 5), phrases.sizes(study.sizes, study.sizes)
    return f"{display.count(len(study.seed), 'run')} of {solvers}, on {problems} at {sizes}."


def _incomplete(missing: int) -> list[str]:
    verb = "is" if missing == 1 else "are"
    return [f"This sweep is incomplete: {display.count(missing, 'requested run')} {verb} missing."] if missing else []
