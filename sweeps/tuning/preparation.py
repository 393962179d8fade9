"""From a sweep and its flags to what a tuning needs before anything is run."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...solvers import Parameter
from ..errors import BadInput
from ..planning.blocks import Block, Overrides, blocks_of
from ..planning.grammar import Given
from ..planning.grid import grids_of
from ..planning.instances import Files
from ..planning.operators import load_operators
from ..planning.plan import Plan, plan_of
from ..planning.seeds import Seeds
from ..planning.settings import apply_settings
from ..planning.sweep import Sweep, SweepLike
from ..planning.sweep_wide import one_number, precision_of
from ..plugins import OWN_OPERATORS, find_problem, find_solver
from .ranges import declare_ranges
from .subject import Tunable

FIRST_SEARCH_SEED = 10**9
SEEDS_PER_SEARCH = 10**9
EFFORT = Parameter("effort", int, None, low=1000, optional=True)
SEARCH_SEED = Parameter("seed", int, 0, low=0, high=10**9)
EXAMPLES = 32
"""How many settings of each solver are planned beforehand, to find mistakes in the sweep and in a user's code."""


@dataclass
class Tuning:
    sweep: Sweep
    subjects: list[Tunable]
    examples: Plan
    """A sample of each solver's space. It is checked, and tried out, but not run."""
    effort: int | None
    """Each solver's. None leaves it to depend on what their evaluations cost."""
    seed: int
    notes: list[str]

    @property
    def seeds(self) -> range:
        """Those that its search may use."""
        first = FIRST_SEARCH_SEED + self.seed * SEEDS_PER_SEARCH
        return range(first, first + SEEDS_PER_SEARCH)

    @property
    def bases(self) -> tuple[Path, ...]:
        """The folders that the name of a user's file may be relative to."""
        return self.sweep.base, Path()


def prepare(source: SweepLike | None, overrides: Overrides, effort: Any, seed: Any) -> Tuning:
    if source is None and not overrides.solver:
        raise BadInput("name what to tune: a sweep file, or solvers, as in --solver steady-ga,annealing --n 32")
    sweep = overrides.applied_to(source)
    effort = one_number(Given(effort, "--effort"), EFFORT, "5e7")
    seed = one_number(Given(seed, "--seed"), SEARCH_SEED, "1")
    blocks = blocks_of(sweep, overrides, find_solver, find_problem)
    apply_settings(blocks, overrides)
    load_operators(blocks, sweep.base, OWN_OPERATORS)
    precision = precision_of(sweep, overrides, blocks)
    files: Files = {}
    for some in _by_solver(blocks):
        declare_ranges(some, files)
    subjects, examples = _subjects(sweep, blocks, precision)
    notes = _equalise_budgets(subjects, examples)
    if notes:
        subjects, examples = _subjects(sweep, blocks, precision)
    if not any(subject.space.axes for subject in subjects):
        names = ", ".join(dict.fromkeys(subject.name for subject in subjects))
        raise BadInput(
            f"there is nothing to tune in {names}: give a parameter a range, as in --set rate=0.01..1:log, "
            "or in a solver of your own declare one, as in rate: Annotated[float, (0, 1)] = 0.5"
        )
    tuning = Tuning(sweep, subjects, replace(examples, name=f"{examples.name}-tuning"), effort, seed, notes)
    searched = Seeds([tuning.seeds.start, tuning.seeds.stop])
    if any(seeds & searched for seeds in examples.requests.values()):
        raise BadInput(f"the search takes the seeds from {searched.least:,}, so winners must be confirmed on others")
    return tuning


def _by_solver(blocks: list[Block]) -> list[list[Block]]:
    groups = defaultdict(list)
    for block in blocks:
        groups[block.origins[0]].append(block)
    return list(groups.values())


def _subjects(sweep: Sweep, blocks: list[Block], precision: float | None) -> tuple[list[Tunable], Plan]:
    """A solver that can take none of the problems is left out."""
    grids = grids_of(blocks, EXAMPLES)
    examples = plan_of(sweep, grids, precision)
    origins = dict.fromkeys(block.origins[0] for block in examples.blocks)
    return [Tunable([grid for grid in grids if grid.block.origins[0] == k]) for k in origins], examples


def _equalise_budgets(subjects: list[Tunable], examples: Plan) -> list[str]:
    """Best costs are comparable only at equal evaluations, so a problem with no target needs that kind of budget.

    Blocks that lack one get the least that any solver's default may spend. Returns a note if any did.
    """
    lacking = [
        block
        for block, members in zip(examples.blocks, examples.members, strict=True)
        if any(examples.instance(c).target is None and c.budget.max_evaluations is None for c in members)
    ]
    if not lacking:
        return []
    defaults = [c for subject in subjects for c in subject.default or () if c.traits.target is None]
    limits = [c.traits.most_evaluations for c in defaults if c.traits.most_evaluations]
    if not limits:
        raise BadInput(f"{lacking[0].problem.name} has no target, so give each run's budget with --max-evaluations")
    limit = int(float(f"{min(limits):.2g}"))
    for block in lacking:
        block.given["max_evaluations"] = Given(limit, "max_evaluations")
    return [f"With no target, settings are compared at equal evaluations: {limit:,} a run (--max-evaluations)."]
