"""Rechecking a folder: every file, every solution, each row's uniqueness, and a sample of runs replayed."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ... import solvers
from ...solvers import Solver
from ...solvers.problems.queens.checker import are_solutions
from ..planning.plan import Configuration
from ..plugins import find_solver
from ..store import schema
from ..store.files import Damaged, is_sealed
from ..store.folder import Census, Folder
from ..store.manifest import MANIFEST
from ..store.rows import LARGEST_STORED_BOARD
from ..store.run_hashes import run_hashes
from ..store.traced import check_traces, traced_up_to
from ..store.writer import explaining, locked
from .batches import ScheduledBatch, closing_own_workers, execute, own_or_none

REPLAYS = 200
REPLAY_SECONDS = 10.0


@dataclass
class Verification:
    runs: int = 0
    solutions: int = 0
    replayed: int = 0
    timeouts: int = 0
    digest: str = ""
    """Of every sound run that did not time out, in any order, without `seconds` and `machine`."""
    problems: dict[Path, str] = field(default_factory=dict)
    set_aside: list[Path] = field(default_factory=list)
    unsealed: list[Path] = field(default_factory=list)
    """Files with no checksum, which another program must have written."""
    not_replayed: list[str] = field(default_factory=list)
    """Solvers, with their versions, that are not at hand."""

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass
class _Sound:
    """What is kept of a part that passed."""

    runs: int
    solutions: int
    timeouts: int
    sums: tuple[int, int]
    sample: list[dict[str, Any]]


def verify(path: str | Path, *, repair: bool = False, own: Sequence[object] = ()) -> Verification:
    """Check a folder; `repair` moves damaged files to its `damaged/`, so that the next run recomputes them.

    A folder never causes code to be run: runs of a user's solver are replayed only if it is given in `own`.
    """
    folder, found = Folder(path), Verification()
    folder.manifest()
    with locked(folder) if repair else nullcontext(), closing_own_workers():
        at_hand = {solver.name: solver for solver in (find_solver(one, Path(), "--solver") for one in own)}
        sound = _check_files(folder, found)
        _replay(folder, sound, at_hand, found)
        files = {*sound, *map(folder.traces_path, sound), folder.failures_path} - found.problems.keys()
        found.unsealed = sorted(file for file in files if file.exists() and not is_sealed(file))
        for path in found.problems if repair else ():
            found.set_aside += _set_aside(folder, path)
    found.runs, found.solutions, found.timeouts = (
        sum(getattr(part, name) for part in sound.values()) for name in ("runs", "solutions", "timeouts")
    )
    sums = [sum(part.sums[k] for part in sound.values()) % 2**64 for k in (0, 1)]
    found.digest = hashlib.sha256(f"{found.runs - found.timeouts} {sums[0]} {sums[1]}".encode()).hexdigest()[:32]
    return found


def _check_files(folder: Folder, found: Verification) -> dict[Path, _Sound]:
    sound, census, parts = {}, Census(folder), folder.parts()
    known, last, version = {}, {}, None
    try:
        folder.failures()
    except Damaged as damage:
        found.problems[damage.path] = damage.why
    for part in parts:
        try:
            runs = folder.runs(part)
            if version != (version := (folder.path / MANIFEST).stat().st_mtime_ns):  # a sweep may begin meanwhile
                manifest = folder.manifest()
                known, last = manifest.configurations, traced_up_to(manifest.requests())
            if why := _fault(runs, known):
                raise Damaged(folder.path, part, why)
            check_traces(folder, part, runs, last)
        except Damaged as damage:
            found.problems[damage.path] = damage.why
            continue
        census.add(part, runs)
        sound[part] = _summary_of(runs, -(-REPLAYS // len(parts)))
    while True:
        try:
            census.seeds()
            return sound
        except Damaged as damage:
            found.problems[damage.path] = damage.why
            census.forget(damage.path)
            del sound[damage.path]


def _is(runs: pa.Table, status: str) -> np.ndarray:
    codes, statuses = schema.coded(runs, "status")
    return np.array([text == status for text in statuses], bool)[codes]


def _fault(runs: pa.Table, known: dict[str, Configuration]) -> str | None:
    codes, ids = schema.coded(runs)
    if strangers := [config for config in ids if config not in known or known[config].id != config]:
        return f"configuration {strangers[0]} is not in the manifest"
    n, seeds, solved = (runs[name].to_numpy() for name in ("n", "seed", "solved"))
    solution = runs["solution"].combine_chunks()
    cells, offsets = solution.values.to_numpy(zero_copy_only=False), solution.offsets.to_numpy()
    has_board = solved & (n <= LARGEST_STORED_BOARD)
    faults = {
        "has the wrong n": n != np.array([known[config].n for config in ids], np.int64)[codes],
        "has a status and cost that disagree": (solved != _is(runs, "solved"))
        | (solved != (runs["best_cost"].to_numpy() == 0)),
        "lacks its solution, or has one that it should not": np.diff(offsets) != n * has_board,
    }
    for name in ("solver", "version", "params"):
        own_codes, texts = schema.coded(runs, name)
        code_of = {text: code for code, text in enumerate(texts)}
        expected = np.array([code_of.get(getattr(known[config], name), -1) for config in ids], np.int64)
        faults[f"has the wrong {name}"] = own_codes != expected[codes]
    if not any(wrong.any() for wrong in faults.values()):
        wrong = faults["has a board that is not a solution"] = np.zeros(len(runs), bool)
        for size in np.unique(n[has_board]):
            rows = np.flatnonzero(has_board & (n == size))
            wrong[rows] = ~are_solutions(cells[offsets[rows, None] + np.arange(size, dtype=np.int32)], size)
    for why, wrong in faults.items():
        for row in np.flatnonzero(wrong)[:1]:
            return f"seed {seeds[row]} of {known[ids[codes[row]]]} {why}"
    return None


def _summary_of(runs: pa.Table, sample_size: int) -> _Sound:
    finished = np.flatnonzero(~_is(runs, "timeout"))
    hashes = run_hashes(runs)[finished]
    # Sampled by seed and place, not by fingerprint, so that a wrong result cannot keep itself out.
    chosen = np.random.default_rng(0).choice(len(finished), min(sample_size, len(finished)), replace=False)
    sample = runs.select(["config", "seed", "seconds"]).take(finished[chosen]).append_column("hash", [hashes[chosen]])
    sums = int(hashes.sum()), int((hashes * (hashes >> np.uint64(29) | np.uint64(1))).sum())
    return _Sound(
        len(runs), len(runs) - runs["solution"].null_count, len(runs) - len(finished), sums, sample.to_pylist()
    )


def _replay(folder: Folder, sound: dict[Path, _Sound], at_hand: dict[str, Solver], found: Verification) -> None:
    """The quickest of the sample first, for as long as the time allows."""
    known, spent = folder.manifest().configurations, 0.0
    sample = sorted(((row, part) for part in sound for row in sound[part].sample), key=lambda pair: pair[0]["seconds"])
    for row, part in sample:
        c = known[row["config"]]
        solver = solvers.get(c.solver) if c.solver in solvers.NAMES else at_hand.get(c.solver)
        if solver is None or solver.version != c.version:
            found.not_replayed = sorted({*found.not_replayed, f"{c.solver} (version {c.version})"})
        elif part in sound and spent + row["seconds"] <= (REPLAY_SECONDS if found.replayed else 6 * REPLAY_SECONDS):
            again = execute([ScheduledBatch(c, np.array([row["seed"]]), own=own_or_none(solver))])
            spent += again.receipts[0].seconds
            runs = schema.runs_table(again.rows)
            if _is(runs, "timeout").any():
                continue
            found.replayed += 1
            if run_hashes(runs).tolist() != [row["hash"]]:
                doubt = " (unless the solver draws on a generator that is not seeded)" * (c.solver in at_hand)
                found.problems[part] = f"seed {row['seed']} of {c} gives another result when replayed{doubt}"
                del sound[part]


def _set_aside(folder: Folder, path: Path) -> list[Path]:
    """Runs go before their traces, so that no run is ever left without its trace."""
    pair = [path] if path == folder.failures_path else [folder.path / "runs" / path.name, folder.traces_path(path)]
    moved = []
    with explaining(folder):
        (folder.path / "damaged").mkdir(exist_ok=True)
        for file in filter(Path.exists, pair):
            moved.append(file.rename(folder.path / "damaged" / f"{time.time_ns()}-{file.parent.name}-{file.name}"))
    return moved
