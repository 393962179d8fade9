"""The names that a user's parameter or metric cannot have, since it becomes a column beside them."""

from collections.abc import Container

from ...solvers.parameters import Budget

OWN_EVALUATIONS = "own_evaluations"

TAKEN = {
    **dict.fromkeys(("config", "solver", "version", "n", "seed", "machine", "params", "status", "solved"), "a column"),
    **dict.fromkeys(("iterations", "evaluations", "restarts", "best_cost", "seconds", "solution"), "a column"),
    **dict.fromkeys(("metrics", "waiting"), "a column"),
    **dict.fromkeys(Budget._fields, "a budget"),
    **dict.fromkeys(("name", "seeds"), "a key of a sweep"),
    OWN_EVALUATIONS: "the metric that search.count keeps",
}


def objection(kind: str, name: str, parameters: Container[str] = ()) -> str | None:
    """Why a parameter or metric cannot have this name, if it cannot."""
    clash = "a parameter" if name in parameters else TAKEN.get(name.lower())
    return clash and f"a {kind} cannot be named {name!r}, which is {clash}; choose another name"
