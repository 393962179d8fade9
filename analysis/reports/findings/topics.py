"""The findings in order, each with the figures and tables that support it."""

from ...data.study import Study
from ...statistics.contest import deciding_units
from ...statistics.focus import focus_problem, focus_size, whole_problem
from ...text import verdict
from ..parts import Remark
from . import contests, influences, successes


def findings(study: Study) -> list[Remark]:
    """For one setting of one problem. A topic on which nothing was found is left out."""
    headline, details = verdict.answer(study)
    rankings = [f"table-ranking-{unit}" for unit in deciding_units(study, focus_size(study))]
    unsolved = [
        sentence
        for sentence in successes.nothing_solved(study)
        if sentence not in successes.without_contest(study) or headline
    ]
    topics = [
        ("Ranking", [*details, *(verdict.why_these_units(study) if headline else [])], ["figure-ranking", *rankings]),
        ("Sizes", verdict.winners_by_size(study), ["figure-ert", "figure-cost"]),
        ("Budget", contests.smaller_budget(study), ["figure-run-lengths"]),
        ("Success", [*unsolved, *successes.shares_solved(study)], ["figure-run-lengths", "table-summary"]),
        ("Quality", contests.among_unsolved(study), ["figure-convergence", "table-ranking-cost", "table-summary"]),
        ("Evaluations", contests.like_counts(study), ["table-ranking-evaluations"]),
        ("Time", contests.by_time(study), ["figure-time", "table-ranking-seconds"]),
        ("Growth", influences.growth(study), ["figure-ert", "table-growth"]),
        (
            "Parameters",
            influences.parameters(study),
            ["figure-parameters", "table-parameters", "table-parameters-cost"],
        ),
        ("Restarts", influences.restarts(study), ["table-restarts"]),
    ]
    return [Remark(subject, text, evidence) for subject, lines, evidence in topics if (text := "\n".join(lines))]


def overall_findings(study: Study) -> list[Remark]:
    """For several problems, or several settings of one."""
    details = [*verdict.overall(study).details, *successes.nothing_solved(study)]
    return [Remark("Overall", "\n".join(details), ["figure-overall", "table-overall"])] if details else []


def problem_answer(study: Study, problem: str) -> Remark:
    """The answer on one of several problems: over its instances, if it has several settings."""
    whole = whole_problem(study, problem)
    sentences = verdict.answer(whole).headline or successes.without_contest(focus_problem(study, problem))
    if len(whole.problem_labels) == 1:
        sentences = [*sentences, *verdict.different_spaces(whole)]
    return Remark(problem, " ".join(sentences), ["figure-ranking", "table-summary"])
