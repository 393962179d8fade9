"""A row for each configuration, and what its reader must be told."""

from typing import Any

import numpy as np
import pandas as pd

from .. import display, escape
from ..data.study import FAILED, SOLVED, STATUSES, UNITS, Runs, Study, encode, statistic, waiting_rows
from .estimates import ert_interval, wilson

QUANTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}


@statistic
def summarize(study: Study) -> pd.DataFrame:
    """A row for each configuration, with a 95% interval (`_low`, `_high`) on each estimate.

    A quantile that was not reached is NaN. ERT with no success, and an end that has no bound, are infinite.
    """
    described = study.describe(range(len(study.configurations)))
    names = {
        "config": described["config"],
        "solver": described["solver"],
        "version": [each.version for each in study.configurations],
        "n": described["n"],
    }
    runs = np.diff(study.bounds)
    results: dict[str, Any] = {
        "label": described["label"],
        "budget": [display.budget(each.params) for each in study.configurations],
        "runs": runs,
        **{status: study.count(code) for code, status in enumerate(STATUSES)},
        "waiting": study.waiting,
    }
    results |= wilson(results[STATUSES[SOLVED]], runs).columns("success_rate")
    for unit in UNITS:
        samples = study.samples(unit)
        results |= ert_interval(samples.totals).columns(f"ert_{unit}")
        for name, share in QUANTILES.items():
            results |= samples.letter_values[share].columns(f"{name}_{unit}")
        results |= samples.mean_solved().columns(f"mean_solved_{unit}")
        results[f"observed_{unit}"] = samples.observed
    results |= {"machine": study.machines, "timed_runs": study.samples("seconds").sizes}
    return pd.DataFrame(names | _parameters(study, taken={*names, *results}) | results)


def _parameters(study: Study, taken: set[str]) -> dict[str, Any]:
    """A column for each parameter and budget; one that is named like another column gets the prefix `param_`."""
    keys = sorted({key for each in study.configurations for key in each.params} - set(display.BUDGETS))
    columns = {}
    for key in [*keys, *display.BUDGETS]:
        name = key
        while name in taken or (name != key and name in keys):
            name = f"param_{name}"
        values = [each.params.get(key) for each in study.configurations]
        kinds = {type(value) for value in values if value is not None}
        if kinds in ({int}, {bool}) and all(abs(value or 0) < 2**63 for value in values):
            columns[name] = pd.array(values, dtype="Int64" if kinds == {int} else "boolean")
        else:
            columns[name] = pd.Series(values, dtype=float if kinds <= {int, float} else object)
    return columns


def notes(runs: Runs) -> list[str]:
    """What a reader of the summary must be told, as plain sentences."""
    frame = runs.runs if isinstance(runs, Study) else runs
    if frame.empty:
        return []
    waits = waiting_rows(frame)
    failed = (frame["status"] == STATUSES[FAILED]).to_numpy(bool) & ~waits
    (codes, names), ended = encode(frame["machine"]), ~waits & ~failed
    machines = sorted(escape.terminal(name) for code, name in enumerate(names) if (ended & (codes == code)).any())

    sentences = []
    if waiting := int(np.count_nonzero(waits)):
        sentences.append(
            f"{display.count(waiting, 'finished run')} {'waits' if waiting == 1 else 'wait'} behind a pending seed, "
            "outside every statistic: short runs finish first, and would flatter the results."
        )
    if failures := int(np.count_nonzero(failed)):
        sentences.append(
            f"{display.count(failures, 'run')} failed, and {'counts' if failures == 1 else 'count'} as unsolved."
        )
    if len(machines) > 1:
        sentences.append(
            f"The runs come from {len(machines)} machines ({display.listing(machines, 4)}). Seconds are not pooled: "
            "each configuration is timed by its runs on one of them, which the summary's machine column names."
        )
    return sentences


def idle_notes(study: Study) -> list[str]:
    """Why some configurations never searched, which their rows alone would show only as nothing solved."""
    rows = summarize(study)
    sentences = []
    for status, unit, sentence in (
        ("capped", "iterations", "The budget ran out before the first iteration of {}."),
        ("stuck", "evaluations", "No board was costed by {}; only a board that goes through search.cost counts."),
    ):
        idle = rows.loc[(rows["solved"] == 0) & (rows[status] > 0) & (study.samples(unit).totals.effort == 0)]
        if names := [f"{label} at n = {n:,}" for label, n in zip(idle["label"], idle["n"], strict=True)]:
            sentences.append(sentence.format(display.listing(names, 4)))
    return sentences
