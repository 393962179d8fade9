"""One solver block under tuning: its space, and the configurations that a setting gives on the sweep's instances."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...solvers import Budget, PerQueen
from ..errors import BadInput
from ..planning import grammar
from ..planning.blocks import LABEL, Block
from ..planning.grammar import Given
from ..planning.grid import Grid
from ..planning.plan import Configuration, Expansion
from ..planning.skips import VALUES
from ..planning.space import Axis, Setting
from .proposals import Coordinates


class Tunable:
    """`grids` are the block's on each problem, made for sampling."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self.grids, self.block = grids, grids[0].block
        self.name = self.block.label or self.block.solver.name
        self.space = grids[0].space
        for grid in grids:
            for key in Budget._fields:
                if key in grid.values.axes or len(grid.values.lists.get(key, ())) > 1:
                    raise BadInput(f"{grid.block.place(key)}: a tuning takes one budget for all its runs")

    def configurations(self, setting: Setting) -> list[Configuration] | None:
        """One for each instance that the solver can take. None if the setting is invalid on any of them."""
        found = Expansion()
        for grid in self.grids:
            found.add(grid, [setting])
        if any(skip.fault == VALUES for _, skip in found.skips):
            return None
        return list(found.requests())

    @cached_property
    def default(self) -> list[Configuration] | None:
        """With every searched parameter left out. None if that is invalid, or if one of them has no default."""
        if any(axis.parameter.required for axis in self.space.axes.values()):
            return None
        return self.configurations({})

    @property
    def default_point(self) -> Coordinates | None:
        """Where the default lies in the space, if it does."""
        if not self.default:
            return None
        values = {name: self.default[0].values.get(name) for name in self.space.axes}
        values |= {name: axis.parameter.default for name, axis in self.space.axes.items() if _is_multiple(axis)}
        try:
            return self.space.point_of(values).tolist()
        except ValueError:
            return None

    @property
    def ranges(self) -> dict[str, str]:
        """What is searched, as it was written."""
        asked = self.block.as_asked()
        return {name: text if isinstance(text := asked[name], str) else ",".join(text) for name in self.space.axes}

    def blocks_at(self, setting: Setting, label: str) -> list[Block]:
        """Ordinary blocks, with the setting in place of the ranges."""
        blocks = []
        for block in (grid.block for grid in self.grids):
            given = {key: value for key, value in block.given.items() if key not in self.space.axes}
            given |= {name: Given(_as_given(value), block.place(name)) for name, value in setting.items()}
            if all(parameter.name != LABEL for parameter in block.solver.parameters):
                given[LABEL] = Given(label, LABEL)
            blocks.append(replace(block, given=given, sample=None))
        return blocks


def _is_multiple(axis: Axis) -> bool:
    return isinstance(axis.parameter.default, PerQueen)


def _as_given(value: object) -> str | list[str]:
    """Text is put in a list if it holds a comma, so that it stays one value."""
    text = grammar.as_text(value)
    return [text] if "," in text else text
