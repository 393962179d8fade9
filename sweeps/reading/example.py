"""The stored solution, or best candidate, that a report shows beside its answer."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ...analysis.data.study import Study
from ...analysis.statistics.contest import deciding_units
from ...analysis.statistics.focus import focus_problem, focus_size, ranking_at
from ...analysis.statistics.summary import summarize
from ...analysis.text.candidates import Drawing
from ..planning.plan import Configuration
from ..running.single_run import drawing_of
from ..running.stored_instances import StoredInstances
from ..store.folder import KEYS, Folder
from ..store.schema import held_by
from .results import Results

LARGEST_SHOWN = 256
"""The largest n of which a small picture still shows something."""


def example_of(found: Results) -> tuple[Drawing | None, str]:
    """A drawing and a sentence on who found it. There is none of a sweep of several problems, or with none stored."""
    if len(found.study.problems) != 1:
        return None, ""
    study = focus_problem(found.study, found.study.problems[0])
    configurations = {c.id: c for c in found.requests}
    for row in _best_rows(study):
        c = configurations[row["config"]]
        for folder in found.folders:
            if stored := _best_run(found, folder, c, row["least_cost"]):
                seed, candidate = stored
                where = f"{row['problem_label']} at n = {c.n:,}"
                return _drawing(
                    folder, c, candidate, row["least_cost"]
                ), f"For {where}, by {row['label']} on seed {seed}."
    return None, ""


def _best_rows(study: Study) -> Iterator[dict]:
    """The summary's row with the least cost that kept a candidate: at the size of the answer, then at smaller ones."""
    summary = summarize(study).set_index("config", drop=False)
    for n in reversed([n for n in study.sizes if n <= min(focus_size(study), LARGEST_SHOWN)]):
        rows = summary.loc[ranking_at(study, n, deciding_units(study, n)[0])["config"]]
        has_target = [study.configurations[index].target is not None for index in study.select(rows["config"])]
        kept = rows.loc[(rows["solved"] > 0) | ~np.array(has_target, bool)]
        yield from kept.sort_values("least_cost", kind="stable").head(1).to_dict("records")


def _best_run(found: Results, folder: Folder, c: Configuration, cost: float) -> tuple[int, np.ndarray] | None:
    """The seed and candidate of the first stored run with this cost. Candidates are read from that one part alone."""
    for part in folder.parts():
        runs = folder.runs(part, [*KEYS, "best_cost"])
        rows = np.flatnonzero(held_by(runs, {c.id: found.asked[c.id]}) & (runs["best_cost"].to_numpy() == cost))
        if len(rows):
            row = int(rows[runs["seed"].to_numpy()[rows].argmin()])
            candidate: pa.ListScalar = folder.runs(part, ["solution"])["solution"][row]
            if candidate.is_valid:
                return runs["seed"][row].as_py(), np.array(candidate.as_py())
    return None


def _drawing(folder: Folder, c: Configuration, candidate: np.ndarray, cost: float) -> Drawing:
    """A report never runs a user's code, so a candidate of a user's problem is drawn from its row alone."""
    if instance := StoredInstances(folder, own=[]).get(c):
        return drawing_of(instance, candidate)
    picture = "bits" if c.traits.space == "bits" else "values"
    solved = c.traits.target is not None and cost <= c.traits.target
    return Drawing(picture, candidate, cost, cost_name=c.traits.cost_name, solved=solved)
