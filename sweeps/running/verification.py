"""Verifying and repairing a folder: the store's checks of its files, and then a sample of its runs replayed."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..planning.grammar import is_list
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from ..plugins import find_problem, find_solver
from ..plugins.operators import solvers_with_operators
from ..store import schema
from ..store.checks import FileChecks, SampledRun, check_files
from ..store.folder import Folder
from ..store.locking import locked
from ..store.manifest import MANIFEST, LostManifest
from ..store.repair import add_traces, rebuild_manifest, set_aside_file, set_aside_rows
from ..store.run_hashes import run_hashes
from ..store.traced import describe_untraced, traced_up_to, untraced
from ..store.unlisted import unlisted_notes
from .batches import closing_own_workers
from .replay import Replayer
from .stored_instances import StoredInstances

REPLAY_SECONDS = 10.0
FIRST_REPLAY_SECONDS = 60.0
"""How long a run may be if no quicker one has been replayed."""


@dataclass
class Verification:
    runs: int = 0
    solutions: int = 0
    """How many stored candidates the problems' checkers costed again."""
    replayed: int = 0
    timeouts: int = 0
    digest: str = ""
    """Of every sound run that did not time out, in any order, without its times or where it ran."""
    problems: dict[Path, str] = field(default_factory=dict)
    """What is wrong with each damaged file."""
    set_aside: list[Path] = field(default_factory=list)
    rebuilt: list[Path] = field(default_factory=list)
    """The manifest or traces, where a repair made them again."""
    unsealed: list[Path] = field(default_factory=list)
    """Files with no checksum, which another program must have written."""
    not_replayed: list[str] = field(default_factory=list)
    """Solvers, with their versions, that are not at hand."""
    operators_not_replayed: list[str] = field(default_factory=list)
    """Users' operators, with their roles and versions, that are not at hand."""
    not_checked: list[str] = field(default_factory=list)
    """Problems, with their versions, that are not at hand. Their runs are neither costed again nor replayed."""
    notes: list[str] = field(default_factory=list)
    """What else the user should know, none of which is damage."""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(
    path: str | Path,
    *,
    repair: bool = False,
    own: Sequence[object] = (),
    problem: Any = (),
    operators: Sequence[str] | Mapping[str, Any] = (),
) -> Verification:
    """Check a folder. `repair` moves what is wrong to its `damaged/`, so that the next run recomputes it, and makes a
    lost manifest or lost traces again.

    A folder never causes code to be run: runs of a user's solver are replayed only if it is given in `own`, and
    runs on a user's problem are checked only if it is `problem`, or in that list. Runs with a user's operator are
    replayed only if it is in `operators`, as in `{"crossover": edge}`.
    """
    folder, found = Folder(path), Verification()
    try:
        folder.manifest()
    except LostManifest:
        if not repair:
            raise
    with locked(folder) if repair else nullcontext(), closing_own_workers():
        named = problem if is_list(problem) else [problem]
        instances = StoredInstances(folder, [find_problem(one, Path(), "--problem") for one in named])
        at_hand = [find_solver(one, Path(), "--solver") for one in own] + solvers_with_operators(operators)
        replayer = Replayer(at_hand, instances)
        checks = check_files(folder, instances.recheck)
        found.problems |= checks.problems
        if repair:
            _repair_files(folder, checks, found)
        suspects = _replay_sample(folder, checks.sample, replayer, found)
        if suspects:
            _blame_rows(folder, suspects, replayer, found, repair)
            if repair:
                checks = check_files(folder, instances.recheck)
        if repair or found.ok:
            _check_traces(folder, replayer, found, repair)
            found.notes += unlisted_notes(folder, checks.stored)

    found.runs, found.solutions, found.timeouts = checks.runs, checks.solutions, checks.timeouts
    found.digest, found.unsealed = checks.digest, sorted(checks.unsealed)
    found.not_replayed, found.not_checked = sorted(replayer.not_at_hand), sorted(instances.not_at_hand)
    found.operators_not_replayed = sorted(replayer.operators_not_at_hand)
    for name in sorted(instances.lost_files):
        found.notes.append(
            f"The runs on {name} went unchecked: the folder lacks a copy, which the next `run` restores."
        )
    found.notes += [f"Some runs on {name} went unchecked: {error}" for name, error in instances.errors.items()]
    for name in sorted(replayer.unseeded):
        found.notes.append(f"{name} cannot be replayed, as its runs do not follow from their seeds. That is no damage.")
    for name in sorted(replayer.raising):
        found.notes.append(f"{name} raised an error when replayed here, so some of its runs went unchecked.")
    return found


def _repair_files(folder: Folder, checks: FileChecks, found: Verification) -> None:
    for path in checks.problems:
        if path in checks.wrong_rows:
            found.set_aside += set_aside_rows(folder, path, checks.wrong_rows[path])
        else:
            found.set_aside += set_aside_file(folder, path)
    try:
        folder.manifest()
    except LostManifest as loss:
        path = folder.path / MANIFEST
        found.problems[path] = loss.why
        found.set_aside += set_aside_file(folder, path)
        rebuild_manifest(folder)
        found.rebuilt.append(path)


def _replay_sample(
    folder: Folder, sample: list[SampledRun], replayer: Replayer, found: Verification
) -> dict[Configuration, list[int]]:
    """Replay the quickest first, for as long as the time allows. Returns the seeds that give another result."""
    known, spent, wrong = folder.manifest().configurations, 0.0, {}
    for run in sorted(sample, key=lambda run: run.seconds):
        c = known.get(run.config)
        allowed = REPLAY_SECONDS if found.replayed else FIRST_REPLAY_SECONDS
        if c and c not in wrong and replayer.can_replay(c) and spent + run.seconds <= allowed:
            again = replayer.replay(c, np.array([run.seed]))
            spent += again.seconds
            found.replayed += len(again.hashes)
            if seeds := replayer.wrong_seeds(c, {run.seed: run.hash}, again):
                wrong[c] = seeds
    return {c: seeds for c, seeds in wrong.items() if replayer.can_replay(c)}


def _blame_rows(
    folder: Folder, suspects: dict[Configuration, list[int]], replayer: Replayer, found: Verification, repair: bool
) -> None:
    """Name the parts that hold these runs. A repair replays all their configurations' runs, to find every wrong one."""
    for part in folder.parts():
        if part in found.problems and not repair:
            continue
        runs, wrong = folder.runs(part), {}
        for c, sampled in suspects.items():
            stored = _hashes(runs, c.id, None if repair else Seeds.of(sampled))
            seeds = sorted(stored)
            if repair:
                seeds = replayer.wrong_seeds(c, stored, replayer.replay(c, np.array(seeds, np.int64)))
            if seeds:
                wrong[c.id] = Seeds.of(seeds)
                found.problems.setdefault(part, f"seed {seeds[0]} of {c} gives another result when replayed")
        if wrong and repair:
            found.set_aside += set_aside_rows(folder, part, np.flatnonzero(schema.held_by(runs, wrong)))


def _hashes(runs: pa.Table, config: str, seeds: Seeds | None) -> dict[int, int]:
    """By seed, the hash of each of a configuration's runs that did not time out; of all of them if `seeds` is None."""
    rows = runs.take(schema.rows_by_config(runs).get(config, np.zeros(0, np.intp)))
    rows = rows.filter(~schema.has_status(rows, "timeout"))
    if seeds is not None:
        rows = rows.filter(seeds.holds(rows["seed"].to_numpy()))
    return dict(zip(rows["seed"].to_pylist(), run_hashes(rows).tolist(), strict=True))


def _check_traces(folder: Folder, replayer: Replayer, found: Verification, repair: bool) -> None:
    """A lost trace is a problem if a replay can restore it, which a repair does. Its run is sound either way."""
    manifest, beyond_repair = folder.manifest(), 0
    last = traced_up_to(manifest.asked())
    for part in folder.parts():
        lost = untraced(folder.runs(part, ["config", "seed", "best_cost"]), folder.traces(part), last)
        if not lost:
            continue
        runs, path = folder.runs(part), folder.traces_path(part)
        hashes = {manifest.configurations[config]: _hashes(runs, config, seeds) for config, seeds in lost.items()}
        restorable = {c: stored for c, stored in hashes.items() if stored and replayer.can_replay(c)}
        beyond_repair += sum(map(len, lost.values())) - sum(map(len, restorable.values()))
        if restorable:
            found.problems.setdefault(path, describe_untraced(lost))
        if restorable and repair:
            add_traces(folder, part, [replayer.traces(c, stored) for c, stored in restorable.items()])
            found.rebuilt.append(path)
    if beyond_repair:
        found.notes.append(f"Sound runs whose traces are lost, and cannot be replayed here: {beyond_repair:,}.")
