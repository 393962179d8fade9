"""The tables of the page."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from .. import display
from ..data.rivals import rival_groups
from ..data.study import IDENTITY, Study
from ..data.timing import Source
from ..figures.lines import colours_of, measure_name
from ..statistics.contest import mixes_languages
from ..statistics.effects import parameter_effects, parameter_values
from ..statistics.focus import contenders
from ..statistics.growth import fit_growth
from ..statistics.ladder import effort_to_reach
from ..statistics.quality import COST, goes_by_cost
from ..statistics.ranking import best_settings, margin, measure, rank
from ..statistics.restarts import restart_cutoffs
from ..statistics.summary import metric_names, summarize
from .document import Cell, Section, Table, estimate_cells, number_cell

MOST_SUMMARY_ROWS = 2000
MOST_ROWS = 400
MOST_ERRORS = 10


def _texts(values: Iterable[object]) -> list[Cell]:
    return [Cell(str(value)) for value in values]


def _numbers(values: Iterable[float], show: display.Format = "{:,}".format) -> list[Cell]:
    return [number_cell(value, show(value)) for value in values]


def _cutoffs(values: Iterable[float], unit: str) -> list[Cell]:
    return _numbers(values, lambda value: "none" if np.isinf(value) else display.format_of(unit)(value))


def _names(study: Study, rows: pd.DataFrame) -> dict[str, list[Cell]]:
    colours, cells = colours_of(study), []
    parts = {series.label: (series.name, series.setting) for series in study.series}
    for solver, label in zip(rows["solver"], rows["label"], strict=True):
        name, setting = parts.get(label, (label, ""))
        cells.append(Cell(name, detail=setting, colour=colours[solver]))
    problems = {"problem": _texts(rows["problem_label"])} if len(study.problem_labels) > 1 else {}
    return problems | {"solver": cells} | ({"n": _numbers(rows["n"])} if "n" in rows else {})


def _by_cost(study: Study) -> set[tuple[str, int]]:
    """The instances, each a problem's label and an n, on which few runs solve."""
    groups = [indices for indices in rival_groups(study, COST) if goes_by_cost(study, indices)]
    return {(study.homes[indices[0]].problem_label, study.configurations[indices[0]].n) for indices in groups}


def _cost_columns(rows: pd.DataFrame) -> dict[str, list[Cell]]:
    columns = {"mean best cost": estimate_cells(rows, "mean_cost", display.cost)}
    if np.any(rows["gap"].notna() & (rows["gap"] != rows["mean_cost"])):
        columns["gap to target"] = _numbers(rows["gap"], lambda gap: "" if np.isnan(gap) else display.cost(gap))
    return columns


def _sources(rows: pd.DataFrame) -> dict[str, list[Cell]]:
    """The machine and the release that timed each row, where they differ."""
    return {name: _texts(rows[name]) for name in Source._fields if len(set(rows[name])) > 1}


def _shown(rows: pd.DataFrame, whole: pd.DataFrame) -> str:
    return f" Shown here: {len(rows):,} of {len(whole):,} rows; the CSV has all." if len(rows) < len(whole) else ""


def summary(study: Study) -> Iterator[Table]:
    rows = whole = summarize(study)
    if whole.empty:
        return
    if len(whole) > MOST_SUMMARY_ROWS:
        places = whole.groupby(["problem_label", "solver", "n"])["ert_evaluations"].rank(
            method="first", na_option="bottom"
        )
        rows = whole.loc[np.sort(np.argsort(places.to_numpy(), kind="stable")[:MOST_SUMMARY_ROWS])]
    endings = [status for status in ("stuck", "capped", "timeout", "failed", "waiting") if np.any(whole[status])]
    columns = _names(study, rows) | {
        "runs": _numbers(rows["runs"]),
        "solved": estimate_cells(rows, "success_rate", display.percent),
        **{status: _numbers(rows[status]) for status in endings},
        "median iterations": estimate_cells(rows, "median_iterations"),
        "ERT, evaluations": estimate_cells(rows, "ert_evaluations"),
        "ERT, time": estimate_cells(rows, "ert_seconds", display.duration),
    }
    if _by_cost(study):
        columns |= _cost_columns(rows) | {"time a run": _numbers(rows["mean_seconds"], display.duration)}
    columns |= {"budget": _texts(rows["budget"])} | _sources(rows)
    caption = (
        "Small print is the 95% interval. Click a heading to sort. The CSV adds quartiles, means and all three units."
    )
    yield Table("summary", "Every configuration, at its own budget", caption + _shown(rows, whole), columns, whole)


def metrics(study: Study) -> Iterator[Table]:
    if names := metric_names(study):
        whole = summarize(study).dropna(subset=[f"mean_metric_{name}" for name in names], how="all")
        rows = whole.head(MOST_ROWS)
        columns = _names(study, rows) | {
            f"mean {name}": estimate_cells(rows, f"mean_metric_{name}", display.cost) for name in names
        }
        caption = "Means of the numbers that solvers recorded, over the runs that have them." + _shown(rows, whole)
        frame = whole.filter(regex=f"^({'|'.join(IDENTITY)}|mean_metric_.*)$")
        yield Table("metrics", "Recorded metrics", caption, columns, frame, folded=True)


def _cost_ranking(study: Study) -> Iterator[Table]:
    if not _by_cost(study):
        return
    whole = rank(study, COST)
    groups = [group for _, group in whole.groupby("ranking") if len(group) > 1]
    if groups:
        rows = pd.concat([contenders(study, group, max(2, MOST_ROWS // len(groups))) for group in groups])
        columns = _names(study, rows) | {"rank": _numbers(rows["rank"])} | _cost_columns(rows)
        columns |= {
            "above the leader's": estimate_cells(rows, "difference", display.cost),
            "p": _numbers(rows["p_value"], display.p_value),
            "verdict": _texts(rows["verdict"]),
            "evaluations": _cutoffs(rows["evaluations"], "evaluations"),
            "time a run": _numbers(rows["seconds"], display.duration),
        }
        caption = "At equal evaluations. Differences are paired by seed, and corrected for every pair in that ranking."
        yield Table("ranking-cost", "Ranking by best cost", caption + _shown(rows, whole), columns, whole, folded=True)


def ladder(study: Study) -> Iterator[Table]:
    whole = effort_to_reach(study) if _by_cost(study) else pd.DataFrame()
    if not whole.empty:
        rows = whole.loc[whole["share"] > 0].head(MOST_ROWS)
        columns = _names(study, rows) | {
            "cost": _numbers(rows["cost"], display.cost),
            "reached by": _numbers(rows["share"], display.percent),
            "ERT, evaluations": estimate_cells(rows, "ert"),
        }
        caption = "From the traced runs, which are the first seeds." + _shown(rows, whole)
        yield Table("ladder", "Effort to reach each cost", caption, columns, whole, folded=True)


def rankings(study: Study) -> Iterator[Table]:
    yield from _cost_ranking(study)
    for unit in ("evaluations", "seconds"):
        whole = rank(study, unit, like_counts=not mixes_languages(study))
        groups = [group for _, group in whole.groupby("ranking") if len(group) > 1 and np.any(group["success_rate"])]
        if not groups:
            continue
        rows = pd.concat([contenders(study, group, max(2, MOST_ROWS // len(groups))) for group in groups])
        columns = _names(study, rows) | {
            "rank": _numbers(rows["rank"].astype(float), lambda rank: "" if np.isnan(rank) else f"{rank:.0f}"),
            "ERT": estimate_cells(rows, "ert", display.format_of(unit)),
            "ERT over the leader's": estimate_cells(rows, "ratio", display.ratio),
            "beats the leader": estimate_cells(rows, "win_probability", display.percent),
            "p": _numbers(rows["p_value"], display.p_value),
            "verdict": _texts(rows["verdict"]),
        }
        columns |= {"budget": _texts(rows["budget"])} | _sources(rows)
        caption = (
            "Each configuration is at its own budget. The p-value tests the ratio of ERTs; it and the intervals of the "
            "comparisons are corrected for every pair in that ranking."
        )
        if unit == "evaluations" and not mixes_languages(study):
            caption += " Solvers are ranked together only if their evaluations count the same thing."
        title = f"Ranking at every n, in {unit}"
        yield Table(f"ranking-{unit}", title, caption + _shown(rows, whole), columns, whole, folded=True)


def growth(study: Study) -> Iterator[Table]:
    whole = fit_growth(study)
    if np.all(whole["exponent"].isna()):
        return
    rows = whole.head(MOST_ROWS)
    fits = zip(rows["better"], rows["fits"], rows["exponent"], strict=True)
    columns = _names(study, rows) | {
        "power of n": estimate_cells(rows, "exponent"),
        "factor for each step in n": estimate_cells(rows, "factor", display.factor),
        "closer": [
            Cell(better, detail="too few sizes" if np.isnan(exponent) else "" if exact else "neither fits")
            for better, exact, exponent in fits
        ],
        "fitted n": _texts(display.listing(sizes, 12) for sizes in rows["fitted_n"]),
    }
    for heading, column in (("nothing solved at", "unsolved_n"), ("not usable", "unusable_n")):
        if any(rows[column]):
            columns[heading] = _texts(", ".join(map(str, sizes)) for sizes in rows[column])
    columns["budget"] = _texts(rows["budget"])
    caption = "ERT in evaluations, fitted as a power of n and as an exponential." + _shown(rows, whole)
    yield Table("growth", "Growth with n", caption, columns, whole, folded=len(rows) > 12)


def tuning(study: Study) -> Iterator[Table]:
    for unit in ("evaluations", COST) if _by_cost(study) else ("evaluations",):
        yield from _effects(study, unit)
        yield from _best_settings(study, unit)


def _margin_column(rows: pd.DataFrame, unit: str, subject: str) -> dict[str, list[Cell]]:
    if unit == COST:
        return {f"cost, {subject} less best": estimate_cells(rows, margin(unit), display.cost)}
    return {f"ERT, {subject} over best": estimate_cells(rows, margin(unit), display.ratio)}


def _effects(study: Study, unit: str) -> Iterator[Table]:
    effects = parameter_effects(study, unit)
    if not effects.empty:
        rows = effects.head(MOST_ROWS)
        columns = _names(study, rows) | {name: _texts(rows[name]) for name in ("parameter", "best", "worst")}
        columns |= _margin_column(rows, unit, "worst") | {"p": _numbers(rows["p_value"], display.p_value)}
        caption = "Corrected for every pair of values. The CSV has a row for each value." + _shown(rows, effects)
        values = parameter_values(study, unit)
        values = values.assign(value=[_as_data(value) for value in values["value"]])
        name, title = "parameters-cost" if unit == COST else "parameters", f"The effect of each parameter, by {unit}"
        yield Table(name, title, caption, columns, values, folded=len(rows) > 12)


def _best_settings(study: Study, unit: str) -> Iterator[Table]:
    best = best_settings(study, unit)
    if not best.empty:
        rows = best.groupby("ranking").head(max(2, MOST_ROWS // len(set(best["ranking"]))))
        columns = _names(study, rows) | {
            measure_name(unit): estimate_cells(rows, measure(unit), display.format_of(unit))
        }
        columns |= _margin_column(rows, unit, "this") | {"verdict": _texts(rows["verdict"])}
        caption = "Each solver's best setting at each n, and those that cannot be told from it." + _shown(rows, best)
        name = "best-settings-cost" if unit == COST else "best-settings"
        yield Table(name, f"The best settings, by {unit}", caption, columns, best, folded=True)


def _as_data(value: object) -> object:
    return value if isinstance(value, int | float | str) else display.value(value)


def restarts(study: Study) -> Iterator[Table]:
    whole = restart_cutoffs(study)
    if whole.empty:
        return
    rows = whole.sort_values("gain_low", ascending=False, kind="stable").head(MOST_ROWS)
    columns = _names(study, rows) | {
        "restart after": _cutoffs(rows["cutoff"], "evaluations"),
        "ERT at the budget": _numbers(rows["ert"], display.number),
        "ERT with restarts": _numbers(rows["ert_restarted"], display.number),
        "gain": estimate_cells(rows, "gain", display.ratio),
        "p": _numbers(rows["p_value"], display.p_value),
    }
    caption = (
        "In evaluations. Half of the seeds choose the cutoff, and the other half give the ERTs and their ratio, the "
        "gain; a gain of 1 or less means that restarting does not help. The p-value is corrected for all rows."
    )
    yield Table("restarts", "Would restarting earlier pay?", caption + _shown(rows, whole), columns, whole, folded=True)


def failures(table: pd.DataFrame | None) -> Section:
    """The commonest errors, each with the traceback of its first run."""
    if table is None or table.empty:
        return Section("Failures")
    groups = sorted(table.groupby(["solver", "error"], observed=True, dropna=False), key=lambda pair: -len(pair[1]))
    listings = []
    for _, rows in groups[:MOST_ERRORS]:
        first = rows.sort_values(["n", "seed"]).iloc[0]
        settings = ", ".join(f"{key}={display.value(value)}" for key, value in json.loads(first["params"]).items())
        heading = f"{first['solver']}, {display.count(len(rows), 'run')}: {str(first['error'])[:200]}"
        listings.append(
            (heading, f"n={first['n']}, seed={first['seed']}, {settings}\n\n{str(first['traceback'])[-10_000:]}")
        )
    text = f"{display.count(len(table), 'run')} failed, with {display.count(len(groups), 'distinct error')}."
    if len(groups) > MOST_ERRORS:
        text += f" The {MOST_ERRORS} commonest follow."
    return Section("Failures", paragraphs=[text], listings=listings)
