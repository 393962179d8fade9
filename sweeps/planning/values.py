"""The values that a block gives to some parameters: those that are listed, and those that are sampled."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping

from ...solvers.parameters import Parameter, PerQueen, Value
from ..errors import BadInput
from . import grammar
from .blocks import Block
from .space import Axis, Setting

Multiples = dict[str, float | str]
"""The values that were given as multiples of n, with their factors; see `Traits.multiples`."""


class SweptValues:
    """A parameter that the block leaves out has no entry. A value that is wrong whatever n is, is refused at once."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.lists: dict[str, list[Value | PerQueen]] = {}
        self.axes: dict[str, Axis] = {}

    def add(
        self, key: str, parameter: Parameter, sampled: Callable[[Axis], bool] | None, hints: Mapping[str, str]
    ) -> None:
        """`sampled` says whether the values make an axis; None if the sweep is not sampled.

        `hints` has, for some parameters of a user's function, what to add when a value is refused.
        """
        given = self.block.given.get(key)
        if given is None:
            if parameter.required:
                raise BadInput(f"{self.block.place(key)} needs a value; allowed: {grammar.allowed(parameter)}")
            return
        try:
            if sampled and sampled(axis := Axis.parse(given, parameter)):
                self.axes[key] = axis
                values = axis.landmarks
            else:
                values = self.lists[key] = grammar.parse(given, parameter)
        except BadInput as error:
            hint = hints.get(parameter.name)
            raise BadInput(f"{error}\n{hint}" if hint else str(error)) from None
        for value in values:
            if not isinstance(value, PerQueen):
                grammar.resolve(value, 1, parameter, given.place)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.lists.values()))

    def combinations(self) -> Iterator[Setting]:
        """The product of the lists."""
        return (dict(zip(self.lists, values, strict=True)) for values in itertools.product(*self.lists.values()))


def cannot_be_listed(axis: Axis) -> bool:
    """Whether it has an interval of real numbers, or one on a log scale."""
    return any(interval.log or axis.parameter.kind is float for interval in axis.intervals)


def multiples_in(setting: Setting) -> Multiples:
    return {key: float(value.factor) for key, value in setting.items() if isinstance(value, PerQueen)}
