"""Finding the users' functions that blocks name in the place of a built-in operator."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ... import solvers
from ...solvers import Parameter, Solver
from ...solvers.parameters import Value
from ...solvers.problems.user_operator import ARGUMENTS
from . import grammar
from .blocks import Block
from .grammar import Given


class OwnOperator(NamedTuple):
    role: str
    """The parameter whose value it is."""
    value: str
    """What a configuration holds for it: its name and version, as in `edge@1f0c9a2b`."""
    code: Any
    """The frozen function, which only `plugins` looks into."""

    def __str__(self) -> str:
        return f"{self.role}={self.value}"


class OperatorLoader(NamedTuple):
    """The two steps that involve a user's code, which planning never touches."""

    load: Callable[[str, object, Path, str], OwnOperator]
    """Takes the role, how the function was named, the folder that this is relative to, and the place for a message."""
    extend: Callable[[Solver, Mapping[str, OwnOperator], Sequence[OwnOperator]], Solver]
    """Gives a solver that can run all the first operators, and has the second among its choices."""


def load_operators(blocks: Sequence[Block], base: Path, loader: OperatorLoader) -> None:
    """Replace each function in the blocks by its value, and give them solvers that know those values."""
    loaded: dict[tuple[str, object, Path], OwnOperator] = {}
    of_block: dict[int, list[OwnOperator]] = defaultdict(list)
    for k, block in enumerate(blocks):
        for parameter in block.solver.parameters:
            role, given = parameter.name, block.given.get(parameter.name)
            if role not in getattr(block.solver, "roles", ()) or given is None:
                continue
            folder = Path() if given.place.startswith("--") else base
            values = list(entries(given, parameter))
            for position, entry in enumerate(values):
                if is_own(entry):
                    key = role, id(entry) if callable(entry) else entry, folder
                    operator = loaded[key] = loaded.get(key) or loader.load(role, entry, folder, given.place)
                    of_block[k].append(operator)
                    values[position] = operator.value
                    block.references[operator.value] = operator.value.partition("@")[0] if callable(entry) else entry
                    block.given[role] = Given(values, given.place)
    # A plan has one solver of each name, so every block's must be able to run the operators of all.
    names = {blocks[k].solver.name for k in of_block}
    operators = {str(one): one for one in loaded.values()}
    for k, block in enumerate(blocks):
        if block.solver.name in names:
            block.solver = loader.extend(block.solver, operators, of_block[k])


def is_own(entry: Any) -> bool:
    return callable(entry) or ":" in entry


def entries(given: Given, parameter: Parameter) -> Iterator[Any]:
    """Each function, and each other value as text."""
    raw: Any = given.raw
    listed = list(raw) if grammar.is_list(raw) else [raw]
    if not any(map(callable, listed)):
        yield from grammar.items(given, parameter)
        return
    for entry in listed:
        yield from [entry] if callable(entry) else grammar.items(Given([entry], given.place), parameter)


def operators_in(solver: str, params: Mapping[str, Value]) -> list[str]:
    """The users' operators in a stored configuration, each as `role=value`."""
    roles = ARGUMENTS if solver in solvers.NAMES else ()
    return [f"{role}={params[role]}" for role in roles if "@" in str(params.get(role))]
