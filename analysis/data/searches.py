"""What a tuning leaves: a record of each solver's search, and the search's own runs, which stay out of rankings."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .configurations import ConfigurationInfo

SEARCH = "search"
"""The column that is true for a search's runs. Only frames that have such runs need it."""


class SearchRecord(NamedTuple):
    name: str
    """The solver's, or its block's label."""
    ranges: Mapping[str, str]
    effort: int
    seed: int
    spent: int
    tried: int
    """How many settings were run."""
    setting: Mapping[str, str]
    """The winner's values; empty if no setting could be run."""
    edges: Mapping[str, str]
    """The parameters whose winning value lies at the "lower" or the "upper" end of its range."""
    winner: Sequence[str]
    """The id of its configuration on each instance."""
    default: Sequence[str]
    """The same for the default; empty if there is none."""


def search_rows(runs: pd.DataFrame) -> np.ndarray:
    return runs[SEARCH].to_numpy(bool, na_value=False) if SEARCH in runs else np.zeros(len(runs), bool)


def by_setting(
    runs: pd.DataFrame, described: Sequence[ConfigurationInfo]
) -> tuple[pd.DataFrame, list[ConfigurationInfo]]:
    """A search's runs with one configuration for each setting and instance, whatever budgets they were cut at."""
    limits: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    for each in described:
        limits[each.solver, _instance(each)].append(each.params.get("max_evaluations"))
    longest = {key: None if None in found else max(filter(None, found)) for key, found in limits.items()}
    settings: dict[str, ConfigurationInfo] = {}
    merged = {}
    for each in described:
        params = {**each.params, "max_evaluations": longest[each.solver, _instance(each)]}
        uncut = each._replace(params=params, traits={**each.traits, "label": "", "most_evaluations": None})
        key = json.dumps([each.solver, each.version, _instance(each), params], sort_keys=True)
        merged[each.config] = settings.setdefault(key, uncut).config
    runs = runs.drop(columns=SEARCH).assign(config=runs["config"].astype(str).map(merged.__getitem__))
    # Searches of different efforts in one folder may have cut the same run at different budgets.
    longest_first = runs.sort_values("evaluations", ascending=False, kind="stable")
    return longest_first.drop_duplicates(["config", "seed"]), list(settings.values())


def _instance(each: ConfigurationInfo) -> str:
    return json.dumps([each.problem, each.problem_version, each.problem_params, each.n], sort_keys=True)
