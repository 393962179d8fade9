"""The instances that a block asks for: its sizes with its problem's values, and the files that those name."""

from itertools import islice
from pathlib import Path
from typing import Any

from ...solvers import PROBLEMS, Instance, Parameter, PerQueen, ProblemDefinition, get_problem
from ...solvers.problems.instances.instance_file import InstanceFile
from ..errors import BadInput
from . import grammar, limits
from .blocks import OF_PROBLEM, Block
from .idle import idle_parameters
from .skips import INSTANCE, Skip
from .space import Setting
from .values import SweptValues, cannot_be_listed

SIZE = Parameter("n", int, 8, "The problem's size.", low=1, high=limits.N)
DEFAULT_SIZES = range(8, 257)
"""With no n given, the first of these that the problem takes."""
SETTINGS_TRIED = 20
"""How many of the problem's settings have a say in its default n."""

Files = dict[Path, InstanceFile]
"""The files that a sweep has read so far, so that its blocks share them."""


class Instances:
    """In a setting, the key of a problem's parameter begins with `OF_PROBLEM`."""

    def __init__(self, block: Block, sampled: bool, files: Files) -> None:
        self.block, self.problem, self.files = block, block.problem, files
        self.parameters = {OF_PROBLEM + parameter.name: parameter for parameter in self.problem.parameters}
        self.values = SweptValues(block)
        for key, parameter in self.parameters.items():
            self.values.add(key, parameter, cannot_be_listed if sampled else None, getattr(self.problem, "hints", {}))
        self.made: dict[tuple[Any, ...], Instance | Skip] = {}
        given = block.given.get("n") or grammar.Given(self._default_size(), "n")
        self.sizes: list[Any] = [grammar.resolve(n, 1, SIZE, given.place) for n in grammar.parse(given, SIZE)]
        if not any(parameter.is_file and key in block.given for key, parameter in self.parameters.items()):
            block.given["n"] = given  # so that the folder's record has it

    def at(self, n: int, setting: Setting) -> Instance | Skip:
        """The instance for a setting, at this n unless a file sets another."""
        values = {p.name: setting.get(key, p.default) for key, p in self.parameters.items()}
        key = n, *values.values()
        if key not in self.made:
            self.made[key] = self._make(n, values)
        return self.made[key]

    def _default_size(self) -> int:
        """The first size that suits all of the problem's settings, or else the first that suits any."""
        middle = {key: axis.value_at(0.5) for key, axis in self.values.axes.items()}
        settings = [setting | middle for setting in islice(self.values.combinations(), SETTINGS_TRIED)]
        for enough in (all, any):
            for n in DEFAULT_SIZES:
                if enough(isinstance(self.at(n, setting), Instance) for setting in settings):
                    return n
        return DEFAULT_SIZES[0]

    def _make(self, n: int, values: dict[str, Any]) -> Instance | Skip:
        idle = idle_parameters(self.problem.name, values)
        values = values | {p.name: p.default for p in self.problem.parameters if p.name in idle}
        for key, parameter in self.parameters.items():
            if parameter.is_file and values[parameter.name] is not None:
                try:
                    values[parameter.name] = self._read(values[parameter.name])
                    n = self.problem.size(values) or n
                except ValueError as error:
                    raise BadInput(f"{self.block.place(key)}: {error}") from None
        for key, parameter in self.parameters.items():
            value = values[parameter.name]
            if isinstance(value, PerQueen) and (fault := grammar.out_of_range(value, n, parameter)):
                return Skip(INSTANCE, f"{parameter.name} {fault}", n, self.block.place(key))
            values[parameter.name] = grammar.resolve(value, n, parameter, self.block.place(key))
        if reason := self.problem.objection(n, values):
            return Skip(INSTANCE, reason, n, self.block.given["n"].place if "n" in self.block.given else "")
        return Instance(self.problem, n, values)

    def _read(self, name: str) -> InstanceFile:
        path = self.block.file_base / Path(name).expanduser()
        if path not in self.files:
            self.files[path] = InstanceFile.read(path)
        return self.files[path]


def default_instance(problem: ProblemDefinition) -> Instance | None:
    """The problem with all its defaults, at its default n. None if it needs some value, or objects to them."""
    if any(parameter.required for parameter in problem.parameters):
        return None
    for n in DEFAULT_SIZES:
        params = {parameter.name: grammar.at_size(parameter.default, n, parameter) for parameter in problem.parameters}
        if not problem.objection(n, params):
            return Instance(problem, n, params)
    return None


def built_in_instances() -> list[Instance]:
    """Each built-in problem with its defaults."""
    return [instance for name in PROBLEMS if (instance := default_instance(get_problem(name)))]
