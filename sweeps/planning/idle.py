"""Parameters of built-in solvers and problems that have no effect under some choice of another."""

from collections.abc import Callable, Mapping
from typing import Any

Values = Mapping[str, Any]

_IDLE_WHEN: dict[str, dict[str, Callable[[Values], bool]]] = {
    "ga": {
        "tournament": lambda values: values["selection"] != "tournament",
        "crossover_rate": lambda values: values["crossover"] == "none",
    },
    "tsp": {"instance": lambda values: values.get("file") is not None},
    "colouring": dict.fromkeys(("instance", "degree"), lambda values: values.get("file") is not None),
}


def idle_parameters(name: str, values: Values) -> list[str]:
    """Of the solver or problem of this name, given a value for each of its parameters."""
    return [parameter for parameter, is_idle in _IDLE_WHEN.get(name, {}).items() if is_idle(values)]
