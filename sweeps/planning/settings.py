"""`--set KEY=VALUES`: finding the solvers or the problems that a setting is meant for."""

from pathlib import Path
from typing import NamedTuple

from ...solvers import Solver
from ...solvers.contract import ProblemDefinition
from ..errors import BadInput, suggest
from .blocks import OF_PROBLEM, Block, Overrides, own_keys, refuse_unsweepable
from .grammar import Given, match_name, spelling
from .sweep import SHARED_KEYS


class Owner(NamedTuple):
    """The solver or the problem of one block."""

    block: Block
    noun: str
    subject: Solver | ProblemDefinition
    reference: str

    @property
    def keys(self) -> list[str]:
        return [*own_keys(self.subject, self.noun), *SHARED_KEYS]

    def set(self, key: str, given: Given) -> None:
        of_problem = self.noun == "problem" and key not in SHARED_KEYS
        self.block.given[OF_PROBLEM + key if of_problem else key] = given
        if of_problem and key == "file":
            self.block.file_base = Path()


def apply_settings(blocks: list[Block], overrides: Overrides) -> None:
    """A setting that names its solver or problem outranks one that does not, whatever their order."""
    owners = [Owner(block, "solver", block.solver, block.reference) for block in blocks]
    owners += [Owner(block, "problem", block.problem, block.problem_reference) for block in blocks]
    seen = {key for key in SHARED_KEYS if getattr(overrides, key) is not None}
    for setting in sorted(overrides.settings, key=lambda setting: "." in setting.partition("=")[0]):
        left, equals, raw = setting.partition("=")
        if not equals:
            raise BadInput(f"--set {setting!r}: write KEY=VALUES or SOLVER.KEY=VALUES, as in population=50,100")
        place = f"--set {left.strip()}"
        if spelling(left) in seen:
            raise BadInput(f"{place} is given twice; list all its values once, with commas between them")
        seen.add(spelling(left))
        prefix, _, key = left.rpartition(".")
        for owner, name in _takers(_named(owners, prefix, place), key, place):
            owner.set(name, Given(raw, place))


def _named(owners: list[Owner], prefix: str, place: str) -> list[Owner]:
    """Those that the text before the dot names. The words `solver` and `problem` name all of their kind."""
    if not prefix:
        return owners
    named = [owner for owner in owners if match_name(prefix, (owner.subject.name, owner.reference, owner.noun))]
    if not named:
        names = dict.fromkeys(owner.subject.name for owner in owners)
        raise BadInput(f"{place}: {prefix!r} is not a solver or a problem of this sweep; {suggest(prefix, names)}")
    return named


def _takers(owners: list[Owner], key: str, place: str) -> list[tuple[Owner, str]]:
    """Those that have the key, each with its own spelling of it."""
    takers = [(owner, name) for owner in owners if (name := match_name(key, owner.keys))]
    if not takers:
        for owner in owners:
            refuse_unsweepable(owner.subject, key, place)
        with_parameters = [owner for owner in owners if owner.noun == "solver" or owner.subject.parameters]
        names = list(dict.fromkeys(owner.subject.name for owner in with_parameters or owners))
        lacks = f"{names[0]} has no parameter" if len(names) == 1 else f"none of {', '.join(names)} has a parameter"
        keys = dict.fromkeys(name for owner in owners for name in owner.keys)
        raise BadInput(f"{place}: {lacks} {key.strip()!r}; {suggest(spelling(key), keys)}")
    by_noun = {owner.noun: owner.subject.name for owner, name in takers if name not in SHARED_KEYS}
    if len(by_noun) > 1:
        name = takers[0][1]
        raise BadInput(
            f"{place} is ambiguous: both the solver {by_noun['solver']} and the problem {by_noun['problem']} have a "
            f"parameter {name!r}; write --set solver.{name}=... or --set problem.{name}=..."
        )
    return takers
