"""The two numbers that hold for a whole sweep: the size of its sample, and its precision."""

from typing import Any

from ...solvers import Parameter, PerQueen
from ..errors import BadInput
from . import grammar, limits
from .blocks import Block, Overrides
from .seeds import is_auto
from .sweep import Sweep

PRECISION = Parameter("precision", float, None, low=1e-4, high=0.5, optional=True)
SAMPLE = Parameter("sample", int, None, low=1, high=limits.CONFIGURATIONS, optional=True)


def sample_of(sweep: Sweep, overrides: Overrides) -> int | None:
    return one_number(_given(sweep, overrides, SAMPLE), SAMPLE, "64")


def precision_of(sweep: Sweep, overrides: Overrides, blocks: list[Block]) -> float | None:
    given = _given(sweep, overrides, PRECISION)
    precision = one_number(given, PRECISION, "0.02 for 2%")
    named = [block for block in blocks if "seeds" in block.given and not is_auto(block.given["seeds"])]
    if precision is not None and named:
        raise BadInput(
            f"{given.place} chooses the number of seeds, but {named[0].place('seeds')} names them; "
            "leave one out, or override it with --seeds auto or --precision none"
        )
    return precision


def _given(sweep: Sweep, overrides: Overrides, key: Parameter) -> grammar.Given:
    if getattr(overrides, key.name) is None:
        return grammar.Given(getattr(sweep, key.name), f"{sweep.origin}, {key.name}")
    return grammar.Given(getattr(overrides, key.name), f"--{key.name}")


def one_number(given: grammar.Given, key: Parameter, example: str) -> Any:
    values = [] if "%" in str(given.raw) else grammar.parse(given, key)
    if len(values) != 1 or isinstance(values[0], PerQueen):
        raise BadInput(f"{given.place}: give one number, such as {example}")
    return grammar.resolve(values[0], 1, key, given.place)
