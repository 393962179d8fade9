"""The traced runs in IOHprofiler's format."""

import json
import math
import re
import zlib
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analysis.data.series import Series
from ..notes import note
from ..planning.blocks import QUEENS
from ..planning.sweep import folder_name
from ..store.files import Damaged
from ..store.traced import describe_untraced, traced_up_to, untraced
from .results import Results

IOH_LARGEST = 65_535
"""IOHprofiler's readers hold a dimension and a function's number in 16 bits."""
IOH_VERSION = "0.3.18"
"""The release of IOHexperimenter whose files these imitate."""


class Function(NamedTuple):
    """IOHprofiler's word for one setting of a problem."""

    number: int
    name: str

    @property
    def tag(self) -> str:
        """For the names of files, in which readers take `_` and `.` for separators."""
        return f"f{self.number}_{re.sub('[^A-Za-z0-9]+', '-', self.name).strip('-')[:60]}"


QUEENS_FUNCTION = Function(1, "NQueens")


def write_ioh(found: Results, out: Path) -> int:
    """Write a folder for each solver setting, and return how many runs they hold.

    A folder has a JSON index for each setting of a problem, and a .dat file for each n of that.
    """
    traces = _first_seeds(found).sort_values(
        ["config", "seed", "evaluations", "best_cost"], ascending=[True] * 3 + [False]
    )
    rows_of, worst = traces.groupby("config", observed=True).indices, _worst_costs(found, traces)
    functions, folders, written = _functions(found.study.series), {}, set()
    out.mkdir(parents=True, exist_ok=True)
    if any(configuration.n > IOH_LARGEST for configuration in found.requests):
        note(f"Left out n above {IOH_LARGEST:,}, the largest dimension that IOHprofiler's readers hold.")
    for series in found.study.series:
        members = [member for member in series.members if member.config in worst and member.n <= IOH_LARGEST]
        if not members:
            continue
        if series.label not in folders:
            folders[series.label] = _new_folder_name(series.label, {name.casefold() for name in folders.values()})
        folder, function = out / folders[series.label], functions[series.problem_label]
        (folder / f"data_{function.tag}").mkdir(parents=True)
        scenarios = []
        for member in members:
            path = f"data_{function.tag}/IOHprofiler_f{function.number}_DIM{member.n}.dat"
            runs = _write_dat(traces.iloc[rows_of[member.config]], worst[member.config], folder / path)
            scenarios.append({"dimension": member.n, "path": path, "runs": runs})
            written |= {(member.config, run["seed"]) for run in runs}
        index = {
            "version": IOH_VERSION,
            "suite": "queensweep",
            "function_id": function.number,
            "function_name": function.name,
            "maximization": False,
            "algorithm": {"name": series.label, "info": json.dumps(dict(series.settings), default=str)},
            "attributes": ["evaluations", "raw_y"],
            "run_attributes": ["seed"],
            "scenarios": scenarios,
        }
        (folder / f"IOHprofiler_{function.tag}.json").write_text(json.dumps(index))
    return len(written)


def _functions(all_series: Iterable[Series]) -> dict[str, Function]:
    """By a problem's label. Readers pool functions by number, so it is a hash, which separate exports agree on."""
    functions: dict[str, Function] = {}
    for series in all_series:
        first = series.members[0]
        if first.problem == QUEENS:
            functions[series.problem_label] = QUEENS_FUNCTION
        elif series.problem_label not in functions:
            taken = {0, QUEENS_FUNCTION.number, *(function.number for function in functions.values())}
            number = zlib.crc32(json.dumps([first.problem, first.problem_version, first.problem_params]).encode())
            while (number := number % (IOH_LARGEST + 1)) in taken:
                number += 1
            functions[series.problem_label] = Function(number, series.problem_label)
    return functions


def _worst_costs(found: Results, traces: pd.DataFrame) -> dict[str, float]:
    """For each configuration with runs, the cost to show before a run has costed anything.

    It is the worst that any run had on that instance, and it misses the target. With neither, there is no entry.
    """
    highest = {config: costs.max() for config, costs in traces.groupby("config", observed=True)["best_cost"]}
    present, worst = [c for c in found.requests if c.id in highest], {}
    for c in present:
        unsolved = math.nan if c.traits.target is None else c.traits.target + 1
        worst[c.instance_key] = np.fmax.reduce([highest[c.id], worst.get(c.instance_key, unsolved)])
    return {c.id: float(worst[c.instance_key]) for c in present if not math.isnan(worst[c.instance_key])}


def _new_folder_name(label: str, taken: set[str]) -> str:
    stem = folder_name(label).replace(" ", "").replace(".", "_")  # readers look for ".dat" anywhere in a path
    name, number = stem, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _first_seeds(found: Results) -> pd.DataFrame:
    """The traces of each configuration's first 100 seeds.

    A run that failed, or costed nothing, has no trace. It gets one row here: leaving it out would flatter its solver.
    """
    (folder,), last, keys = found.folders, traced_up_to(found.asked), ["config", "seed"]
    for part in folder.parts():
        if lost := untraced(folder.runs(part, [*keys, "best_cost"]), folder.traces(part), last):
            raise Damaged(folder.path, folder.traces_path(part), describe_untraced(lost))
    traces, runs = (
        rows.loc[rows["seed"] <= rows["config"].map(last.__getitem__).astype("int64")]
        for rows in (found.traces(), found.study.runs)
    )
    runs = runs.loc[
        ~runs["waiting"] & ~pd.MultiIndex.from_frame(runs[keys]).isin(pd.MultiIndex.from_frame(traces.loc[:, keys]))
    ]
    return pd.concat([traces, runs[[*keys, "evaluations"]].assign(best_cost=np.nan)], ignore_index=True)


def _write_dat(traces: pd.DataFrame, worst: float, path: Path) -> list[dict[str, Any]]:
    """Readers take evaluation 1 as the start of a run, so each run has exactly one such line.

    Where a start takes more evaluations than one, that line holds the `worst` cost: nothing is known yet.
    """
    seeds, runs, lines = traces["seed"].to_numpy(), [], []
    spent, best_costs = traces["evaluations"].to_numpy(), traces["best_cost"].fillna(worst).to_numpy()
    bounds = [*np.flatnonzero(np.diff(seeds, prepend=-1)), len(seeds)]
    for start, stop in pairwise(bounds):
        seed, points = int(seeds[start]), zip(spent[start:stop].tolist(), best_costs[start:stop].tolist(), strict=True)
        costs = {1: worst} | {max(1, evaluations): cost for evaluations, cost in points}
        lines += ["evaluations raw_y", *(f"{count} {str(cost).removesuffix('.0')}" for count, cost in costs.items())]
        reached, best = min(costs.items(), key=lambda point: point[1])
        runs.append({"instance": 1, "seed": seed, "evals": max(costs), "best": {"evals": reached, "y": best, "x": []}})
    path.write_text("\n".join(lines) + "\n")
    return runs
