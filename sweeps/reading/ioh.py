"""The traced runs in IOHprofiler's format."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..notes import note
from ..planning.sweep import folder_name
from ..store.files import Damaged
from ..store.traced import describe_untraced, traced_up_to, untraced
from .results import Results

IOH_LARGEST_N = 65_535
IOH_VERSION = "0.3.18"
"""The release of IOHexperimenter whose files these imitate."""


def write_ioh(found: Results, out: Path) -> int:
    """Write a folder per solver setting, with a JSON index and a .dat file per n. Returns how many runs they hold."""
    traces = _first_seeds(found).sort_values(
        ["config", "seed", "evaluations", "best_cost"], ascending=[True] * 3 + [False]
    )
    rows_of, written, taken = traces.groupby("config", observed=True).indices, set(), set()
    out.mkdir(parents=True, exist_ok=True)
    if any(configuration.n > IOH_LARGEST_N for configuration in found.requests):
        note(f"Left out boards larger than {IOH_LARGEST_N:,}, the largest dimension that IOHprofiler's readers hold.")
    for series in found.study.series:
        members = [member for member in series.members if member.config in rows_of and member.n <= IOH_LARGEST_N]
        if not members:
            continue
        name = _new_folder_name(series.label, taken)
        taken.add(name.casefold())
        (out / name / "data_f1_NQueens").mkdir(parents=True)
        scenarios = []
        for member in members:
            path = f"data_f1_NQueens/IOHprofiler_f1_DIM{member.n}.dat"
            runs = _write_dat(traces.iloc[rows_of[member.config]], member.n, out / name / path)
            scenarios.append({"dimension": member.n, "path": path, "runs": runs})
            written |= {(member.config, run["seed"]) for run in runs}
        index = {
            "version": IOH_VERSION,
            "suite": "queensweep",
            "function_id": 1,
            "function_name": "NQueens",
            "maximization": False,
            "algorithm": {"name": series.label, "info": json.dumps(dict(series.settings), default=str)},
            "attributes": ["evaluations", "raw_y"],
            "run_attributes": ["seed"],
            "scenarios": scenarios,
        }
        (out / name / "IOHprofiler_f1_NQueens.json").write_text(json.dumps(index))
    return len(written)


def _new_folder_name(label: str, taken: set[str]) -> str:
    stem = folder_name(label).replace(" ", "").replace(".", "_")  # readers look for ".dat" anywhere in a path
    name, number = stem, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _first_seeds(found: Results) -> pd.DataFrame:
    """The traces of each configuration's first 100 seeds.

    A run that failed, or costed no board, has no trace. It gets one row here: leaving it out would flatter its solver.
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
    return pd.concat([traces, runs[[*keys, "evaluations"]].assign(best_cost=-1)], ignore_index=True)


def _write_dat(traces: pd.DataFrame, n: int, path: Path) -> list[dict[str, Any]]:
    """Readers take evaluation 1 as the start of a run, so each run has exactly one such line.

    Where a start takes more evaluations than one, that line holds the worst possible cost: nothing is known yet.
    """
    seeds, runs, lines = traces["seed"].to_numpy(), [], []
    points = traces[["evaluations", "best_cost"]].to_numpy()
    firsts = np.flatnonzero(np.diff(seeds, prepend=-1))
    for seed, own in zip(seeds[firsts].tolist(), np.split(points, firsts[1:]), strict=True):
        costs = {1: max(1, n * (n - 1) // 2)}
        for evaluations, cost in own.tolist():
            costs[max(1, evaluations)] = cost if cost >= 0 else costs[1]
        lines += ["evaluations raw_y", *(f"{evaluations} {cost}" for evaluations, cost in costs.items())]
        reached, best = min(costs.items(), key=lambda point: point[1])
        runs.append({"instance": 1, "seed": seed, "evals": max(costs), "best": {"evals": reached, "y": best, "x": []}})
    path.write_text("\n".join(lines) + "\n")
    return runs
