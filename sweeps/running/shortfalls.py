"""What to tell the user when seeds stopped before they sufficed, or before a precision was reached."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...analysis import display
from ..planning.plan import Configuration
from . import stopping
from .mean_costs import ENOUGH_RUNS, CostStanding
from .stopping import Outlook, Standing

MOST_NAMED = 3
MOST_EXPLAINED = 10
MARGIN = 1.5
"""On a precision that is suggested, since what further seeds give is only foreseen."""
TOO_MANY = f"it would need over {stopping.MOST_SEEDS_FOR_PRECISION:,} seeds"


def undecided(prospects: Mapping[Configuration, Outlook]) -> tuple[str, ...]:
    """A note for each cause that left wide intervals where they keep the leader on some instance in doubt."""
    wide = [c for c in stopping.in_doubt(prospects) if prospects[c].width[0] > math.log(stopping.WIDEST_SPAN)]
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


def undecided_costs(contested: Mapping[Configuration, Outlook]) -> tuple[str, ...]:
    """A note if the allowance ran out while the least mean cost on some instance was in doubt."""
    starved = [c for c, outlook in contested.items() if not outlook.suffices[0]]
    if not starved:
        return ()
    return (
        f"More seeds for {_names(starved)} could settle which has the least mean cost, but would pass the allowance "
        f"of seeds = auto; --seeds {ENOUGH_RUNS} has none.",
    )


def _names(configurations: Sequence[Configuration]) -> str:
    return display.listing(dict.fromkeys(f"{c.pair} at n = {c.n}" for c in configurations), MOST_NAMED)


def imprecise(
    precision: float,
    configurations: Sequence[Configuration],
    standings: Mapping[Configuration, Standing | CostStanding],
    prospects: Mapping[Configuration, Outlook],
    longest: Mapping[Configuration, int],
) -> tuple[str, ...]:
    """A note for each configuration that did not reach the precision. One with failed runs has no standing."""
    short = [c for c in configurations if c not in prospects or prospects[c].half_width[0] > precision]
    notes = []
    for c in short[:MOST_EXPLAINED]:
        match standings.get(c):
            case Standing() as standing:
                cause = _cause(precision, standing, prospects[c], longest[c])
            case CostStanding() if c in prospects:
                cause = f"{TOO_MANY}; --precision {MARGIN * _best_half_width(prospects[c]):.2g} would do"
            case CostStanding():
                cause = "too few of its runs costed a candidate"
            case _:
                cause = "some runs failed"
        notes.append(f"{c} cannot reach a precision of {100 * precision:g}%: {cause}.")
    if len(short) > MOST_EXPLAINED:
        notes.append(f"Nor can {display.count(len(short) - MOST_EXPLAINED, 'more configuration')}.")
    return tuple(notes)


def _cause(precision: float, standing: Standing, outlook: Outlook, longest: int) -> str:
    totals = standing.totals
    if not totals.solved:
        least = max(outlook.estimate.low[0], longest)
        return (
            f"none of its {totals.runs:,.0f} runs was solved. Its ERT is above {display.number(least)} evaluations, "
            f"so try --max-evaluations {_power_of_ten_above(10 * least)}"
        )
    smaller = _power_of_ten_above(longest)
    budget = ""
    if float(smaller) < totals.bound < math.inf:
        budget = f" with --max-evaluations {smaller}"
        (outlook,) = stopping.outlooks([replace(standing, totals=replace(totals, bound=float(smaller)))])
        if _best_half_width(outlook) <= precision:
            return f"{TOO_MANY}, as its budget dwarfs its runs; --max-evaluations {smaller} would do"
    if totals.solved < totals.runs / 2:
        larger = _power_of_ten_above(outlook.estimate.value[0])
        return f"{TOO_MANY}, as few runs are solved; --max-evaluations {larger} would solve more"
    return f"{TOO_MANY} under any budget; --precision {MARGIN * _best_half_width(outlook):.2g}{budget} would do"


def _best_half_width(outlook: Outlook) -> float:
    return outlook.half_width[outlook.seeds <= stopping.MOST_SEEDS_FOR_PRECISION][-1]


def _power_of_ten_above(evaluations: float) -> str:
    return f"1e{math.ceil(math.log10(max(evaluations, 10)))}"
