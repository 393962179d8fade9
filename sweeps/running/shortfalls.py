"""What to tell the user when seeds stopped before they sufficed, or before a precision was reached."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...analysis import display
from ..planning.plan import Configuration
from . import stopping
from .stopping import Outlook, Standing

MOST_NAMED = 3
MOST_EXPLAINED = 10
MARGIN = 1.5
"""On a precision that is suggested, since what further seeds give is only foreseen."""


def undecided(prospects: Mapping[Configuration, Outlook]) -> tuple[str, ...]:
    """A note for each cause that left wide intervals where they keep the leader at some n in doubt."""
    wide = [c for c in _contenders(prospects) if prospects[c].log_width[0] > math.log(stopping.WIDEST_SPAN)]
    due = stopping.share_out([prospects[c] for c in wide], stopping.UNLIMITED)
    starved = [c for c, count in zip(wide, due, strict=True) if count]
    capped = [c for c, count in zip(wide, due, strict=True) if not count]
    notes = []
    if starved:
        notes.append(
            f"More seeds for {_names(starved)} could settle which leads, but would pass the allowance of "
            "seeds = auto; --precision 0.1 has none."
        )
    if capped:
        notes.append(
            f"Even {stopping.MOST_SEEDS:,} seeds would leave the ERT of {_names(capped)} too uncertain to settle "
            "which leads; a budget nearer to the length of a run would help."
        )
    return tuple(notes)


def _contenders(prospects: Mapping[Configuration, Outlook]) -> Iterator[Configuration]:
    """The configurations that might have the least ERT at their n, where more than one might."""
    by_size: dict[int, list[Configuration]] = defaultdict(list)
    for c in prospects:
        by_size[c.n].append(c)
    for rivals in by_size.values():
        by_time = len({c.traits.counts for c in rivals}) > 1
        intervals = {c: _interval(prospects[c], by_time) for c in rivals}
        least_high = min(high for _, high in intervals.values())
        contenders = [c for c, (low, _) in intervals.items() if low <= least_high]
        if len(contenders) > 1:
            yield from contenders


def _interval(outlook: Outlook, by_time: bool) -> tuple[float, float]:
    scale = outlook.seconds_per_effort if by_time else 1.0
    return scale * outlook.ert.low[0], scale * outlook.ert.high[0]


def _names(configurations: Sequence[Configuration]) -> str:
    return display.listing(dict.fromkeys(f"{c.solver} at n = {c.n}" for c in configurations), MOST_NAMED)


def imprecise(
    precision: float,
    configurations: Sequence[Configuration],
    standings: Mapping[Configuration, Standing],
    prospects: Mapping[Configuration, Outlook],
    longest: Mapping[Configuration, int],
) -> tuple[str, ...]:
    """A note for each configuration that did not reach the precision. One with failed runs has no standing."""
    short = [c for c in configurations if c not in prospects or prospects[c].half_width[0] > precision]
    notes = []
    for c in short[:MOST_EXPLAINED]:
        cause = _cause(precision, standings[c], prospects[c], longest[c]) if c in standings else "some runs failed"
        notes.append(f"{c} cannot reach a precision of {100 * precision:g}%: {cause}.")
    if len(short) > MOST_EXPLAINED:
        notes.append(f"Nor can {display.count(len(short) - MOST_EXPLAINED, 'more configuration')}.")
    return tuple(notes)


def _cause(precision: float, standing: Standing, outlook: Outlook, longest: int) -> str:
    totals = standing.totals
    if not totals.solved:
        least = max(outlook.ert.low[0], longest)
        return (
            f"none of its {totals.runs:,.0f} runs was solved. Its ERT is above {display.number(least)} evaluations, "
            f"so try --max-evaluations {_power_of_ten_above(10 * least)}"
        )
    too_many = f"it would need over {stopping.MOST_SEEDS_FOR_PRECISION:,} seeds"
    smaller = _power_of_ten_above(longest)
    budget = ""
    if float(smaller) < totals.bound < math.inf:
        budget = f" with --max-evaluations {smaller}"
        (outlook,) = stopping.outlooks([standing._replace(totals=replace(totals, bound=float(smaller)))])
        if _best_half_width(outlook) <= precision:
            return f"{too_many}, as its budget dwarfs its runs; --max-evaluations {smaller} would do"
    if totals.solved < totals.runs / 2:
        larger = _power_of_ten_above(outlook.ert.value[0])
        return f"{too_many}, as few runs are solved; --max-evaluations {larger} would solve more"
    return f"{too_many} under any budget; --precision {MARGIN * _best_half_width(outlook):.2g}{budget} would do"


def _best_half_width(outlook: Outlook) -> float:
    return outlook.half_width[outlook.seeds <= stopping.MOST_SEEDS_FOR_PRECISION][-1]


def _power_of_ten_above(evaluations: float) -> str:
    return f"1e{math.ceil(math.log10(max(evaluations, 10)))}"
