"""The tables on what the size, the parameters and restarts do to a solver."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import display
from ...data.study import Study
from ...figures.scales import measure_name
from ...statistics.effects import parameter_effects, parameter_values
from ...statistics.focus import some_go_by_cost
from ...statistics.growth import fit_growth
from ...statistics.quality import COST
from ...statistics.ranking import best_settings, margin, measure
from ...statistics.restarts import restart_cutoffs
from ..parts import Cell, Table
from . import cells
from .cells import MOST_ROWS, Columns, how_many_shown

MOST_UNFOLDED = 12


def growth(study: Study) -> Iterator[Table]:
    whole = fit_growth(study)
    if np.all(whole["exponent"].isna()):
        return
    rows = whole.head(MOST_ROWS)
    fits = zip(rows["better"], rows["fits"], rows["exponent"], strict=True)
    columns = cells.names(study, rows) | {
        "power of n": cells.estimates(rows, "exponent"),
        "factor for each step in n": cells.estimates(rows, "factor", display.factor),
        "closer": [Cell(better, detail=_why_no_law(fitting, exponent)) for better, fitting, exponent in fits],
        "fitted n": cells.texts(display.listing(sizes, 12) for sizes in rows["fitted_n"]),
    }
    for heading, column in (("nothing solved at", "unsolved_n"), ("not usable", "unusable_n")):
        if any(rows[column]):
            columns[heading] = cells.texts(", ".join(map(str, sizes)) for sizes in rows[column])
    columns["budget"] = cells.texts(rows["budget"])
    caption = "ERT in evaluations, fitted as a power of n and as an exponential." + how_many_shown(rows, whole)
    yield Table("growth", "Growth with n", caption, columns, whole, folded=True)


def _why_no_law(fitting: bool, exponent: float) -> str:
    if np.isnan(exponent):
        return "too few sizes"
    return "" if fitting else "neither fits"


def tuning(study: Study) -> Iterator[Table]:
    for unit in ("evaluations", COST) if some_go_by_cost(study) else ("evaluations",):
        yield from _effects(study, unit)
        yield from _best_settings(study, unit)


def _margin_column(rows: pd.DataFrame, unit: str, subject: str) -> Columns:
    if unit == COST:
        return {f"cost, {subject} less best": cells.estimates(rows, margin(unit), display.cost)}
    return {f"ERT, {subject} over best": cells.estimates(rows, margin(unit), display.ratio)}


def _effects(study: Study, unit: str) -> Iterator[Table]:
    effects = parameter_effects(study, unit)
    if effects.empty:
        return
    rows = effects.head(MOST_ROWS)
    columns = cells.names(study, rows) | {
        "parameter": cells.texts(rows["parameter"]),
        "best on average": cells.texts(rows["best"]),
        "worst on average": cells.texts(rows["worst"]),
    }
    columns |= _margin_column(rows, unit, "worst") | {"p": cells.numbers(rows["p_value"], display.p_value)}
    caption = (
        "Each value is averaged over the settings of any other parameters, poor ones too. So the best single setting "
        "can hold a value that is worst here, if that value suits its others. The CSV has a row for each value."
    )
    if study.search:
        caption += " For a tuned solver, the others are instead held at the values that led its search."
    values = parameter_values(study, unit)
    values = values.assign(**{name: list(map(_as_data, values[name])) for name in ("value", "value_low", "value_high")})
    name, title = "parameters-cost" if unit == COST else "parameters", f"The effect of each parameter, by {unit}"
    yield Table(name, title, caption + how_many_shown(rows, effects), columns, values, folded=len(rows) > MOST_UNFOLDED)


def _best_settings(study: Study, unit: str) -> Iterator[Table]:
    best = best_settings(study, unit)
    if best.empty:
        return
    rows = best.groupby("ranking").head(max(2, MOST_ROWS // len(set(best["ranking"])))).head(MOST_ROWS)
    columns = cells.names(study, rows) | {
        measure_name(unit): cells.estimates(rows, measure(unit), display.format_of(unit))
    }
    columns |= _margin_column(rows, unit, "this") | {"verdict": cells.verdicts(rows)}
    caption = "Each solver's best setting at each n, and those that cannot be told from it." + how_many_shown(
        rows, best
    )
    name = "best-settings-cost" if unit == COST else "best-settings"
    yield Table(name, f"The best settings, by {unit}", caption, columns, best, folded=True)


def _as_data(value: object) -> object:
    return value if isinstance(value, int | float | str) else display.value(value)


def restarts(study: Study) -> Iterator[Table]:
    whole = restart_cutoffs(study)
    if whole.empty:
        return
    rows = whole.sort_values("gain_low", ascending=False, kind="stable").head(MOST_ROWS)
    columns = cells.names(study, rows) | {
        "restart after": cells.cutoffs(rows["cutoff"]),
        "ERT at the budget": cells.numbers(rows["ert"], display.number),
        "ERT with restarts": cells.numbers(rows["ert_restarted"], display.number),
        "gain": cells.estimates(rows, "gain", display.ratio),
        "p": cells.numbers(rows["p_value"], display.p_value),
    }
    caption = (
        "In evaluations. Half of the seeds choose when to restart, and the other half give the ERTs and their ratio, "
        "the gain; a gain of 1 or less means that restarting does not help."
    )
    caption += how_many_shown(rows, whole)
    yield Table("restarts", "Would restarting earlier pay?", caption, columns, whole, folded=True)
