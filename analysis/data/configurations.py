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
    traits = rows["traits"].tolist() if "traits" in rows else [None] * len(rows)
    columns = (rows[name].tolist() for name in DESCRIBING_COLUMNS)
    return [
        ConfigurationInfo(str(config), str(solver), str(version), int(n), _read_params(params), _read_traits(text))
        for config, solver, version, n, params, text in zip(*columns, traits, strict=True)
    ]


def _read_params(text: str) -> dict[str, Any]:
    """A list or a table is kept as text, so that every value can be a key."""
    params = json.loads(text)
    return {key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in params.items()}


def _read_traits(text: object) -> dict[str, Any]:
    return json.loads(text) if isinstance(text, str) else {}
