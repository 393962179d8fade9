"""Findings on what the size, the parameters and restarts do to a solver."""

from collections.abc import Iterator
from typing import Any

from ... import display, escape
from ...data.series import Series, value_order
from ...data.study import SOLVED, Study
from ...statistics.compare import BEHIND
from ...statistics.contest import effort_units
from ...statistics.effects import parameter_values
from ...statistics.estimates import ALPHA
from ...statistics.focus import effects_of, featured, focus_size, ranking_at, solver_names, tuning_sizes, tuning_unit
from ...statistics.growth import EXPONENTIAL, POWER, UNDECIDED, fit_growth
from ...statistics.quality import COST
from ...statistics.ranking import best_settings
from ...statistics.restarts import restart_cutoffs
from ...text import phrases

MOST_SOLVERS = 3
"""How many solvers one finding goes through."""
WORTHWHILE_GAIN = 1.05


def growth(study: Study) -> Iterator[str]:
    """For the leading solvers, each at the best of its settings that the figures show; only where a law fits."""
    ranking, fits = ranking_at(study, focus_size(study), effort_units(study)[0]), fit_growth(study)
    shown = {series.label: series for series in featured(study)}
    fits = fits.loc[fits["fits"] & (fits["exponent_low"] > 0) & fits["label"].isin(list(shown))]
    leading = ranking.loc[:, ["label"]].merge(fits, on="label").drop_duplicates("solver").head(MOST_SOLVERS)
    for row in leading.to_dict("records"):
        power = f"as n to the power {phrases.estimate(row, 'exponent')}"
        grows = {
            POWER: f"{power}, rather than exponentially",
            EXPONENTIAL: f"exponentially, {phrases.estimate(row, 'factor', display.factor)} times for each step in n",
            UNDECIDED: f"roughly {power}",
        }[row["better"]]
        sizes = f"From n = {row['fitted_n'][0]:,} to {row['fitted_n'][-1]:,}"
        fitted = [
            index for index in study.members(shown[row["label"]]) if study.configurations[index].n in row["fitted_n"]
        ]
        successes = {
            f"at n = {study.configurations[i].n:,}": study.count(SOLVED)[i] for i in fitted if not study.exact[i]
        }
        sentence = f"{sizes}, the evaluations that {row['label']} needs for a solution grow {grows}."
        yield " ".join([sentence, *phrases.handful(successes)])


def parameters(study: Study) -> Iterator[str]:
    for name, n in list(tuning_sizes(study).items())[:MOST_SOLVERS]:
        unit, effects = tuning_unit(study, name), effects_of(study, name)
        best = best_settings(study, unit)
        tied = best.loc[(solver_names(study, best) == name) & (best["n"] == n)]
        clear, sentences = effects.loc[effects["p_value"] < ALPHA], []
        settings = sum(study.homes[index].name == name and study.configurations[index].n == n for index in study.active)
        if not clear.empty:
            sentences += _largest_effect(study, clear.iloc[0], len(effects))
        if 0 < len(tied) < settings and (len(effects) != 1 or len(tied) > 1 or clear.empty):
            index = study.index[tied["config"].iloc[0]]
            others = f"though {display.count(len(tied) - 1, 'other')} cannot be told from it"
            sentences.append(
                f"The best setting is {study.homes[index].setting}, {others if len(tied) > 1 else 'by a clear margin'}."
            )
            sentences += phrases.handful({"of that setting": study.count(SOLVED)[index]}) if unit != COST else []
            if poor := poor_on_average(study, study.homes[index], n, unit):
                sentences.append(
                    f"It has {display.listing(poor)}, which is worse on average but suits its other values: "
                    "the parameters interact, or this setting was lucky."
                )
        if sentences:
            yield " ".join([f"For {name} at n = {n:,}:", *sentences])


def _values_of(study: Study, name: str, n: int, unit: str) -> list[dict[Any, Any]]:
    values = parameter_values(study, unit)
    return values.loc[(values["label"] == name) & (values["n"] == n)].to_dict("records")


def _largest_effect(study: Study, effect: Any, swept: int) -> list[str]:
    key, most = escape.terminal(effect["parameter"]), " most" if swept > 1 else ""
    if effect["unit"] == COST:
        higher = phrases.estimate(effect, "difference", display.cost)
        return [
            f"{key} matters{most}. At {effect['worst']}, the best cost is {higher} higher than at {effect['best']}."
        ]
    takes = f"takes {phrases.times(effect)} as many evaluations"
    sentence = f"{key} matters{most}. At {effect['worst']}, a solution {takes} as at {effect['best']}."
    rows = [
        row
        for row in _values_of(study, effect["label"], effect["n"], effect["unit"])
        if row["parameter"] == effect["parameter"]
    ]
    worst = max(rows, key=lambda row: row["ert"])
    own = [
        index
        for index in study.active
        if (study.homes[index].name, study.configurations[index].n) == (effect["label"], effect["n"])
    ]
    solved = sum(study.count(SOLVED)[index] for index in own if _holds(worst, study.homes[index]))
    return [sentence, *phrases.handful({f"with {key} at {effect['worst']}": solved})]


def _holds(row: dict[Any, Any], series: Series) -> bool:
    """Whether a row of `parameter_values` is about the value that this setting has."""
    return (
        value_order(row["value_low"])
        <= value_order(series.settings[row["parameter"]])
        <= value_order(row["value_high"])
    )


def poor_on_average(study: Study, series: Series, n: int, unit: str) -> list[str]:
    """Those of a setting's values that, averaged over the other parameters, are clearly not the best."""
    rows = [row for row in _values_of(study, series.name, n, unit) if row["verdict"] == BEHIND and _holds(row, series)]
    values = {row["parameter"]: series.settings[row["parameter"]] for row in rows}
    return [f"{escape.terminal(key)}={display.distinct_values([value])[value]}" for key, value in values.items()]


def restarts(study: Study) -> Iterator[str]:
    table = restart_cutoffs(study)
    clear = table.loc[(table["p_value"] < ALPHA) & (table["gain_low"] > WORTHWHILE_GAIN)]
    if not clear.empty:
        row = clear.sort_values("gain_low").iloc[-1]
        others = f" Restarting earlier pays in {len(clear) - 1:,} more configurations too." if len(clear) > 2 else ""
        yield (
            f"At n = {row['n']:,}, {row['label']} would be {phrases.times(row, 'gain')} as fast if it started afresh "
            f"every {display.effort(row['cutoff'], 'evaluations')}.{others}"
        )
