"""Rerunning claims through the ordinary sweep machinery, and judging their figures."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.published.rules import judge
from ...analysis.published.verdicts import Finding, verdicts
from ..errors import BadInput, SweepError, suggest
from ..notes import note
from ..planning.blocks import Overrides
from ..planning.plan import Plan, make_plan
from ..plugins import find_solver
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
    plans = [make_plan(claim.sweep, Overrides(seeds=seeds), find_solver) for claim in read]
    subjects = [[_subject(figure, plan) for figure in claim.figures] for claim, plan in zip(read, plans, strict=True)]

    findings, sweeps = [], []
    for claim, plan, ids in zip(read, plans, subjects, strict=True):
        if progress:
            note("\n".join([f"{claim.name}:", *plan.notes]))
        carry_out(plan, folder, placement, note if progress else lambda _: None, progress)
        found = results.read_just(folder, plan.requests, whole=True)
        if len(found.failed):
            raise SweepError(describe_failures(found))
        runs = spread_frame(found, solutions=False)
        findings += [_finding(claim, figure, runs, about) for figure, about in zip(claim.figures, ids, strict=True)]
        sweeps += found.sweeps
    if report:
        from ...analysis.published.page import write_page

        names = [claim.name if claim.shipped else str(source) for claim, source in zip(read, claims, strict=False)]
        command = shlex.join(["queensweep", "reproduce", *names, *([] if seeds is None else ["--seeds", str(seeds)])])
        with writing_report(folder.path / "report") as place:
            write_page(findings, place, command, versions_behind(sweeps))
    return verdicts(findings)


def _subject(figure: ClaimedValue, plan: Plan) -> list[str]:
    """The configurations that a figure is about, checked before anything runs."""
    chosen, published = filtered(plan.requests, figure.where, f"{figure.place}, where"), figure.published
    if published.quantity == "n":
        chosen = {c: seeds for c, seeds in chosen.items() if published.ends[0] <= c.n <= published.ends[1]} or chosen
    if published.kind in OF_ONE_CONFIGURATION and len(chosen) > 1:
        raise BadInput(f'{figure.place}: it is about {len(chosen)} configurations; pick one, as in where = ["n=8"]')
    metrics = [getattr(plan.solvers[c.solver], "metrics", None) for c in chosen]  # own solvers do not declare theirs
    for known in ([*COLUMNS, *names] for names in metrics if names is not None):
        if published.quantity not in known:
            raise BadInput(
                f"{figure.place}: there is no quantity {published.quantity!r}; {suggest(published.quantity, known)}"
            )
    return [configuration.id for configuration in chosen]


def _finding(claim: Claim, figure: ClaimedValue, runs: pd.DataFrame, about: list[str]) -> Finding:
    runs, published = runs.loc[runs["config"].isin(about)], figure.published
    if published.quantity not in (*COLUMNS, *runs.select_dtypes("number").columns):
        raise SweepError(f"{figure.place}: no run recorded {published.quantity!r}")
    return Finding(claim.name, claim.citation, published, judge(runs, published), runs)
