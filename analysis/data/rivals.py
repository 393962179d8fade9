"""Which configurations may be compared with each other."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from .study import Study


def is_ranked(study: Study, index: int, unit: str) -> bool:
    """Not if its runs are copies of one by mistake, and not in evaluations that leave out its search."""
    configuration = study.configurations[index]
    if unit in ("iterations", "seconds") and np.isnan(study.samples(unit).totals.effort[index]):  # never recorded
        return False
    return configuration.seeding != "fixed" and not (
        unit in ("evaluations", "cost") and configuration.counts == "nothing"
    )


def kind_counted(study: Study, index: int) -> str:
    """Equal for configurations whose evaluations are the same thing. A solver's own count is like no other's."""
    counts = study.configurations[index].counts
    return f"{counts} {study.homes[index].name}" if counts in ("own", "nothing") else counts


def rival_groups(study: Study, unit: str, *, within_solver: bool = False, like_counts: bool = False) -> list[list[int]]:
    """The sets of configurations that may be compared in a unit.

    They have one instance. In seconds they have one machine and release too, and in iterations one solver.
    """
    require_unit(study, unit)
    groups, order = defaultdict(list), {label: place for place, label in enumerate(study.problem_labels)}
    for index in study.active:
        if is_ranked(study, index, unit):
            home = study.homes[index]
            name = home.name if within_solver or unit == "iterations" else ""
            source = study.timing.sources[index] if unit == "seconds" else ()
            kind = kind_counted(study, index) if like_counts and unit == "evaluations" else ""
            groups[order[home.problem_label], name, study.configurations[index].n, source, kind].append(index)
    return [groups[key] for key in sorted(groups)]


def common_instances(study: Study) -> list[dict[str, int]]:
    """The fullest table of two or more settings by instances that has no gap: each instance's indices, by label."""
    ran: dict[str, dict[tuple[str, int], int]] = defaultdict(dict)
    for series in study.series:
        for index in study.members(series):
            if study.configurations[index].seeding != "fixed":
                ran[series.label][series.problem_label, study.configurations[index].n] = index

    def labels_on(instances: Iterable[tuple[str, int]]) -> list[str]:
        return [label for label, found in ran.items() if found.keys() >= set(instances)]

    choices = dict.fromkeys(tuple(found) for found in ran.values())
    fullest = max(choices, key=lambda instances: len(instances) * (len(labels_on(instances)) - 1), default=())
    labels = labels_on(fullest)
    return [{label: ran[label][instance] for label in labels} for instance in fullest] if len(labels) > 1 else []


def require_unit(study: Study, unit: str) -> None:
    if unit != "cost":
        study.samples(unit)


def require_comparable(study: Study, unit: str) -> None:
    study.require_one_problem()
    require_unit(study, unit)
    if unit == "iterations" and len({series.solver for series in study.series}) > 1:
        raise ValueError("an iteration differs from solver to solver; compare them in evaluations or seconds")
