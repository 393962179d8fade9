"""The sums over some runs from which their expected running time (ERT) and its interval follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

Numbers = Any
"""A number, or an array that has one for each sample."""


@dataclass(frozen=True)
class Totals:
    """Sums of products of x, a run's effort, and s, which is 1 if it solved and 0 if not: `xxs` is the sum of x²s.

    For a mixture of configurations s is the share of them that a seed solved, so its powers are summed too.
    """

    runs: Numbers
    solved: Numbers
    effort: Numbers
    xx: Numbers
    xs: Numbers
    ss: Numbers
    xxx: Numbers
    xxs: Numbers
    xss: Numbers
    sss: Numbers
    xxxx: Numbers
    bound: Numbers
    """The most effort that one run could take; infinite if nothing limits it."""
    exact: Numbers = False
    """Whether every seed is known to give the same run."""
    drift: Numbers = 0.0
    """How far the log of ERT may be off for causes that more runs would not average out, such as a machine's speed."""

    @staticmethod
    def of(effort: np.ndarray, solved: np.ndarray, bound: Numbers, total: Callable[..., Numbers] = np.sum) -> "Totals":
        """`total` adds up an array that has a term for each run. It may return a sum for each of several samples."""
        x, s = np.asarray(effort, float), np.asarray(solved)
        squares, xs = x * x, total(x * s)
        count = total(s)
        ss, xss, sss = (count, xs, count) if s.dtype == bool else (total(s * s), total(x * s * s), total(s**3))
        return Totals(
            runs=total(np.ones(len(x), bool)),
            solved=count,
            effort=total(x),
            xx=total(squares),
            xs=xs,
            ss=ss,
            xxx=total(squares * x),
            xxs=total(squares * s),
            xss=xss,
            sss=sss,
            xxxx=total(squares * squares),
            bound=bound,
        )

    @staticmethod
    def stack(totals: Sequence["Totals"]) -> "Totals":
        return Totals(*(np.array([getattr(each, name) for each in totals]) for name in _FIELDS))

    def take(self, index: Numbers) -> "Totals":
        """Of stacked totals, those of some samples."""
        values = (getattr(self, name) for name in _FIELDS)
        return Totals(*(value[index] if np.ndim(value) else value for value in values))

    def __add__(self, other: "Totals") -> "Totals":
        """The totals of one configuration's runs and of more of its runs."""
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in _SUMS})

    @property
    @np.errstate(all="ignore")
    def ert(self) -> Numbers:
        unsolved = np.where(self.runs > 0, np.inf, np.nan)
        return np.where(self.solved > 0, np.divide(self.effort, self.solved), unsolved)[()]


_FIELDS = [field.name for field in fields(Totals)]
_SUMS = _FIELDS[: _FIELDS.index("bound")]
