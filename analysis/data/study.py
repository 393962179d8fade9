"""A frame of runs, grouped by configuration once for all the statistics and figures."""

import inspect
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd

from ..display import BUDGETS
from .groups import Stretches, bounds_of, count_groups, reduce_groups
from .samples import Samples
from .series import ConfigurationInfo, Series, find_series, value_order

UNITS = ("iterations", "evaluations", "seconds")
STATUSES = ("solved", "stuck", "capped", "timeout", "failed")
SOLVED, STUCK, CAPPED, TIMEOUT, FAILED = range(len(STATUSES))
IDENTITY = ("config", "solver", "label", "n")
RUN_COLUMNS = ("config", "seed", "status", "machine", *UNITS)
COLUMNS = (*ConfigurationInfo._fields[:5], *RUN_COLUMNS[1:])


def encode(column: Any) -> tuple[np.ndarray, list[str]]:
    """A text column as small integers and the names that they stand for, of which some may be unused."""
    categorical = column.astype("category").cat
    return categorical.codes.to_numpy(), [str(name) for name in categorical.categories]


def waiting_rows(runs: pd.DataFrame) -> np.ndarray:
    return runs["waiting"].to_numpy(bool, na_value=False) if "waiting" in runs else np.zeros(len(runs), bool)


def status_codes(runs: pd.DataFrame) -> np.ndarray:
    codes, names = encode(runs["status"])
    status = np.array([STATUSES.index(name) if name in STATUSES else -1 for name in [*names, ""]], np.int8)[codes]
    if status.min(initial=0) < 0:
        unknown = runs["status"].iloc[int(status.argmin())]
        raise ValueError(f"a run has the status {unknown!r}; it must be one of {', '.join(STATUSES)}")
    return status


def read_params(text: str) -> dict[str, Any]:
    params = json.loads(text)
    return {key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in params.items()}


def _read_configurations(rows: pd.DataFrame) -> list[ConfigurationInfo]:
    columns = (rows[name].tolist() for name in ConfigurationInfo._fields[:5])
    return [
        ConfigurationInfo(str(config), str(solver), str(version), int(n), read_params(params))
        for config, solver, version, n, params in zip(*columns, strict=True)
    ]


class Study:
    """Runs, grouped. Every function that takes `runs` also takes a Study, and then shares the grouping.

    A configuration's *index* is its place in `configurations`, and its row in the summary. `described` spares a large
    frame the columns that only say what each configuration is.
    """

    def __init__(self, runs: pd.DataFrame, described: Iterable[ConfigurationInfo] | None = None) -> None:
        needed = COLUMNS if described is None else RUN_COLUMNS
        if runs.empty:
            runs = runs.reindex(columns=runs.columns.union(needed, sort=False))
        if absent := [column for column in needed if column not in runs]:
            raise ValueError(f"the runs lack the columns {', '.join(absent)}")
        self.runs = runs
        self.memory: dict[Any, Any] = {}
        self._samples: dict[str, Samples] = {}

        (codes, names), seeds, waits = encode(runs["config"]), runs["seed"].to_numpy(), waiting_rows(runs)
        stretches = Stretches.find(seeds, codes, waits)
        present, firsts = np.unique(codes[stretches.starts], return_index=True)
        if described is None:
            found = _read_configurations(runs.iloc[stretches.starts[firsts]])
        else:
            by_id = {configuration.config: configuration for configuration in described}
            found = [by_id[names[code]] for code in present]
        self.series = find_series(found)
        homes: dict[str, tuple[ConfigurationInfo, Series]] = {}
        for series in self.series:
            for member in series.members:
                homes.setdefault(member.config, (member, series))
        self.configurations = [member for member, _ in homes.values()]
        self.homes = [series for _, series in homes.values()]  # the series that names each configuration
        self.index = {config: index for index, config in enumerate(homes)}

        groups = np.array([self.index.get(name, 0) for name in names], np.int64)[codes[stretches.starts]]
        counted = ~waits[stretches.starts]
        self.waiting = np.bincount(groups, stretches.lengths * ~counted, len(homes)).astype(np.int64)
        self.bounds = bounds_of(np.bincount(groups, stretches.lengths * counted, len(homes)))
        self._counted = self._in_order(stretches.take(counted), groups[counted], seeds)
        self.seed = self._counted.of(seeds)
        self.status = self._counted.of(status_codes(runs))
        self._solved = self.status == SOLVED

    @staticmethod
    def of(runs: "Runs") -> "Study":
        return runs if isinstance(runs, Study) else Study(runs)

    def _in_order(self, stretches: Stretches, groups: np.ndarray, seeds: np.ndarray) -> Stretches:
        """By configuration, and then by seed."""
        firsts, lasts = seeds[stretches.starts], seeds[stretches.starts + stretches.lengths - 1]
        order = np.lexsort((firsts, groups))
        earlier, later = order[:-1], order[1:]
        overlapping = (groups[later] == groups[earlier]) & (firsts[later] <= lasts[earlier])
        if overlapping.any():
            config = self.configurations[groups[later][overlapping][0]].config
            raise ValueError(f"configuration {config} has a seed more than once")
        return stretches.take(order)

    def count(self, status: int) -> np.ndarray:
        return count_groups(self.status == status, self.bounds)

    @cached_property
    def _timing(self) -> tuple[list[str], np.ndarray | None]:
        """The machine that times each configuration, and which rows count for it (None: all)."""
        codes, names = encode(self.runs["machine"])
        if not names:
            return [""] * len(self.configurations), None
        codes, failed = self._counted.of(codes), self.status == FAILED
        counts = np.stack([count_groups((codes == code) & ~failed, self.bounds) for code in range(len(names))], axis=1)
        # Favour the sweep's main machine, so that times can be compared, unless it ran little of a configuration.
        chosen = np.argmax((5 * counts >= counts.max(axis=1, keepdims=True)) * counts.sum(axis=0), axis=1)
        timed = (codes == np.repeat(chosen.astype(codes.dtype), np.diff(self.bounds))) | failed
        return [names[code] for code in chosen], None if timed.all() else timed

    @property
    def machines(self) -> list[str]:
        return self._timing[0]

    def samples(self, unit: str) -> Samples:
        """Every configuration's efforts. Seconds come from one machine for each."""
        if unit not in UNITS:
            raise ValueError(f"there is no unit {unit!r}; choose from {', '.join(UNITS)}")
        if unit not in self._samples:
            timed = self._timing[1] if unit == "seconds" else None
            rows, bounds = slice(None), self.bounds
            if timed is not None:
                rows, bounds = timed, bounds_of(count_groups(timed, bounds))
            effort = self._counted.of(self.runs[unit].to_numpy(), float)[rows]
            censored = (self.status[rows] == CAPPED) | (self.status[rows] == TIMEOUT)
            observed = reduce_groups(np.minimum, effort[censored], bounds_of(count_groups(censored, bounds)), np.inf)
            self._samples[unit] = Samples(self.seed[rows], effort, self._solved[rows], observed, bounds)
        return self._samples[unit]

    @cached_property
    def active(self) -> list[int]:
        """The configurations that have a run that counts."""
        return np.flatnonzero(np.diff(self.bounds)).tolist()

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({self.configurations[index].n for index in self.active})

    def members(self, series: Series) -> list[int]:
        """The active configurations of a series, in order of n."""
        indices = (self.index[member.config] for member in series.members)
        return [index for index in indices if self.bounds[index] < self.bounds[index + 1]]

    def select(self, configs: Iterable[str] | None) -> list[int]:
        """The indices of `configs`, or of every active configuration."""
        try:
            return self.active if configs is None else [self.index[config] for config in configs]
        except KeyError as error:
            raise ValueError(f"the runs have no configuration {error}") from None

    def furthest(self, unit: str) -> list[int]:
        """The active configurations, but of those that differ only in budget just the one that was observed furthest.

        The others are the same runs cut shorter, and would drag every comparison down to their own budget.
        """
        if (key := ("furthest", unit)) not in self.memory:
            samples, alike = self.samples(unit), defaultdict(list)
            for index, runs in zip(self.active, samples.sizes[self.active], strict=True):
                _, solver, version, n, params, _ = self.configurations[index]
                search = tuple(item for item in sorted(params.items()) if item[0] not in BUDGETS)
                budgets = [value_order(params.get(name)) for name in BUDGETS]
                machine = self.machines[index] if unit == "seconds" else ""
                alike[solver, version, n, search, machine].append((samples.observed[index], runs, budgets, index))
            self.memory[key] = sorted(max(group)[-1] for group in alike.values())
        return self.memory[key]

    def rivals(self, unit: str, *, within_solver: bool = False, every_budget: bool = False) -> list[list[int]]:
        """The sets of configurations that may be compared in a unit: one n; in seconds one machine; in iterations one
        version of one solver."""
        groups = defaultdict(list)
        for index in self.active if every_budget else self.furthest(unit):
            name = self.homes[index].name if within_solver or unit == "iterations" else ""
            groups[name, self.configurations[index].n, self.machines[index] if unit == "seconds" else ""].append(index)
        return [groups[key] for key in sorted(groups)]

    def require_comparable(self, unit: str) -> None:
        self.samples(unit)
        if unit == "iterations" and len({series.solver for series in self.series}) > 1:
            raise ValueError("an iteration differs from solver to solver; compare them in evaluations or seconds")

    def describe(self, indices: Iterable[int]) -> dict[str, Any]:
        """The columns that say which configuration a row is about."""
        chosen = [(self.configurations[index], self.homes[index]) for index in indices]
        return {
            "config": [each.config for each, _ in chosen],
            "solver": [each.solver for each, _ in chosen],
            "label": [series.label for _, series in chosen],
            "n": np.array([each.n for each, _ in chosen], np.int64),
        }


Runs = pd.DataFrame | Study
Options = ParamSpec("Options")


def gather(parts: Iterable[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """The parts as one frame, which has its columns even if it has no rows."""
    filled = [part for part in parts if not part.empty]
    return pd.concat(filled, ignore_index=True).loc[:, columns] if filled else pd.DataFrame(columns=columns)


def statistic(
    compute: Callable[Concatenate[Study, Options], pd.DataFrame],
) -> Callable[Concatenate[Runs, Options], pd.DataFrame]:
    """Let a function of a Study take a frame too, and compute it only once for a Study."""
    signature = inspect.signature(compute)

    @wraps(compute)
    def remembered(runs: Runs, *args: Options.args, **options: Options.kwargs) -> pd.DataFrame:
        study = Study.of(runs)
        call = signature.bind(study, *args, **options)
        call.apply_defaults()
        key = (compute, *list(call.arguments.values())[1:])
        if key not in study.memory:
            study.memory[key] = compute(study, *args, **options)
        return study.memory[key].copy(deep=False)

    return remembered
