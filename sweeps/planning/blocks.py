"""From a sweep and the flags that override it to blocks: a solver each, with every value that was given for it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import solvers
from ...solvers import Solver
from ..errors import BadInput, suggest
from .grammar import Given, as_text, is_list, is_listing, listed, match_name, spelling
from .mistakes import range_as_text
from .sweep import SHARED_KEYS, Sweep, known_keys


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """The flags that take the place of a sweep's own values."""

    solver: Sequence[Any] = ()
    n: Any = None
    seeds: Any = None
    precision: Any = None
    max_iterations: Any = None
    max_evaluations: Any = None
    max_seconds: Any = None
    settings: Sequence[str] = ()
    """Each `KEY=VALUES` or `SOLVER.KEY=VALUES`."""


@dataclass
class Block:
    solver: Solver
    reference: str
    """How the solver was named."""
    given: dict[str, Given]

    @property
    def keys(self) -> list[str]:
        return [*(parameter.name for parameter in self.solver.parameters), *SHARED_KEYS]

    def hint(self, parameter: str) -> str | None:
        """What a user's solver has to add when a value of this parameter is refused."""
        return getattr(self.solver, "hints", {}).get(parameter)

    def refuse_unsweepable(self, key: str, place: str) -> None:
        """A user's function may have keywords that a sweep cannot set."""
        reasons: Mapping[str, str] = getattr(self.solver, "unsweepable", {})
        if name := match_name(key, reasons):
            raise BadInput(f"{place}: {name} of {self.solver.name} cannot be set: {reasons[name]}")

    def as_asked(self) -> dict[str, str | list[str]]:
        """The block as text, for a folder's record."""
        return {"name": self.reference} | {key: _as_asked(given.raw) for key, given in self.given.items()}


FindSolver = Callable[[object, Path, str], Solver]
"""Takes how a solver was named, the folder that a file name is relative to, and the place to name in a message."""


def find_built_in(reference: object, base: Path, place: str) -> Solver:
    name = match_name(str(reference), solvers.NAMES)
    if name is None:
        known = suggest(str(reference).strip().lower(), solvers.NAMES)
        raise BadInput(f"{place}: there is no solver {reference!r}; {known}, or your own as file.py:function")
    return solvers.get(name)


def blocks_of(sweep: Sweep, overrides: Overrides, find: FindSolver) -> list[Block]:
    shared = _shared(sweep, lambda key: f"{sweep.origin}, {key}")
    entries = _entries(sweep.solver)
    blocks = [
        _block(entry, sweep.base, shared, f"{sweep.origin}, solver {k}", find) for k, entry in enumerate(entries, 1)
    ]
    if overrides.solver:
        chosen = [_block(entry, Path(), shared, "--solver", find) for entry in _entries(overrides.solver)]
        in_sweep, blocks = blocks, []
        for new in chosen:
            blocks += [block for block in in_sweep if block.solver.name == new.solver.name] or [new]
    if not blocks:
        raise BadInput(f"{sweep.origin} names no solver; add a [[solver]] with a name: {', '.join(solvers.NAMES)}")
    versions: dict[str, str] = {}
    flags = _shared(overrides, lambda key: "--" + key.replace("_", "-"))
    for block in blocks:
        name = block.solver.name
        if versions.setdefault(name, block.solver.version) != block.solver.version:
            raise BadInput(f"{sweep.origin}: two different solvers are named {name!r}; give one another __name__")
        block.given |= flags
    _apply_settings(blocks, overrides.settings, flags)
    return blocks


def _shared(source: Sweep | Overrides, place: Callable[[str], str]) -> dict[str, Given]:
    return {key: Given(listed(raw), place(key)) for key in SHARED_KEYS if (raw := getattr(source, key)) is not None}


def _entries(solver: Any) -> list[Any]:
    entries = []
    for entry in solver if is_list(solver) else [solver]:
        if isinstance(entry, str):
            names = entry.strip()[1:-1] if is_listing(entry) else entry
            entries += [name.strip().strip("'\"") for name in names.split(",") if name.strip()]
        else:
            entries.append(entry)
    return entries


def _block(entry: object, base: Path, shared: dict[str, Given], place: str, find: FindSolver) -> Block:
    table = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    name_key = match_name("name", map(str, table))
    if name_key is None:
        raise BadInput(f'{place} has no name; add one, as in name = "steady-ga"')
    reference = table.pop(name_key)
    if not isinstance(reference, str) and not callable(reference) and not hasattr(reference, "parameters"):
        raise BadInput(f"{place}, name: {reference} is not one solver; give each solver a block of its own")
    solver = find(reference, base, place)
    block = Block(solver, reference.strip() if isinstance(reference, str) else solver.name, dict(shared))
    for key in table:
        block.refuse_unsweepable(str(key), place)
    for key, raw in known_keys(table, block.keys, f"{place}: {solver.name}", "parameter").items():
        if raw is not None or key not in SHARED_KEYS:  # None for n, seeds or a budget means that it is left out
            block.given[key] = Given(listed(raw), f"{place} ({solver.name}), {key}")
    return block


def _apply_settings(blocks: list[Block], settings: Sequence[str], flags: Iterable[str]) -> None:
    """A setting that names its solver outranks one that does not, whatever their order."""
    seen = set(flags)
    for setting in sorted(settings, key=lambda setting: "." in setting.partition("=")[0]):
        target, equals, raw = setting.partition("=")
        if not equals:
            raise BadInput(f"--set {setting!r}: write KEY=VALUES or SOLVER.KEY=VALUES, as in population=50,100")
        place = f"--set {target.strip()}"
        if spelling(target) in seen:
            raise BadInput(f"{place} is given twice; list all its values once, with commas between them")
        seen.add(spelling(target))
        solver, _, key = target.rpartition(".")
        chosen = [b for b in blocks if not solver or match_name(solver, (b.solver.name, b.reference))]
        if not chosen:
            names = dict.fromkeys(block.solver.name for block in blocks)
            raise BadInput(f"{place}: {solver!r} is not a solver of this sweep; {suggest(solver, names)}")
        takers = [(block, name) for block in chosen if (name := match_name(key, block.keys))]
        if not takers:
            for block in chosen:
                block.refuse_unsweepable(key, place)
            names = list(dict.fromkeys(block.solver.name for block in chosen))
            lacks = f"{names[0]} has no parameter" if len(names) == 1 else f"none of {', '.join(names)} has a parameter"
            keys = dict.fromkeys(name for block in chosen for name in block.keys)
            raise BadInput(f"{place}: {lacks} {key.strip()!r}; {suggest(spelling(key), keys)}")
        for block, name in takers:
            block.given[name] = Given(raw, place)


def _as_asked(raw: Any) -> str | list[str]:
    if isinstance(raw, range):
        return range_as_text(raw)
    return [as_text(entry) for entry in raw] if is_list(raw) else as_text(raw)
