"""Rechecking a folder's files: their checksums, every row and solution, and that no run is stored twice."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from . import schema
from .files import Damaged, StoredFile
from .folder import KEYS, Folder
from .identity import FIELDS, configuration_of
from .instance_files import damaged_instance_files
from .rows import with_candidate
from .run_hashes import run_hashes

SAMPLE_SIZE = 200
UNIDENTIFIED = Configuration("", "", 0, "{}")
"""Stands for the configuration of a row whose `config` is not the hash of its other columns."""

Mask = NDArray[np.bool_]
Recheck = Callable[[Configuration, NDArray[np.integer], NDArray[np.float64]], Mask | None]
"""Says which of a configuration's candidates have the costs that were stored; None if its problem is not at hand."""


class SampledRun(NamedTuple):
    config: str
    seed: int
    seconds: float
    hash: int


@dataclass
class FileChecks:
    """What a folder's files were found to hold. Counts, sums and the sample are of sound runs only."""

    problems: dict[Path, str] = field(default_factory=dict)
    wrong_rows: dict[Path, NDArray[np.intp]] = field(default_factory=dict)
    """For those of the problems that concern only some rows of a part."""
    unsealed: list[Path] = field(default_factory=list)
    stored: dict[str, Seeds] = field(default_factory=dict)
    sample: list[SampledRun] = field(default_factory=list)
    runs: int = 0
    solutions: int = 0
    """How many were rechecked."""
    timeouts: int = 0
    hash_sum: int = 0
    mixed_hash_sum: int = 0

    @property
    def digest(self) -> str:
        text = f"{self.runs - self.timeouts} {self.hash_sum % 2**64} {self.mixed_hash_sum % 2**64}"
        return hashlib.sha256(text.encode()).hexdigest()[:32]


def check_files(folder: Folder, recheck: Recheck) -> FileChecks:
    """A row says which configuration it belongs to, so this needs no manifest."""
    checks, parts = FileChecks(problems=damaged_instance_files(folder)), folder.parts()
    for path in [folder.failures_path, *parts, *map(folder.traces_path, parts)]:
        if not path.exists():
            continue
        try:
            file = folder.open(path)
            if file.schema == schema.RUNS:
                _check_part(path, folder.read(file), recheck, checks, math.ceil(SAMPLE_SIZE / len(parts)))
            else:
                _decode(folder, file)
        except Damaged as damage:
            checks.problems[path] = damage.why
        else:
            if not file.is_sealed and path not in checks.problems:
                checks.unsealed.append(path)
    return checks


def _decode(folder: Folder, file: StoredFile) -> None:
    if file.schema == schema.FAILURES:
        folder.read(file)
    else:
        for _ in file.pieces():
            pass


def _check_part(part: Path, runs: pa.Table, recheck: Recheck, checks: FileChecks, sample_size: int) -> None:
    if not len(runs):
        return
    faults, rechecked = _faults(runs, recheck)
    wrong = np.logical_or.reduce(list(faults.values()))
    faults["is stored twice"] = _repeated(runs, ~wrong, checks.stored)
    wrong |= faults["is stored twice"]
    if wrong.any():
        row = int(wrong.argmax())
        run = runs.slice(row, 1).to_pylist()[0]
        why = next(why for why, rows in faults.items() if rows[row])
        more = f", and {wrong.sum() - 1:,} more rows are wrong" if wrong.sum() > 1 else ""
        which = "seed {seed} of {solver} on {problem} at n = {n} (configuration {config})".format(**run)
        checks.problems[part] = f"{which} {why}{more}"
        checks.wrong_rows[part] = np.flatnonzero(wrong)
    checks.solutions += int((rechecked & ~wrong).sum())
    _count(schema.keeping(runs, ~wrong), checks, sample_size)


def _faults(runs: pa.Table, recheck: Recheck) -> tuple[dict[str, Mask], Mask]:
    """Each way in which a row can be wrong, with the rows that are; and the rows whose solution was rechecked."""
    n, solved, best_cost = (runs[name].to_numpy() for name in ("n", "solved", "best_cost"))
    solution = runs["solution"].combine_chunks()
    cells, offsets = solution.values.to_numpy(zero_copy_only=False), solution.offsets.to_numpy()
    configurations, codes = _configurations(runs)
    misidentified = np.array([c is UNIDENTIFIED for c in configurations])[codes]
    has_candidate = with_candidate(configurations, codes, solved, best_cost)
    wrong_length = np.diff(offsets) != n * has_candidate

    rechecked, miscosted = np.zeros(len(runs), bool), np.zeros(len(runs), bool)
    checkable = np.flatnonzero(has_candidate & ~misidentified & ~wrong_length)
    for c, places in zip(configurations, schema.rows_by_code(codes[checkable], len(configurations)), strict=True):
        rows = checkable[places]
        if not len(rows):
            continue
        right = recheck(c, cells[offsets[rows, None] + np.arange(c.n, dtype=np.int32)], best_cost[rows])
        if right is not None:
            rechecked[rows], miscosted[rows] = True, ~right

    targets = np.array([c.traits.target for c in configurations], float)[codes]  # NaN for none, which no cost reaches
    disagreeing = (solved != schema.has_status(runs, "solved")) | (solved != (best_cost <= targets))
    faults = {
        "has the wrong problem, solver, version, n or params": misidentified,
        "has a status and cost that disagree": disagreeing,
        "lacks its solution, or has one that it should not": wrong_length,
        "has a solution whose cost is not the one stored": miscosted,
    }
    return faults, rechecked


def _configurations(runs: pa.Table) -> tuple[list[Configuration], NDArray[np.intp]]:
    """The configurations that the rows describe, and each row's index among them."""
    names = ["config", "traits", *FIELDS]
    columns = [runs[name].to_numpy() if name == "n" else schema.coded(runs, name)[0] for name in names]
    # A batch's rows stand together, so it is enough to look at the first of each stretch.
    firsts = np.flatnonzero(np.append(True, np.logical_or.reduce([np.diff(column) != 0 for column in columns])))
    stretches = np.stack([column[firsts] for column in columns], axis=1)
    _, examples, codes = np.unique(stretches, axis=0, return_index=True, return_inverse=True)
    described = runs.select(names).take(firsts[examples]).to_pylist()
    return list(map(_identified, described)), np.repeat(codes, np.diff(firsts, append=len(runs)))


def _identified(row: dict[str, Any]) -> Configuration:
    try:
        c = configuration_of(row)
    except (ValueError, KeyError, TypeError):
        return UNIDENTIFIED
    return c if c.id == row["config"] else UNIDENTIFIED


def _repeated(runs: pa.Table, sound: Mask, stored: dict[str, Seeds]) -> Mask:
    """The sound rows whose run was met before, in this part or in `stored`. The others are added to `stored`."""
    repeated, seeds = sound.copy(), runs["seed"].to_numpy()
    for config, all_rows in schema.rows_by_config(runs).items():
        rows, earlier = all_rows[sound[all_rows]], stored.get(config, Seeds())
        distinct, firsts = np.unique(seeds[rows], return_index=True)
        repeated[rows[firsts]] = earlier.holds(distinct)
        if len(distinct):
            stored[config] = earlier | Seeds.of(distinct)
    return repeated


def _count(runs: pa.Table, checks: FileChecks, sample_size: int) -> None:
    finished = np.flatnonzero(~schema.has_status(runs, "timeout"))
    hashes = run_hashes(runs)[finished]
    checks.runs += len(runs)
    checks.timeouts += len(runs) - len(finished)
    checks.hash_sum += int(hashes.sum())
    checks.mixed_hash_sum += int((hashes * (hashes >> np.uint64(29) | np.uint64(1))).sum())
    # The sample goes by a row's place and not by its hash, so that a wrong result cannot keep itself out.
    chosen = np.random.default_rng(0).choice(len(finished), min(sample_size, len(finished)), replace=False)
    rows = runs.select([*KEYS, "seconds"]).take(finished[chosen]).to_pylist()
    checks.sample += [SampledRun(**row, hash=hash) for row, hash in zip(rows, hashes[chosen].tolist(), strict=True)]
