"""Rerunning claims through the ordinary sweep machinery, and judging their values."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.published.rules import judge
from ...analysis.published.verdicts import JudgedValue, verdicts
from ..errors import BadInput, SweepError, suggest
from ..machine import command_line
from ..notes import note
from ..planning.blocks import Overrides
from ..planning.plan import Plan
from ..planning.seeds import is_auto
from ..plugins import make_own_plan
from ..reading import results
from ..reading.loading import spread_frame
from ..reading.reporting import describe_failures, versions_behind, writing_report
from ..reading.selection import filtered
from ..running.engines.placement import Placement
from ..running.runner import carry_out
from ..store.folder import Folder
from .claims import COLUMNS, Claim, ClaimedValue, read_claims

OF_ONE_CONFIGURATION = ("estimate", "single-run", "timing")


def reproduce(
    *claims: str | Path,
    out: str | Path = "results/reproduction",
    seeds: Any = None,
    engine: str = "auto",
    workers: int | None = None,
    address: str | None = None,
    report: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """A row per published figure, with its verdict. `claims` are files or shipped claims; by default all of those."""
    placement, folder, read = Placement(engine, workers, address), Folder(out), read_claims(claims)
    plans = [_plan(claim, seeds) for claim in read]
    subjects = [[_subject(value, plan) for value in claim.values] for claim, plan in zip(read, plans, strict=True)]

    judged, sweeps = [], []
    for claim, plan, ids in zip(read, plans, subjects, strict=True):
        if progress:
            note("\n".join([f"{claim.name}:", *plan.notes]))
        carry_out(plan, folder, placement, note if progress else lambda _: None, progress)
        found = results.read_just(folder, plan.requests, whole=True)
        if len(found.failed):
            raise SweepError(describe_failures(found))
        runs = spread_frame(found, solutions=False)
        judged += [_judged(claim, value, runs, subject) for value, subject in zip(claim.values, ids, strict=True)]
        sweeps += found.sweeps
    if report:
        from ...analysis.published.page import write_page

        arguments = [claim.source for claim in read] if claims else []
        if seeds is not None:
            arguments += ["--seeds", _seeds_option(plans[0])]
        command = command_line(["queensweep", "reproduce", *arguments])
        with writing_report(folder.path / "report") as place:
            write_page(judged, place, command, versions_behind(sweeps))
    return verdicts(judged)


def _plan(claim: Claim, seeds: Any) -> Plan:
    plan = make_own_plan(claim.sweep, Overrides(seeds=seeds))
    for given in (block.given["seeds"] for block in plan.blocks):
        if is_auto(given):
            raise BadInput(f"{given.place}: a claim must give the same runs on any machine, so not auto; give a count")
    return plan


def _seeds_option(plan: Plan) -> str:
    """The seeds that override a claim's, as `--seeds` takes them; Python may have given a list or a range."""
    asked = plan.blocks[0].as_asked()["seeds"]
    if isinstance(asked, str):
        return asked
    return ",".join(seed if ".." in seed else f"{seed}..{seed}" for seed in asked)


def _subject(value: ClaimedValue, plan: Plan) -> list[str]:
    """The ids of the configurations that a value is about. Mistakes are found here, before anything runs."""
    chosen, published = filtered(plan.requests, value.where, f"{value.place}, where"), value.published
    if published.kind in OF_ONE_CONFIGURATION and len(chosen) > 1:
        raise BadInput(f'{value.place}: it is about {len(chosen)} configurations; pick one, as in where = ["n=8"]')
    for configuration in chosen:
        metrics = getattr(plan.solvers[configuration.solver], "metrics", None)  # a user's solver declares none
        if metrics is not None and published.quantity not in (*COLUMNS, *metrics):
            advice = suggest(published.quantity, [*COLUMNS, *metrics])
            raise BadInput(f"{value.place}: there is no quantity {published.quantity!r}; {advice}")
    return [configuration.id for configuration in chosen]


def _judged(claim: Claim, value: ClaimedValue, runs: pd.DataFrame, subject: list[str]) -> JudgedValue:
    runs, published = runs.loc[runs["config"].isin(subject)], value.published
    if published.quantity not in (*COLUMNS, *runs.select_dtypes("number").columns):
        raise SweepError(f"{value.place}: no run recorded {published.quantity!r}")
    return JudgedValue(claim.name, claim.citation, claim.caveat, published, judge(runs, published), runs)
