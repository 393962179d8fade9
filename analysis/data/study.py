"""A frame of runs, grouped by configuration once for all the statistics and figures."""

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from functools import wraps
from os import PathLike
from os.path import isdir
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from .configurations import DESCRIBING_COLUMNS, ConfigurationInfo, read_configurations
from .foreign import completed
from .groups import edges_of, reduce_groups, sum_groups
from .samples import Sample, Samples
from .searches import SearchRecord, by_setting, search_rows
from .series import Series, find_series
from .timing import Timing, encode, time_drift, time_runs
from .traces import TracedRuns

UNITS = ("iterations", "evaluations", "seconds")
STATUSES = ("solved", "stuck", "capped", "timeout", "failed")
SOLVED, STUCK, CAPPED, TIMEOUT, FAILED = range(len(STATUSES))
IDENTITY = ("config", "problem", "problem_label", "solver", "label", "n")
RUN_COLUMNS = ("config", "seed", "status", "machine", *UNITS)
COLUMNS = (*DESCRIBING_COLUMNS, *RUN_COLUMNS[1:])


Options = ParamSpec("Options")
Found = TypeVar("Found")


def waiting_rows(runs: pd.DataFrame) -> np.ndarray:
    return runs["waiting"].to_numpy(bool, na_value=False) if "waiting" in runs else np.zeros(len(runs), bool)


def status_codes(runs: pd.DataFrame) -> np.ndarray:
    codes, names = encode(runs["status"])
    status = np.array([STATUSES.index(name) if name in STATUSES else -1 for name in [*names, ""]], np.int8)[codes]
    if status.min(initial=0) < 0:
        unknown = runs["status"].iloc[int(status.argmin())]
        raise ValueError(f"a run has the status {unknown!r}; it must be one of {', '.join(STATUSES)}")
    return status


def _shared(method: Callable[Concatenate["Study", Options], Found]) -> Callable[Concatenate["Study", Options], Found]:
    """Keep the result in the study's memory."""

    @wraps(method)
    def remembered(study: "Study", *args: Options.args, **options: Options.kwargs) -> Found:
        if (key := (method, *args, *options.items())) not in study.memory:
            study.memory[key] = method(study, *args, **options)
        return study.memory[key]

    return remembered


class Study:
    """Runs, grouped. Every function that takes `runs` also takes a Study, and then shares the grouping.

    A configuration's *index* is its place in `configurations`, and its row in the summary. With the configurations
    `described`, the frame needs only RUN_COLUMNS, which saves memory. `traces`, or a function that reads them when
    they are first needed, let best costs be compared across different budgets.

    The runs of a tuning's search are set aside, in `search`. `searches` are that tuning's records.
    """

    def __init__(
        self,
        runs: pd.DataFrame,
        described: Iterable[ConfigurationInfo] | None = None,
        traces: pd.DataFrame | Callable[[], pd.DataFrame] | None = None,
        searches: Sequence[SearchRecord] = (),
    ) -> None:
        if runs.empty:
            runs = runs.reindex(columns=runs.columns.union(COLUMNS, sort=False))
        if described is None and not set(COLUMNS) <= set(runs.columns):
            runs = completed(runs)
        self._described = None if described is None else {each.config: each for each in described}
        in_search = search_rows(runs)
        self._search_runs = runs.loc[in_search]
        if in_search.any():
            runs = runs.loc[~in_search]
        self.runs, self.searches = runs, searches
        self.is_search = False
        self._traces = traces
        self.memory: dict[Any, Any] = {}
        """What has been computed so far. A study shares it with those that `only` makes."""

        codes, names = encode(runs["config"])
        self.series = find_series(self._present_in(runs))
        homes: dict[str, tuple[ConfigurationInfo, Series]] = {}
        for series in self.series:
            for member in series.members:
                homes.setdefault(member.config, (member, series))
        self.configurations = [member for member, _ in homes.values()]
        self.homes = [series for _, series in homes.values()]
        """For each configuration, the series that names it."""
        self.index = {config: index for index, config in enumerate(homes)}

        indices = np.array([self.index.get(name, 0) for name in names], np.min_scalar_type(len(homes)))[codes]
        waits = waiting_rows(runs)
        self.waiting = np.bincount(indices[waits], minlength=len(homes))
        self._rows = self._counted_rows(indices, runs["seed"].to_numpy(), waits)
        self.edges = edges_of(np.bincount(indices[self._rows], minlength=len(homes)))
        """Where each configuration's runs begin in `seed`, `status` and any other column that is `in_order`."""
        self.seed = self.in_order(runs["seed"].to_numpy())
        self.status = self.in_order(status_codes(runs))
        self.active: list[int] = np.flatnonzero(np.diff(self.edges)).tolist()
        """The configurations that have a run that counts."""

    def _present_in(self, runs: pd.DataFrame) -> list[ConfigurationInfo]:
        codes, names = encode(runs["config"])
        first_rows = np.flatnonzero(~pd.Series(codes).duplicated().to_numpy())
        if self._described is None:
            return read_configurations(runs.iloc[first_rows])
        return [self._described[names[code]] for code in codes[first_rows]]

    @staticmethod
    def of(runs: "Runs", traces: pd.DataFrame | None = None) -> "Study":
        if isinstance(runs, str | PathLike):
            if isdir(runs):
                raise ValueError(f"{runs} is a folder; give its runs, as in sweeps.load({str(runs)!r})")
            runs = pd.read_csv(runs, dtype={"config": str, "version": str, "problem_version": str, "release": str})
        if not isinstance(runs, Study):
            return Study(runs, traces=traces)
        if traces is None or runs._traces is traces:
            return runs
        study = copy(runs)
        study._traces, study.memory = traces, {}
        return study

    def only(self, *problem_labels: str) -> "Study":
        """The study of some of its `problem_labels`. Indices stay as they are."""
        if unknown := set(problem_labels) - set(self.problem_labels):
            raise ValueError(f"the runs have no problem {unknown.pop()!r}; they have {', '.join(self.problem_labels)}")
        study = copy(self)
        study.series = [series for series in self.series if series.problem_label in problem_labels]
        study.active = [index for index in self.active if self.homes[index].problem_label in problem_labels]
        return study

    def without(self, configs: Collection[str]) -> "Study":
        """A new study, of the other configurations."""
        return Study(self.runs.loc[~self.runs["config"].isin(list(configs))], self.configurations, self._traces)

    @property
    def search(self) -> "Study | None":
        """The runs by which a tuning chose its winners, on this study's problems. They flatter the winners."""
        whole = self._whole_search()
        if whole is None or not self.active:
            return whole
        labels = [label for label in whole.problem_labels if label in self.problem_labels]
        return whole.only(*labels) if labels else None

    @_shared
    def _whole_search(self) -> "Study | None":
        if self._search_runs.empty:
            return None
        search = Study(*by_setting(self._search_runs, self._present_in(self._search_runs)))
        search.is_search = True
        return search

    def require_one_problem(self) -> None:
        if len(labels := self.problem_labels) > 1:
            raise ValueError(f"this shows one problem at a time; choose one, as in Study(runs).only({labels[0]!r})")

    def _counted_rows(self, indices: np.ndarray, seeds: np.ndarray, waits: np.ndarray) -> np.ndarray:
        """The rows that statistics use, by configuration and then by seed. Copies of one run count once."""
        rows = np.lexsort((seeds, indices))
        rows = rows[~waits[rows]]
        indices, seeds = indices[rows], seeds[rows]
        follows = np.zeros(len(rows), bool)
        follows[1:] = indices[1:] == indices[:-1]
        repeated = follows[1:] & (seeds[1:] == seeds[:-1])
        if repeated.any():
            twice = self.configurations[indices[repeated.argmax()]]
            raise ValueError(
                f"{twice.solver} at n = {twice.n} has a seed more than once; "
                "if those runs differ in their settings, tell them apart in the column `solver` or `config`"
            )
        one_run = np.array([each.seeding in ("deterministic", "fixed") for each in self.configurations], bool)
        return rows[~(follows & one_run[indices])]

    def in_order(self, column: Any) -> Any:
        """A column of the frame, for the runs that count, by configuration and then by seed."""
        return column[self._rows]

    def rows_of(self, index: int) -> slice:
        return slice(self.edges[index], self.edges[index + 1])

    @_shared
    def count(self, status: int) -> np.ndarray:
        return sum_groups(self.status == status, self.edges)

    @property
    @_shared
    def best_costs(self) -> np.ndarray:
        """A run that failed, or costed nothing, is charged the worst cost of its configuration's other runs."""
        if "best_cost" not in self.runs:
            return np.full(len(self.seed), np.nan)
        costs = self.in_order(self.runs["best_cost"].to_numpy(float, na_value=np.nan))
        if "problem_params" not in self.runs:  # as format 1 has it
            costs[costs == -1] = np.nan
        worst = reduce_groups(np.fmax, costs, self.edges, np.nan)
        return np.where(np.isnan(costs), np.repeat(worst, np.diff(self.edges)), costs)

    @_shared
    def _trace_points(self) -> dict[Any, pd.DataFrame]:
        traces = self._traces() if callable(self._traces) else self._traces
        return {} if traces is None else dict(iter(traces.groupby("config", observed=True)))

    @_shared
    def traced(self, index: int) -> TracedRuns:
        points = self._trace_points().get(self.configurations[index].config)
        return TracedRuns([]) if points is None else TracedRuns.of(points, self.seed[self.rows_of(index)])

    @property
    @_shared
    def timing(self) -> Timing:
        return time_runs(self.runs, self.in_order, self.edges, self.status == FAILED)

    @property
    @_shared
    def _efforts(self) -> dict[str, np.ndarray]:
        counts = {unit: self.in_order(self.runs[unit].to_numpy()).astype(float) for unit in UNITS[:2]}
        return counts | {"seconds": self.timing.seconds}

    @property
    @_shared
    def exact(self) -> np.ndarray:
        """Which configurations are declared deterministic, so that their one run tells all."""
        declared = np.array([each.seeding == "deterministic" for each in self.configurations], bool)
        return declared & (self.count(TIMEOUT) + self.count(FAILED) == 0)

    @_shared
    def samples(self, unit: str) -> Samples:
        """Every configuration's efforts in one unit."""
        if unit not in UNITS:
            raise ValueError(f"there is no unit {unit!r}; choose from {', '.join(UNITS)}")
        cut_short = (self.status == CAPPED) | (self.status == TIMEOUT)
        drift = np.zeros(len(self.configurations))
        if unit == "seconds":
            drift = time_drift(sum_groups(self._efforts[unit], self.edges))
        runs = self.seed, self._efforts[unit], self.status == SOLVED, cut_short
        return Samples(Sample(*runs, self._bounds(unit), self.exact, drift), self.edges)

    @np.errstate(all="ignore")
    def _bounds(self, unit: str) -> np.ndarray:
        """The most that a run could take. A budget in another unit is converted at the pace that was measured."""
        spent = {each: sum_groups(self._efforts[each], self.edges) for each in UNITS}
        limits = {each: np.array([c.limit(each) for c in self.configurations], float) for each in UNITS}
        if unit != "iterations":  # the solver's own conversion of iterations to evaluations is the better one
            converted = [bool(each.traits.get("most_evaluations")) for each in self.configurations]
            limits["iterations"][converted] = np.inf
        if unit != "evaluations":
            limits["evaluations"][[each.counts == "nothing" for each in self.configurations]] = np.inf
        bounds = limits.pop(unit)
        for other, limit in limits.items():
            bounds = np.where(spent[unit] > 0, np.fmin(bounds, limit * spent[unit] / spent[other]), bounds)
        longest = reduce_groups(np.maximum, self._efforts[unit], self.edges, 0.0)
        bounds[np.isinf(bounds) & (self.count(CAPPED) > 0)] = 0  # with no budget on record, capped runs show it
        return np.maximum(bounds, longest)

    @property
    def problem_labels(self) -> list[str]:
        return list(dict.fromkeys(self.homes[index].problem_label for index in self.active))

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(self.configurations[index].problem for index in self.active))

    @property
    def sizes(self) -> list[int]:
        return sorted({self.configurations[index].n for index in self.active})

    def members(self, series: Series) -> list[int]:
        """The active configurations of a series, in order of n."""
        indices = (self.index[member.config] for member in series.members)
        return [index for index in indices if self.edges[index] < self.edges[index + 1]]

    def select(self, configs: Iterable[str] | None) -> list[int]:
        """The indices of `configs`, or of every active configuration."""
        try:
            return self.active if configs is None else [self.index[config] for config in configs]
        except KeyError as error:
            raise ValueError(f"the runs have no configuration {error}") from None

    def describe(self, indices: Iterable[int]) -> dict[str, Any]:
        """The columns that say which configuration a row is about."""
        chosen = [(self.configurations[index], self.homes[index]) for index in indices]
        return {
            "config": [each.config for each, _ in chosen],
            "problem": [each.problem for each, _ in chosen],
            "problem_label": [series.problem_label for _, series in chosen],
            "solver": [each.solver for each, _ in chosen],
            "label": [series.label for _, series in chosen],
            "n": np.array([each.n for each, _ in chosen], np.int64),
        }


Runs = pd.DataFrame | Study | str | PathLike[str]
"""A frame of runs, its study, or the path of a CSV file of runs."""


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
        key = (compute, tuple(study.problem_labels), *list(call.arguments.values())[1:])
        if key not in study.memory:
            study.memory[key] = compute(study, *args, **options)
        return study.memory[key].copy(deep=False)

    return remembered
