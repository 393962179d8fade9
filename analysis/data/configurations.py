"""What a frame of runs says of each configuration: its values, and the traits that a fair comparison needs."""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

DESCRIBING_COLUMNS = ("config", "solver", "version", "n", "params")
COUNTED = {"candidates": "whole candidates", "changes": "moves' changes in cost", "squares": "single squares"}
"""The kinds of evaluation that mean the same in any solver."""


class ConfigurationInfo(NamedTuple):
    config: str
    solver: str
    version: str
    n: int
    params: Mapping[str, Any]
    traits: Mapping[str, Any] = {}
    """As docs/stored-format.md defines them. A frame from another tool has none."""
    problem: str = "queens"
    problem_version: str = ""
    problem_params: Mapping[str, Any] = {}

    @property
    def target(self) -> float | None:
        return self.traits.get("target", 0)

    @property
    def counts(self) -> str:
        """What one evaluation is: one of COUNTED, "own" or "nothing"; "unknown" for a frame that does not say."""
        return self.traits.get("counts", "unknown")

    @property
    def compiled(self) -> bool:
        return self.traits.get("compiled", True)

    @property
    def seeding(self) -> str:
        return self.traits.get("seeding", "seeded")

    def limit(self, unit: str) -> float:
        """The most that the budget lets a run spend in this unit; infinite if it sets no such limit."""
        limit = self.params.get(f"max_{unit}")
        if unit == "evaluations":
            limit = self.traits.get("most_evaluations") or limit
        return math.inf if limit is None else limit


def read_configurations(rows: pd.DataFrame) -> list[ConfigurationInfo]:
    """From one run of each."""
    optional = {"traits": "{}", "problem": "queens", "problem_version": "", "problem_params": "{}"}
    rows = rows.reindex(columns=[*DESCRIBING_COLUMNS, *optional]).astype(object).fillna(optional)
    return [
        ConfigurationInfo(
            str(row["config"]),
            str(row["solver"]),
            str(row["version"]),
            int(row["n"]),
            _read_params(row["params"]),
            json.loads(row["traits"]),
            str(row["problem"]),
            str(row["problem_version"]),
            _read_params(row["problem_params"]),
        )
        for row in rows.to_dict("records")
    ]


def _read_params(text: str) -> dict[str, Any]:
    """A list or a table is kept as text, so that every value can be a key."""
    params = json.loads(text)
    return {key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in params.items()}
