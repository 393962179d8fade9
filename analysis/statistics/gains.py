"""What tuning gained: each solver's winner against its default, on seeds that played no part in the search."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.searches import SearchRecord
from ..data.study import Study, statistic
from ..data.totals import Totals
from .compare import ratios
from .estimates import ALPHA, Estimate, ert_interval
from .quality import COST, MeanCost, at_equal_effort, cost_standings, goes_by_cost

BETTER, WORSE, UNCLEAR = "tuned is better", "default is better", "no clear difference"
_ESTIMATES = [name + end for name in ("default", "tuned", "gain") for end in ("", "_low", "_high")]
COLUMNS = ["name", "solver", "problem_label", "n", "unit", *_ESTIMATES, "p_value", "verdict"]


@statistic
def tuning_gains(study: Study) -> pd.DataFrame:
    """By tuned solver and instance: the `default` and the `tuned` ERT in evaluations, and their ratio, `gain`.

    Where few runs solve, the `unit` is "cost": they are mean best costs, and the gain is their difference.
    """
    rows = []
    for search in study.searches:
        for default, tuned in _pairs(study, search):
            compare = _by_cost if goes_by_cost(study, [default, tuned]) else _by_ert
            if found := compare(study, default, tuned):
                described = {key: values[0] for key, values in study.describe([tuned]).items()}
                rows.append(described | {"name": search.name} | found)
    return pd.DataFrame(rows, columns=COLUMNS)


def _pairs(study: Study, search: SearchRecord) -> list[tuple[int, int]]:
    """The indices of the default and of the winner, on each instance where both have runs and they differ."""
    pairs = zip(search.default, search.winner, strict=False)
    indices = [(study.index.get(default, -1), study.index.get(tuned, -1)) for default, tuned in pairs]
    return [pair for pair in indices if pair[0] != pair[1] and set(pair) <= set(study.active)]


def _by_ert(study: Study, default: int, tuned: int) -> dict[str, Any]:
    before, after = (study.samples("evaluations").totals.take(index) for index in (default, tuned))
    gain, p_value = ratios(Totals.stack([before]), after, tests=1)
    first = Estimate(*(np.ravel(end)[0] for end in gain))
    return _row("evaluations", ert_interval(before), ert_interval(after), first, p_value[0], first.value > 1)


def _by_cost(study: Study, default: int, tuned: int) -> dict[str, Any] | None:
    groups = at_equal_effort(study, [default, tuned])
    if not groups or len(groups[0].costs) < 2:
        return None
    before, after = (MeanCost.of(groups[0].costs[index]) for index in (default, tuned))
    leader, columns = cost_standings([before, after])
    lead, low, high = (columns[f"difference{end}"][1 - leader] for end in ("", "_low", "_high"))
    gain = Estimate(lead, low, high) if leader else Estimate(-lead, -high, -low)
    return _row(COST, before.interval(), after.interval(), gain, columns["p_value"][1 - leader], leader)


def _row(unit: str, default: Estimate, tuned: Estimate, gain: Estimate, p_value: float, won: Any) -> dict[str, Any]:
    numbers = dict(zip(_ESTIMATES, map(float, (*default, *tuned, *gain)), strict=True))
    verdict = (BETTER if won else WORSE) if p_value < ALPHA else UNCLEAR
    return {"unit": unit, **numbers, "p_value": float(p_value), "verdict": verdict}


def without_defaults(study: Study) -> Study:
    """The study in which every tuned solver is present by its winner alone."""
    defaults = {config for search in study.searches if search.winner for config in search.default}
    winners = {config for search in study.searches for config in search.winner}
    return study.without(defaults - winners) if study.searches else study
