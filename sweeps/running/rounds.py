"""A sweep is run in rounds. A planner sees the runs of the rounds that have finished, and asks for the next."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import pyarrow as pa

from ..planning.plan import Plan


class Round(NamedTuple):
    plan: Plan
    """All that is asked so far, the earlier rounds included. A round of a search has only its own runs."""
    seconds_after: float = 0.0
    """One core's time for the rounds that are foreseen after this one."""
    announcement: str | None = None
    """For the user. Only one is shown in a sweep: the first whose round has runs to make."""


class Ending(NamedTuple):
    """How a sweep's rounds ended."""

    plan: Plan
    notes: tuple[str, ...] = ()
    fell_short: bool = False
    """Whether something that the user asked for could not be reached."""


class Planner(Protocol):
    """It decides from stored runs alone. So a sweep that is resumed replays the same rounds, and finds them done."""

    columns: tuple[str, ...]
    """The stored columns that `observe` needs; none if it need not be called."""

    def observe(self, runs: pa.Table) -> None:
        """Given each of the folder's runs once, those of other sweeps and of rounds not yet asked for included."""
        ...

    def first_round(self) -> Round: ...

    def after_round(self) -> Round | Ending:
        """Called once each run of the last round has been observed, or has failed."""
        ...


@dataclass
class ExactSeeds:
    """One round, of the plan's own seeds."""

    plan: Plan
    columns: tuple[str, ...] = ()

    def observe(self, runs: pa.Table) -> None:
        pass

    def first_round(self) -> Round:
        return Round(self.plan.with_counts({}))

    def after_round(self) -> Round | Ending:
        return Ending(self.first_round().plan)
