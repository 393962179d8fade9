"""A frame of runs, grouped by configuration once for all the statistics and figures."""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd

from .configurations import DESCRIBING_COLUMNS, ConfigurationInfo, read_configurations
from .groups import edges_of, reduce_groups, sum_groups
from .samples import Sample, Samples
from .series import Series, find_series
from .timing import Timing, encode, time_runs

UNITS = ("iterations", "evaluations", "seconds")
STATUSES = ("solved", "stuck", "capped", "timeout", "failed")
SOLVED, STUCK, CAPPED, TIMEOUT, FAILED = range(len(STATUSES))
IDENTITY = ("config", "solver", "label", "n")
RUN_COLUMNS = ("config", "seed", "status", "machine", *UNITS)
COLUMNS = (*DESCRIBING_COLUMNS, *RUN_COLUMNS[1:])

TIME_DRIFT = math.log(1.15) / math.sqrt(2)
"""The same work takes up to 15% more processor time on a busy machine. Two drifts in quadrature make up that gap."""
ONE_TIMING_DRIFT = math.log(1.5)
"""For a deterministic solver, whose time is measured just once."""


def waiting_rows(runs: pd.DataFrame) -> np.ndarray:
    return runs["waiting"].to_numpy(bool, na_value=False) if "waiting" in runs else np.zeros(len(runs), bool)


def status_codes(runs: pd.DataFrame) -> np.ndarray:
    codes, names = encode(runs["status"])
    status = np.array([STATUSES.index(name) if name in STATUSES else -1 for name in [*names, ""]], np.int8)[codes]
    if status.min(initial=0) < 0:
        unknown = runs["status"].iloc[int(status.argmin())]
        raise ValueError(f"a run has the status {unknown!r}; it must be one of {', '.join(STATUSES)}")
    return status


class Study:
    """Runs, grouped. Every function that takes `runs` also takes a Study, and then shares the grouping.

    A configuration's *index* is its place in `configurations`, and its row in the summary. With the configurations
    `described`, the frame needs only RUN_COLUMNS, which saves memory.
    """

    def __init__(self, runs: pd.DataFrame, described: Iterable[ConfigurationInfo] | None = None) -> None:
        needed = COLUMNS if described is None else RUN_COLUMNS
        if runs.empty:
            runs = runs.reindex(columns=runs.columns.union(needed, sort=False))
        if absent := [column for column in needed if column not in runs]:
            raise ValueError(f"the runs lack the columns {', '.join(absent)}")
        self.runs = runs
        self.memory: dict[Any, Any] = {}
        """What has been computed from the runs so far."""

        codes, names = encode(runs["config"])
        first_rows = np.flatnonzero(~pd.Series(codes).duplicated().to_numpy())
        if described is None:
            present = read_configurations(runs.iloc[first_rows])
        else:
            by_id = {configuration.config: configuration for configuration in described}
            present = [by_id[names[code]] for code in codes[first_rows]]
        self.series = find_series(present)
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

    @staticmethod
    def of(runs: "Runs") -> "Study":
        return runs if isinstance(runs, Study) else Study(runs)

    def _counted_rows(self, indices: np.ndarray, seeds: np.ndarray, waits: np.ndarray) -> np.ndarray:
        """The rows that statistics use, by configuration and then by seed. Copies of one run count once."""
        rows = np.lexsort((seeds, indices))
        rows = rows[~waits[rows]]
        indices, seeds = indices[rows], seeds[rows]
        follows = np.zeros(len(rows), bool)
        follows[1:] = indices[1:] == indices[:-1]
        repeated = follows[1:] & (seeds[1:] == seeds[:-1])
        if repeated.any():
            config = self.configurations[indices[repeated.argmax()]].config
            raise ValueError(f"configuration {config} has a seed more than once")
        one_run = np.array([each.seeding in ("deterministic", "fixed") for each in self.configurations], bool)
        return rows[~(follows & one_run[indices])]

    def in_order(self, column: Any) -> Any:
        """A column of the frame, for the runs that count, by configuration and then by seed."""
        return column[self._rows]

    def count(self, status: int) -> np.ndarray:
        return sum_groups(self.status == status, self.edges)

    @cached_property
    def timing(self) -> Timing:
        return time_runs(self.runs, self.in_order, self.edges, self.status == FAILED)

    @cached_property
    def _efforts(self) -> dict[str, np.ndarray]:
        counts = {unit: self.in_order(self.runs[unit].to_numpy()).astype(float) for unit in UNITS[:2]}
        return counts | {"seconds": self.timing.seconds}

    @cached_property
    def exact(self) -> np.ndarray:
        """Which configurations are declared deterministic, so that their one run tells all."""
        declared = np.array([each.seeding == "deterministic" for each in self.configurations], bool)
        return declared & (self.count(TIMEOUT) + self.count(FAILED) == 0)

    def samples(self, unit: str) -> Samples:
        """Every configuration's efforts in one unit."""
        if unit not in UNITS:
            raise ValueError(f"there is no unit {unit!r}; choose from {', '.join(UNITS)}")
        if (Samples, unit) not in self.memory:
            cut_short = (self.status == CAPPED) | (self.status == TIMEOUT)
            drift = np.where(self.exact, ONE_TIMING_DRIFT, TIME_DRIFT) * (unit == "seconds")
            runs = self.seed, self._efforts[unit], self.status == SOLVED, cut_short
            self.memory[Samples, unit] = Samples(Sample(*runs, self._bounds(unit), self.exact, drift), self.edges)
        return self.memory[Samples, unit]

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
        return np.maximum(bounds, reduce_groups(np.maximum, self._efforts[unit], self.edges, 0.0))

    @cached_property
    def active(self) -> list[int]:
        """The configurations that have a run that counts."""
        return np.flatnonzero(np.diff(self.edges)).tolist()

    @cached_property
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

    def is_ranked(self, index: int, unit: str) -> bool:
        """Not if its runs are copies of one by mistake, and not in evaluations that leave out its search."""
        configuration = self.configurations[index]
        return configuration.seeding != "fixed" and not (unit == "evaluations" and configuration.counts == "nothing")

    def kind_counted(self, index: int) -> str:
        """Equal for configurations whose evaluations are the same thing. A solver's own count is like no other's."""
        counts = self.configurations[index].counts
        return f"{counts} {self.homes[index].name}" if counts in ("own", "nothing") else counts

    def rivals(self, unit: str, *, within_solver: bool = False, like_counts: bool = False) -> list[list[int]]:
        """The sets of configurations that may be compared in a unit.

        They have one n. In seconds they have one machine and release too, and in iterations one version of one solver.
        """
        self.samples(unit)
        groups = defaultdict(list)
        for index in self.active:
            if self.is_ranked(index, unit):
                name = self.homes[index].name if within_solver or unit == "iterations" else ""
                source = self.timing.sources[index] if unit == "seconds" else ()
                kind = self.kind_counted(index) if like_counts and unit == "evaluations" else ""
                groups[name, self.configurations[index].n, source, kind].append(index)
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
