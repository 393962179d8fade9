"""Parameters and budgets, each declared once: validation, help and docs all read these records."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple


@dataclass(frozen=True)
class PerQueen:
    """A multiple of n, written `4n`."""

    factor: int | Decimal

    def __str__(self) -> str:
        return f"{self.factor}n"


Value = int | float | bool | str | None


class TimesDefault(NamedTuple):
    """A range on a log scale, in multiples of a default that follows the problem."""

    low: float
    high: float


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type[int] | type[float] | type[bool] | type[str]
    default: Value | PerQueen
    help: str = ""
    low: float | None = None
    """The least value allowed."""
    high: float | None = None
    """The greatest value allowed."""
    at_most: str | None = None
    """Another parameter of the same solver, which this one may not exceed."""
    choices: tuple[str, ...] = ()
    optional: bool = False
    """Whether `none` is allowed."""
    required: bool = False
    """Whether a sweep must give a value. If so, `default` is ignored."""
    follows_problem: bool = False
    """Whether the default depends on the instance."""
    is_file: bool = False
    """Whether a sweep gives a path, which reaches the problem as an `InstanceFile`."""
    tuning: str | TimesDefault = ""
    """What a tuning searches, as a sweep would write it. If empty: the choices, or from `low` to `high`."""


class Budget(NamedTuple):
    """What one run may spend; None is no limit."""

    max_iterations: int | None = None
    max_evaluations: int | None = None
    max_seconds: float | None = None
