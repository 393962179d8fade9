"""The names that a user's parameter or metric cannot have, since it becomes a column beside them."""

from collections.abc import Container

from ....solvers.parameters import Budget
from ...store.column_names import NEW_IN_FORMAT_2, OWN_EVALUATIONS, RUNS, WAITING

# Users' solvers had the names of the newer columns first, so those stay allowed, and readers give them a prefix.
TAKEN = {
    **{name: "a column" for name in (*RUNS, WAITING) if name not in NEW_IN_FORMAT_2},
    **dict.fromkeys(Budget._fields, "a budget"),
    **dict.fromkeys(("name", "seeds"), "a key of a sweep"),
    OWN_EVALUATIONS: "the metric that search.count keeps",
}


def objection(kind: str, name: str, parameters: Container[str] = ()) -> str | None:
    """Why a parameter or metric cannot have this name; None if it can."""
    clash = "a parameter" if name in parameters else TAKEN.get(name.lower())
    if clash is None:
        return None
    return f"a {kind} cannot be named {name!r}, which is {clash}; choose another name"
