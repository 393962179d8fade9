"""Which times of a configuration's runs may be compared: those of one machine, one release and one clock."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .groups import sum_groups

PROCESSOR, WALL = "processor", "wall"
LASTING_DRIFT = math.log(1.15) / math.sqrt(2)
"""The same work takes up to 15% more processor time on a busy machine. Two drifts in quadrature make up that gap."""
PASSING_DRIFT, SPELL_SECONDS = math.log(1.5), 0.005
"""A processor also has spells of about this length in which it is this much slower or faster."""
LEAST_SHARE = 0.2
"""The sweep's main source times a configuration, unless it has under this share of its busiest source's runs."""


class Source(NamedTuple):
    """What timed a run. Times from two sources are never pooled or compared."""

    machine: str
    release: str


class Timing(NamedTuple):
    seconds: np.ndarray
    """For each run. The other fields have an entry for each configuration."""
    sources: list[Source]
    clocks: list[str]
    timed_runs: np.ndarray


def time_drift(seconds: Any) -> Any:
    """How far the log of a time may be off, for runs that took this long together. Spells average out of a long one."""
    return np.sqrt(LASTING_DRIFT**2 + PASSING_DRIFT**2 * SPELL_SECONDS / (SPELL_SECONDS + seconds))


def drift_between(first: Any, second: Any) -> Any:
    """How far the log of a ratio of typical times may be off. Spells are rare, so only one side is allowed one."""
    return np.hypot(max(first, second), min(first, second, LASTING_DRIFT))


def encode(column: Any) -> tuple[np.ndarray, list[str]]:
    """A text column as small integers and the names that they stand for, of which some may be unused."""
    categorical = column.astype("category").cat
    return categorical.codes.to_numpy(), [str(name) for name in categorical.categories]


def time_runs(
    runs: pd.DataFrame, in_order: Callable[[np.ndarray], np.ndarray], edges: np.ndarray, failed: np.ndarray
) -> Timing:
    """`in_order` takes a column to the runs that count, by configuration, as `edges` and `failed` have them."""
    sizes = np.diff(edges)
    codes, sources = _sources(runs)
    codes = in_order(codes)
    counts = np.stack([sum_groups((codes == code) & ~failed, edges) for code in range(len(sources))], axis=1)
    eligible = counts >= LEAST_SHARE * counts.max(axis=1, keepdims=True)
    chosen = np.argmax(eligible * counts.sum(axis=0), axis=1)
    timed = (codes == np.repeat(chosen.astype(codes.dtype), sizes)) | failed

    seconds = in_order(runs["seconds"].to_numpy(float))
    by_wall = np.ones(len(sizes), bool)
    if "cpu_seconds" in runs:
        cpu_seconds = in_order(runs["cpu_seconds"].to_numpy(float, na_value=np.nan))
        by_wall = sum_groups(np.isnan(cpu_seconds) & timed & ~failed, edges) > 0
        np.copyto(seconds, cpu_seconds, where=np.repeat(~by_wall, sizes) & ~np.isnan(cpu_seconds))
    if not timed.all():
        seconds = _at_own_pace(seconds, in_order(runs["evaluations"].to_numpy(float)), timed, edges)
    clocks = [WALL if wall else PROCESSOR for wall in by_wall]
    return Timing(seconds, [sources[code] for code in chosen], clocks, sum_groups(timed, edges))


def _sources(runs: pd.DataFrame) -> tuple[np.ndarray, list[Source]]:
    machine_codes, machines = encode(runs["machine"])
    release_codes, releases = encode(runs["release"]) if "release" in runs else (np.zeros(len(runs), np.int8), [""])
    machines, releases = [*machines, ""], [*releases, ""]  # the code of a missing value is -1
    codes = machine_codes.astype(np.int32) % len(machines) * len(releases) + release_codes % len(releases)
    return codes, [Source(machine, release) for machine in machines for release in releases]


def _at_own_pace(seconds: np.ndarray, evaluations: np.ndarray, timed: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Charge the runs of other sources for their evaluations, at the pace of their configuration's timed runs.

    Leaving them out could bias the times: after a budget is raised, the runs that are new are just the long ones.
    """
    work = evaluations + 1
    pace = sum_groups(seconds * timed, edges) / np.maximum(sum_groups(work * timed, edges), 1)
    return np.where(timed, seconds, work * np.repeat(pace, np.diff(edges)))
