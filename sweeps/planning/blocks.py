"""From a sweep and the flags that override it to blocks: a solver on a problem, with every value given for the two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ... import solvers
from ...solvers import Solver
from ...solvers.contract import ProblemDefinition
from ..errors import BadInput, suggest
from .grammar import Given, as_text, is_list, is_listing, listed, match_name
from .mistakes import range_as_text
from .sweep import SHARED_KEYS, Sweep, SweepLike, as_sweep, known_keys

QUEENS = "queens"
LABEL = "label"
OF_PROBLEM = "problem."
"""Begins the key of a problem's parameter, wherever it stands beside a solver's."""
PROBLEM_KEY, SAMPLE_KEY = "sweep.problem", "sweep.sample"
"""Keys in a folder's record of a block. The dot keeps them apart from any parameter of a user's solver."""
FILE_PROBLEMS = {".tsp": "tsp", ".col": "colouring"}
HILL_CLIMBING = ("hill-climbing", "hillclimbing", "hill-climber", "hill-climb", "hillclimb", "hc")
CLIMBERS = {
    "steepest": "takes the best of all neighbours (the textbook hill climber)",
    "first-choice": "takes the first random neighbour that is no worse",
    "row-climb": "moves each row's queen to its best square in turn (queens only)",
    "min-conflicts": "moves an attacked queen to its least attacked square (queens only)",
    "swap-search": "swaps two rows when that lowers the cost (queens only)",
}

FindSolver = Callable[[object, Path, str], Solver]
"""Takes how a solver was named, the folder that a file name is relative to, and the place to name in a message."""
FindProblem = Callable[[object, Path, str], ProblemDefinition]


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """The flags that take the place of a sweep's own values."""

    solver: Any = ()
    problem: Any = ()
    n: Any = None
    seeds: Any = None
    precision: Any = None
    sample: Any = None
    max_iterations: Any = None
    max_evaluations: Any = None
    max_seconds: Any = None
    settings: Sequence[str] = ()
    """Each `KEY=VALUES`, `SOLVER.KEY=VALUES` or `PROBLEM.KEY=VALUES`."""

    def applied_to(self, source: SweepLike | None) -> Sweep:
        """The sweep that these flags override. With none named, that is a preset, unless the flags name solvers."""
        if source is not None:
            return as_sweep(source)
        if self.solver:
            return Sweep(origin="the sweep")
        return as_sweep("problems" if self.problem else "articles")


@dataclass
class Block:
    solver: Solver
    reference: str
    """How the solver was named."""
    problem: ProblemDefinition
    problem_reference: str
    given: dict[str, Given]
    file_base: Path
    """The folder that the name of an instance file is relative to."""
    origins: tuple[int, int]
    """Which of the sweep's solver blocks and problem blocks it joins."""
    sample: int | None = None
    """How many settings are drawn from its swept parameters; None if they are all listed."""
    references: dict[str, str] = field(default_factory=dict)
    """How each of the user's operators was named, by the value that stands for it in `given`."""

    @property
    def label(self) -> str:
        """A user's solver may have a parameter of this name, and then the block has no label."""
        if LABEL not in self.given or any(parameter.name == LABEL for parameter in self.solver.parameters):
            return ""
        raw, place = self.given[LABEL]
        if not isinstance(raw, str):
            raise BadInput(f'{place}: a label is one text in quotes, as in label = "tuned GA"')
        return " ".join(raw.split())

    def place(self, key: str) -> str:
        """Where a key's value was given, for messages."""
        if key in self.given:
            return self.given[key].place
        owner = self.problem if key.startswith(OF_PROBLEM) else self.solver
        return f"{owner.name}, {key.removeprefix(OF_PROBLEM)}"

    def as_asked(self) -> dict[str, str | list[str]]:
        """The block as text, for a folder's record."""
        record: dict[str, str | list[str]] = {"name": self.reference}
        record |= {key: _as_asked(given.raw) for key, given in self.given.items()}
        for key, value in record.items():
            named = [self.references.get(one, one) for one in ([value] if isinstance(value, str) else value)]
            record[key] = named[0] if isinstance(value, str) else named
        if self.problem.name != QUEENS:
            record[PROBLEM_KEY] = self.problem_reference
        if self.sample:
            record[SAMPLE_KEY] = str(self.sample)
        return record


@dataclass
class Half:
    """One `[[solver]]` or `[[problem]]` block as it was written."""

    subject: Any
    """The solver or the problem."""
    reference: str
    given: dict[str, Given]
    base: Path


def find_built_in(reference: object, base: Path, place: str) -> Solver:
    if match_name(str(reference), HILL_CLIMBING):
        climbers = "".join(f"\n  {name}: {how}" for name, how in CLIMBERS.items())
        raise BadInput(f"{place}: {reference!r} is a family of solvers; choose among them:{climbers}")
    return solvers.get(_built_in_name(reference, solvers.NAMES, "solver", place))


def find_built_in_problem(reference: object, base: Path, place: str) -> ProblemDefinition:
    if reader := FILE_PROBLEMS.get(Path(str(reference)).suffix.lower()):
        raise BadInput(f"{place}: {reference} is an instance; write --problem {reader} --set file={reference}")
    return solvers.get_problem(_built_in_name(reference, solvers.PROBLEMS, "problem", place))


def _built_in_name(reference: object, names: Sequence[str], noun: str, place: str) -> str:
    name = match_name(str(reference), names)
    if name is None:
        known = suggest(str(reference).strip().lower(), names)
        raise BadInput(f"{place}: there is no {noun} {reference!r}; {known}, or your own as file.py:function")
    return name


def blocks_of(sweep: Sweep, overrides: Overrides, find_solver: FindSolver, find_problem: FindProblem) -> list[Block]:
    """Every problem with every solver. Of n, seeds and budgets, a problem's own outrank a solver's own."""
    solver_halves = _halves(sweep, overrides, "solver", find_solver)
    if not solver_halves:
        raise BadInput(f"{sweep.origin} names no solver; add a [[solver]] with a name: {', '.join(solvers.NAMES)}")
    problem_halves = _halves(sweep, overrides, "problem", find_problem)
    problem_halves = problem_halves or [Half(solvers.get_problem(QUEENS), QUEENS, {}, sweep.base)]
    shared = _shared(sweep, lambda key: f"{sweep.origin}, {key}")
    flags = _shared(overrides, lambda key: "--" + key.replace("_", "-"))
    blocks = []
    for j, problem in enumerate(problem_halves):
        of_problem = {key if key in SHARED_KEYS else OF_PROBLEM + key: given for key, given in problem.given.items()}
        for i, solver in enumerate(solver_halves):
            given = shared | solver.given | of_problem | flags
            blocks.append(
                Block(solver.subject, solver.reference, problem.subject, problem.reference, given, problem.base, (i, j))
            )
    return blocks


def _shared(source: Sweep | Overrides, place: Callable[[str], str]) -> dict[str, Given]:
    return {key: Given(listed(raw), place(key)) for key in SHARED_KEYS if (raw := getattr(source, key)) is not None}


def _halves(sweep: Sweep, overrides: Overrides, noun: str, find: FindSolver | FindProblem) -> list[Half]:
    """The sweep's blocks of one kind. A flag keeps those that it names, and adds any that the sweep lacks."""
    entries = enumerate(_entries(getattr(sweep, noun)), 1)
    halves = [_half(entry, noun, sweep.base, f"{sweep.origin}, {noun} {k}", find) for k, entry in entries]
    if chosen := [_half(entry, noun, Path(), f"--{noun}", find) for entry in _entries(getattr(overrides, noun))]:
        in_sweep, halves = halves, []
        for new in chosen:
            same = [half for half in in_sweep if half.subject.name == new.subject.name]
            halves += same if same and not new.given else [new]
    versions: dict[str, str] = {}
    for name, version in ((half.subject.name, half.subject.version) for half in halves):
        if versions.setdefault(name, version) != version:
            raise BadInput(f"{sweep.origin}: two different {noun}s are named {name!r}; give one another __name__")
    return halves


def _entries(raw: Any) -> list[Any]:
    entries = []
    for entry in raw if is_list(raw) else [raw]:
        if isinstance(entry, str):
            names = entry.strip()[1:-1] if is_listing(entry) else entry
            entries += [name.strip().strip("'\"") for name in names.split(",") if name.strip()]
        elif entry is not None:
            entries.append(entry)
    return entries


def _half(entry: object, noun: str, base: Path, place: str, find: FindSolver | FindProblem) -> Half:
    table = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    name_key = match_name("name", map(str, table))
    if name_key is None:
        example = "steady-ga" if noun == "solver" else "onemax"
        raise BadInput(f'{place} has no name; add one, as in name = "{example}"')
    reference = table.pop(name_key)
    if not isinstance(reference, str) and not callable(reference) and not hasattr(reference, "parameters"):
        raise BadInput(f"{place}, name: {reference} is not one {noun}; give each {noun} a block of its own")
    subject = find(reference, base, place)
    half = Half(subject, reference.strip() if isinstance(reference, str) else subject.name, {}, base)
    for key in table:
        refuse_unsweepable(subject, str(key), place)
    keys = [*own_keys(subject, noun), *SHARED_KEYS]
    for key, raw in known_keys(table, keys, f"{place}: {subject.name}", "parameter").items():
        if raw is not None or key not in SHARED_KEYS:  # None for n, seeds or a budget means that it is left out
            half.given[key] = Given(listed(raw), f"{place} ({subject.name}), {key}")
    return half


def own_keys(subject: Solver | ProblemDefinition, noun: str) -> list[str]:
    """The keys that a solver's or a problem's block takes, beside those that any block does."""
    names = [parameter.name for parameter in subject.parameters]
    return [*names, LABEL] if noun == "solver" and LABEL not in names else names


def refuse_unsweepable(subject: Solver | ProblemDefinition, key: str, place: str) -> None:
    """A user's function may have keywords that a sweep cannot set."""
    reasons: Mapping[str, str] = getattr(subject, "unsweepable", {})
    if name := match_name(key, reasons):
        raise BadInput(f"{place}: {name} of {subject.name} cannot be set: {reasons[name]}")


def _as_asked(raw: Any) -> str | list[str]:
    if isinstance(raw, range):
        return range_as_text(raw)
    return [as_text(entry) for entry in raw] if is_list(raw) else as_text(raw)
