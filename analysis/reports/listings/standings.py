"""The tables that rank."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import display
from ...data.study import Study
from ...statistics.contest import mixes_languages, mostly_unsolved
from ...statistics.focus import contenders, some_go_by_cost
from ...statistics.overall import rank_overall
from ...statistics.quality import COST
from ...statistics.ranking import rank
from ..parts import Table
from . import cells
from .cells import MOST_ROWS, how_many_shown


def overall(study: Study) -> Iterator[Table]:
    whole = rank_overall(study)
    if whole.empty or whole["instances"].iloc[0] < 2:
        return
    rows, first = whole.head(MOST_ROWS), whole.iloc[0]
    columns = cells.names(study, rows) | {
        "mean rank": cells.numbers(rows["mean_rank"], "{:.2f}".format),
        "comes first": cells.numbers(rows["wins"]),
    }
    caption = (
        f"Each of {first['instances']:,} instances ranks the solvers. Many seeds on one instance say nothing of "
        "others, so the evidence is the number of instances. If all solvers were equal, the chance of ranks this "
        f"uneven would be {display.p_value(first['p_value'])}."
    )
    if np.any(rows["ratio_instances"].iloc[1:]):
        columns["ERT over the leader's"] = cells.estimates(rows, "ratio", display.ratio)
        columns["on instances"] = cells.numbers(rows["ratio_instances"])
        caption += " The ratio is a geometric mean over the instances that both solved."
    columns["verdict"] = cells.verdicts(rows)
    yield Table("overall", "The overall ranking", caption + how_many_shown(rows, whole), columns, whole, folded=True)


def _leading_rows(study: Study, rankings: list[pd.DataFrame]) -> pd.DataFrame:
    most = max(2, MOST_ROWS // len(rankings))
    return pd.concat([contenders(study, each, most) for each in rankings[: MOST_ROWS // most]])


def by_cost(study: Study) -> Iterator[Table]:
    whole = rank(study, COST) if some_go_by_cost(study) else pd.DataFrame(columns=["ranking"])
    if rankings := [each for _, each in whole.groupby("ranking") if len(each) > 1]:
        rows = _leading_rows(study, rankings)
        columns = cells.names(study, rows) | {"rank": cells.numbers(rows["rank"])} | cells.costs(rows)
        columns |= {
            "above the leader's": cells.estimates(rows, "difference", display.cost),
            "p": cells.numbers(rows["p_value"], display.p_value),
            "verdict": cells.verdicts(rows),
            "within evaluations": cells.cutoffs(rows["evaluations"]),
            "time a run": cells.numbers(rows["seconds"], display.duration),
        }
        caption = "At equal evaluations. Small print is the 95% interval." + how_many_shown(rows, whole)
        yield Table("ranking-cost", "Ranking by best cost", caption, columns, whole, folded=True)


def _without_empty_chances(study: Study, ranking: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Blank the chance of beating the leader where most seeds are ties because neither solves."""
    leaders = dict(ranking.drop_duplicates("ranking").loc[:, ["ranking", "config"]].to_numpy())
    pairs = zip(study.select(rows["config"]), study.select(rows["ranking"].map(leaders.get)), strict=True)
    tied = [mostly_unsolved(study, index, leader, rows["unit"].iloc[0]) for index, leader in pairs]
    rows = rows.copy()
    rows.loc[tied, ["win_probability", "win_probability_low"]] = np.nan
    return rows


def by_ert(study: Study) -> Iterator[Table]:
    for unit in ("evaluations", "seconds"):
        whole = rank(study, unit, like_counts=not mixes_languages(study))
        rankings = [each for _, each in whole.groupby("ranking") if len(each) > 1 and np.any(each["success_rate"])]
        if not rankings:
            continue
        rows = _without_empty_chances(study, whole, _leading_rows(study, rankings))
        columns = cells.names(study, rows) | {
            "rank": cells.numbers(rows["rank"].astype(float), "{:.0f}".format),
            "solved": cells.numbers(rows["success_rate"], display.percent),
            "ERT": cells.estimates(rows, "ert", display.format_of(unit)),
            "ERT over the leader's": cells.estimates(rows, "ratio", display.ratio),
            "beats the leader": cells.estimates(rows, "win_probability", display.percent),
            "p": cells.numbers(rows["p_value"], display.p_value),
            "verdict": cells.verdicts(rows),
            "budget": cells.budgets(study, rows),
        }
        caption = (
            "Each configuration is at its own budget. Small print is the 95% interval. How often one beats the leader "
            "on the same seed is left blank where mostly neither solves."
        )
        if unit == "evaluations" and not mixes_languages(study):
            caption += " Solvers are ranked together only if their evaluations count the same thing."
        title = f"Ranking at every n, by {display.unit_name(unit)}"
        caption += how_many_shown(rows, whole)
        yield Table(f"ranking-{unit}", title, caption, columns | cells.sources(rows), whole, folded=True)
