"""A frame of runs, grouped by configuration once for all the statistics and figures."""

import inspect
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd

from .display import BUDGETS
from .samples import Samples, reduce_groups
from .series import Configuration, Series, find_series, value_order

UNITS = ("iterations", "evaluations", "seconds")
STATUSES = ("solved", "stuck", "capped", "timeout", "failed")
SOLVED, STUCK, CAPPED, TIMEOUT, FAILED = range(len(STATUSES))
IDENTITY = ("config", "solver", "label", "n")
COLUMNS = ("config", "solver", "version", "n", "params", "seed", "status", "machine", *UNITS)


def encode(column: Any) -> tuple[np.ndarray, list[str]]:
    """A text column as small integers and the names that they stand for, of which some may be unused."""
    categorical = column.astype("category").cat
    return categorical.codes.to_numpy(), [str(name) for name in categorical.categories]


def waiting_rows(runs: pd.DataFrame) -> np.ndarray:
    return runs["waiting"].to_numpy(bool, na_value=False) if "waiting" in runs else np.zeros(len(runs), bool)


def status_codes(runs: pd.DataFrame) -> np.ndarray:
    codes, names = encode(runs["status"])
    status = np.array([STATUSES.index(name) if name in STATUSES else -1 for name in [*names, ""]], np.int8)[codes]
    if (status < 0).any():
        unknown = runs["status"].iloc[int(status.argmin())]
        raise ValueError(f"a run has the status {unknown!r}; it must be one of {', '.join(STATUSES)}")
    return status


def read_params(text: str) -> dict[str, Any]:
    params = json.loads(text)
    return {key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in params.items()}


class Study:
    """Runs, grouped. Every function that takes `runs` also takes a Study, and then shares the grouping.

    A configuration's *index* is its place in `configurations`, and its row in the summary.
    """

    def __init__(self, runs: pd.DataFrame) -> None:
        if runs.empty:
            runs = runs.reindex(columns=list(COLUMNS))
        if absent := [column for column in COLUMNS if column not in runs]:
            raise ValueError(f"the runs lack the columns {', '.join(absent)}")
        self.runs = runs
        self.memory: dict[Any, Any] = {}
        self._samples: dict[str, Samples] = {}

        codes, names = encode(runs["config"])
        self.series = find_series(self._read_configurations(codes, len(names)))
        homes: dict[str, tuple[Configuration, Series]] = {}
        for series in self.series:
            for member in series.members:
                homes.setdefault(member.config, (member, series))
        self.configurations = [member for member, _ in homes.values()]
        self.homes = [series for _, series in homes.values()]  # the series that names each configuration
        self.index = {config: index for index, config in enumerate(homes)}

        groups = np.array([self.index.get(name, 0) for name in names], np.min_scalar_type(len(homes)))[codes]
        waits = waiting_rows(runs)
        self.waiting = np.bincount(groups[waits], minlength=len(homes))
        groups[waits] = len(homes)  # sorts last, and is then cut off
        self.bounds = np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=len(homes))[: len(homes)])])
        self._order = np.argsort(groups, kind="stable")[: self.bounds[-1]]
        self.seed = runs["seed"].to_numpy()[self._order]
        self._sort_seeds()
        self.status = status_codes(runs)[self._order]
        self._solved = self.status == SOLVED

    @staticmethod
    def of(runs: "Runs") -> "Study":
        return runs if isinstance(runs, Study) else Study(runs)

    def _read_configurations(self, codes: np.ndarray, count: int) -> list[Configuration]:
        rows = np.full(count, -1)
        rows[codes] = np.arange(len(codes))
        columns = (self.runs[name].iloc[rows[rows >= 0]].tolist() for name in Configuration._fields)
        return [
            Configuration(str(config), str(solver), str(version), int(n), read_params(params))
            for config, solver, version, n, params in zip(*columns, strict=True)
        ]

    def _sort_seeds(self) -> None:
        falls = np.zeros(len(self.seed) + 1, bool)
        falls[1:-1] = self.seed[1:] <= self.seed[:-1]
        falls[self.bounds] = False
        for index in np.flatnonzero(reduce_groups(np.logical_or, falls[:-1], self.bounds, False)):
            rows = slice(self.bounds[index], self.bounds[index + 1])
            order = np.argsort(self.seed[rows], kind="stable")  # quick on batches that are each in order
            self._order[rows], self.seed[rows] = self._order[rows][order], self.seed[rows][order]
            if not np.diff(self.seed[rows]).all():
                raise ValueError(f"configuration {self.configurations[index].config} has a seed more than once")

    def count(self, status: int) -> np.ndarray:
        return reduce_groups(np.add, self.status == status, self.bounds, 0)

    @cached_property
    def _timing(self) -> tuple[list[str], np.ndarray | None]:
        """The machine that times each configuration, and which rows count for it (None: all)."""
        codes, names = encode(self.runs["machine"])
        codes, failed = codes[self._order], self.status == FAILED
        counts = [reduce_groups(np.add, (codes == code) & ~failed, self.bounds, 0) for code in range(len(names))]
        if not counts:
            return [""] * len(self.configurations), None
        counts = np.stack(counts, axis=1)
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
                rows, bounds = timed, np.concatenate([[0], np.cumsum(reduce_groups(np.add, timed, bounds, 0))])
            effort = self.runs[unit].to_numpy()[self._order[rows]].astype(float, copy=False)
            censored = (self.status[rows] == CAPPED) | (self.status[rows] == TIMEOUT)
            observed = reduce_groups(np.minimum, np.where(censored, effort, np.inf), bounds, np.inf)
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
                _, solver, version, n, params = self.configurations[index]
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
