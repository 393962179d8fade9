"""The settings that a block's swept parameters can take, laid out on the unit cube for sampling or searching."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...solvers.parameters import Parameter, PerQueen, Value
from . import grammar, limits
from .grammar import Given, Interval

Setting = dict[str, Value | PerQueen]
"""A value for each of some parameters. Multiples of n are not yet resolved, so one setting serves every size."""

DIGITS = 4
"""A real value is rounded to about this many digits that vary along its interval, so that it can be read and typed."""
SOBOL_BITS = 30
EXACT = Context(prec=40)
"""Decimal logarithms are the same on every machine, which those of floats are not."""


@dataclass(frozen=True)
class Axis:
    """One parameter's values along 0..1. Each piece, be it a single value or an interval, has an equal share."""

    parameter: Parameter
    pieces: tuple[Value | PerQueen | Interval, ...]

    @classmethod
    def parse(cls, given: Given, parameter: Parameter) -> Self:
        pieces: dict[Value | PerQueen | Interval, None] = {}
        for item in grammar.items(given, parameter):
            interval = grammar.parse_interval(item, parameter, given.place)
            if interval is None:
                pieces |= dict.fromkeys(grammar.parse_item(item, parameter, given.place))
            else:
                pieces[interval if interval.low < interval.high else _typed(interval.low, interval, parameter)] = None
            limits.refuse_past(limits.CONFIGURATIONS, len(pieces), "values", given.place)
        return cls(parameter, tuple(pieces))

    @property
    def intervals(self) -> list[Interval]:
        return [piece for piece in self.pieces if isinstance(piece, Interval)]

    @property
    def varies(self) -> bool:
        return len(self.pieces) > 1 or bool(self.intervals)

    @property
    def landmarks(self) -> list[Value | PerQueen]:
        """Its single values, and the ends of its intervals."""
        singles = [piece for piece in self.pieces if not isinstance(piece, Interval)]
        return singles + [_typed(end, one, self.parameter) for one in self.intervals for end in (one.low, one.high)]

    def value_at(self, position: float) -> Value | PerQueen:
        with localcontext(EXACT):
            along = Decimal(position) * len(self.pieces)
            index = min(int(along), len(self.pieces) - 1)
            piece = self.pieces[index]
            if not isinstance(piece, Interval):
                return piece
            return _typed(_number_at(along - index, piece), piece, self.parameter)

    def position_of(self, value: Value | PerQueen) -> float:
        """A position at which `value_at` gives the value. Raises `ValueError` if the axis does not hold it."""
        for index, piece in enumerate(self.pieces):
            if piece == value:
                return (index + 0.5) / len(self.pieces)
            if isinstance(piece, Interval) and (share := _share_of(value, piece)) is not None:
                return (index + min(share, 1 - 2**-SOBOL_BITS)) / len(self.pieces)
        raise ValueError(f"{grammar.as_text(value)} is not among the values of {self.parameter.name}")


@dataclass(frozen=True)
class SettingSpace:
    """A point has a coordinate in 0..1 for each axis, in order."""

    axes: Mapping[str, Axis]
    idle: Callable[[Setting], Iterable[str]] = lambda setting: ()
    """Names the parameters that have no effect under a setting's choices."""

    def setting_at(self, point: Iterable[float]) -> Setting:
        """Idle parameters are left out, so that settings which behave alike are equal."""
        setting = {name: axis.value_at(x) for (name, axis), x in zip(self.axes.items(), point, strict=True)}
        idle = set(self.idle(setting))
        return {name: value for name, value in setting.items() if name not in idle}

    def point_of(self, setting: Mapping[str, Value | PerQueen]) -> NDArray[np.float64]:
        """The inverse of `setting_at`. A parameter that the setting leaves out is put in the middle of its axis."""
        positions = [axis.position_of(setting[name]) if name in setting else 0.5 for name, axis in self.axes.items()]
        return np.array(positions)

    def sample(self, count: int) -> list[Setting]:
        """The settings at the first Sobol points, so a larger sample holds a smaller one. Some may be equal."""
        if not self.axes:
            return [{}]
        return [self.setting_at(point) for point in sobol_points(count, len(self.axes))]


def sobol_points(count: int, dimensions: int, seed: int = 0) -> Sequence[list[float]]:
    """The Sobol sequence under a digital shift, which keeps its even spread and moves it off the cube's corners.

    The shift comes from a hash. SciPy's own scrambling may change between its releases.
    """
    from scipy.stats import qmc

    plain = qmc.Sobol(dimensions, scramble=False, bits=SOBOL_BITS).random_base2((count - 1).bit_length())[:count]
    shift = np.frombuffer(hashlib.shake_128(str(seed).encode()).digest(4 * dimensions), "<u4") >> (32 - SOBOL_BITS)
    return (((plain * 2**SOBOL_BITS).astype(np.uint32) ^ shift) / 2**SOBOL_BITS).tolist()


def _typed(number: Decimal, interval: Interval, parameter: Parameter) -> Value | PerQueen:
    return PerQueen(number) if interval.per_queen else parameter.kind(number)


def _scaled(number: Decimal, interval: Interval) -> Decimal:
    return number.ln() if interval.log else number


def _scaled_ends(interval: Interval) -> tuple[Decimal, Decimal]:
    """A whole number owns the stretch up to the next, so that the last one has its share too."""
    return _scaled(interval.low, interval), _scaled(interval.high + 1 if interval.whole else interval.high, interval)


def _number_at(share: Decimal, interval: Interval) -> Decimal:
    start, stop = _scaled_ends(interval)
    number = start + share * (stop - start)
    if interval.log:
        number = number.exp()
    if interval.whole:
        rounded = Decimal(math.floor(number))
    else:
        width = interval.high - interval.low
        magnitude = (min(number, width) if interval.log else width / 10).adjusted()
        rounded = Decimal(f"{round(number, DIGITS - 1 - magnitude).normalize():f}")
    return min(max(rounded, interval.low), interval.high)


def _share_of(value: Value | PerQueen, interval: Interval) -> float | None:
    """How far along the interval a value lies. None if it lies outside."""
    if value is None or isinstance(value, PerQueen) != interval.per_queen:
        return None
    with localcontext(EXACT):
        number = Decimal(str(value.factor if isinstance(value, PerQueen) else value))
        if not interval.low <= number <= interval.high:
            return None
        start, stop = _scaled_ends(interval)
        middle = number + Decimal("0.5") if interval.whole else number
        return float((_scaled(middle, interval) - start) / (stop - start))
