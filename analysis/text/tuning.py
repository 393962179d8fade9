"""A tuning's findings in sentences: the winner, its gain, the parameters that mattered, and the edges that it met."""

import math
from typing import Any

from .. import display, escape
from ..data.searches import SearchRecord
from ..data.study import Study
from ..statistics.compare import BEHIND, LEADER, UNSOLVED
from ..statistics.effects import parameter_values
from ..statistics.focus import focus_problem, tuning_sizes, tuning_unit
from ..statistics.gains import BETTER, WORSE, tuning_gains
from ..statistics.quality import COST
from ..statistics.ranking import margin

MOST_INSTANCES_TOLD = 3
MOST_PARAMETERS_TOLD = 8
SLIGHT = 1.5
"""A parameter matters little if none of its values can raise the ERT by this factor."""

Row = dict[Any, Any]


def tuning_findings(study: Study) -> list[tuple[str, list[str]]]:
    """Each tuned solver's name, and the sentences on it."""
    return [
        (escape.terminal(search.name), [escape.terminal(text) for text in _findings(study, search)])
        for search in study.searches
        if not search.winner or not study.index.keys().isdisjoint(search.winner)
    ]


def _findings(study: Study, search: SearchRecord) -> list[str]:
    if not search.winner:
        return ["It could not be tuned: none of the settings that were tried could be run."]
    setting = ", ".join(f"{name}={value}" for name, value in search.setting.items())
    tried = f"{display.count(search.tried, 'setting')} on {display.number(search.spent)} evaluations"
    winner = f"The winner among {tried} is {setting}."
    return [winner, *_gain(study, search), *_what_mattered(study, search), *_edges(search)]


def _gain(study: Study, search: SearchRecord) -> list[str]:
    if not search.default:
        return ["It has no default that can be run here, so there is no gain to measure."]
    if list(search.default) == list(search.winner):
        return ["That is its default: tuning found nothing better."]
    gains = tuning_gains(study)
    rows = gains.loc[gains["name"] == search.name].to_dict("records")
    if len(rows) <= MOST_INSTANCES_TOLD:
        several = len({row["problem_label"] for row in rows}) > 1
        return [f"On fresh seeds {_place(row, several)}, {_outcome(row)}." for row in rows]
    better, worse = (sum(row["verdict"] == verdict for row in rows) for verdict in (BETTER, WORSE))
    counted = (
        f"On fresh seeds it is clearly better than the default on {better} of {len(rows)} instances, "
        f"and {f'clearly worse on {worse}' if worse else 'clearly worse on none'}."
    )
    if any(row["unit"] == COST or not 0 < row["gain"] < math.inf for row in rows):
        return [counted]
    ratios = [row["gain"] for row in rows]
    span = f"from {display.ratio(min(ratios))} to {display.ratio(max(ratios))}"
    return [counted, f"The default's ERT over the winner's runs {span}."]


def _place(row: Row, several_problems: bool) -> str:
    return f"on {row['problem_label']} at n = {row['n']:,}" if several_problems else f"at n = {row['n']:,}"


def _outcome(row: Row) -> str:
    show = display.format_of(row["unit"])
    measure = "mean best cost" if row["unit"] == COST else "ERT"
    default, tuned = (display.point(row[name], row[f"{name}_low"], show) for name in ("default", "tuned"))
    unit = "" if row["unit"] == COST else " evaluations"
    figures = f"its {measure} is {tuned}{unit}, against the default's {default}"
    if row["verdict"] == BETTER:
        return f"{figures}: {_by_how_much(row, row['gain'], row['gain_low'], row['gain_high'])} better"
    if row["verdict"] == WORSE:
        turned = [-row[end] if row["unit"] == COST else _inverse(row[end]) for end in ("gain", "gain_high", "gain_low")]
        return f"{figures}: the default is {_by_how_much(row, *turned)} better, so keep it, or tune with more effort"
    interval = display.span(row["gain_low"], row["gain_high"], show if row["unit"] == COST else display.ratio)
    return f"{figures}: no clear gain" + (f" (95% interval {interval})" if interval else "")


def _inverse(ratio: float) -> float:
    return 1 / ratio if ratio else math.inf


def _by_how_much(row: Row, value: float, low: float, high: float) -> str:
    if row["unit"] == COST:
        return f"{display.cost(value)} (95% interval {display.span(low, high, display.cost)})"
    if math.isinf(value):
        return f"at least {display.ratio(low)} times"
    return f"{display.ratio(value)} times (95% interval {display.span(low, high, display.ratio)})"


def _what_mattered(study: Study, search: SearchRecord) -> list[str]:
    """By the search's probes, at the size that shows them best."""
    tuned = next(study.configurations[study.index[config]] for config in search.winner if config in study.index)
    if not study.search or tuned.problem not in study.search.problems:
        return []
    probes = focus_problem(study.search, tuned.problem)
    if tuned.solver not in tuning_sizes(probes):
        return []
    unit = tuning_unit(probes, tuned.solver)
    values = parameter_values(probes, unit)
    values = values.loc[(values["label"] == tuned.solver) & (values["n"] == tuning_sizes(probes)[tuned.solver])]
    values = values.loc[values["parameter"].isin(list(search.ranges)) & ~values["verdict"].isin([LEADER, UNSOLVED])]
    surest = values.sort_values(f"{margin(unit)}_low", ascending=False).drop_duplicates("parameter")
    clear = surest.loc[surest["verdict"] == BEHIND]
    others = values.loc[~values["parameter"].isin(clear["parameter"])]
    at_most = others.groupby("parameter")[f"{margin(unit)}_high"].max()
    slight = [name for name, ratio in at_most.items() if unit != COST and ratio < SLIGHT]
    sentences = []
    if len(clear):
        listed = display.listing(map(_effect, clear.to_dict("records")), MOST_PARAMETERS_TOLD)
        raises = "raises the mean best cost" if unit == COST else "multiplies the ERT"
        sentences.append(f"What mattered: a poor value {raises} by at least {listed}.")
    if slight:
        sentences.append(f"There was little to gain or lose in {display.listing(slight)}.")
    if unknown := [name for name in search.ranges if name not in {*slight, *clear["parameter"]}]:
        sentences.append(f"The search's runs do not settle the effect of {display.listing(unknown)}.")
    return sentences


def _effect(row: Row) -> str:
    least = display.cost(row["difference_low"]) if row["unit"] == COST else display.ratio(row["ratio_low"])
    return f"{least} for {row['parameter']}"


def _edges(search: SearchRecord) -> list[str]:
    if not search.edges:
        return []
    ranges = {name: "its range" if "," in text else text for name, text in search.ranges.items()}
    places = [f"{name} at the {edge} end of {ranges[name]}" for name, edge in search.edges.items()]
    return [f"The winner lies at an edge, so a wider range may do better: {display.listing(places)}."]
