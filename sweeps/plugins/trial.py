"""A short trial of each new version of a user's solver, before its sweep."""

from collections.abc import Callable, Mapping

from ..planning.plan import Configuration, Plan


def try_out(plan: Plan, known: Mapping[str, Configuration], note: Callable[[str], None]) -> Plan:
    """The plan, with what the trial found in its configurations' traits. `known` are those in the folder, by id."""
    return plan
