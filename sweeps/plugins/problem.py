"""A user's problem as a sweep sees it. Whatever needs the user's code is answered by a worker."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import CostSteps, Instance, Problem, ProblemParams
from ..errors import BadInput
from ..notes import note
from .freezing.data_files import digests, freeze_data
from .freezing.signature import describe_problem
from .in_worker import problem_calls
from .in_worker.hosted_problem import TARGET, Outline, UsersProblem
from .in_worker.worker import Raised
from .loading import load_code, reminder, version_of
from .supervision import PATIENCE_SECONDS, call_patiently
from .workers import ask, borrow

PROBLEM_VERSION = 1
"""Goes up whenever the way in which a problem's function is called changes its instances."""
ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnProblem(UsersProblem):
    outlines: dict[Instance, Outline | str] = field(default_factory=dict, repr=False)
    """What a worker said of each instance so far: its outline, or why it cannot be run."""
    steps: dict[Instance, CostSteps] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A batch needs one instance, so what is known of them all stays behind."""
        return vars(self) | {"outlines": {}, "steps": {}}

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if n < 2:
            return f"{self.name} takes n from 2"
        outline = self._outline_or_objection(Instance(self, n, params))
        return outline if isinstance(outline, str) else None

    def outline(self, n: int, params: ProblemParams) -> Outline:
        outline = self._outline_or_objection(Instance(self, n, params))
        if isinstance(outline, str):
            raise BadInput(outline)
        return outline

    def cost_steps(self, n: int, params: ProblemParams) -> CostSteps:
        instance = Instance(self, n, params)
        if instance not in self.steps:
            with borrow([self.program]) as worker:
                steps = call_patiently(worker, problem_calls.cost_steps, instance)
            if isinstance(steps, Raised):
                note(
                    f"The cost of {self.name} crashed or took over {PATIENCE_SECONDS:g} s at n = {n}, so defaults "
                    "that follow the scale of its costs take that to be 1."
                )
                steps = CostSteps(1.0, 1.0)
            self.steps[instance] = steps
        return self.steps[instance]

    def build(self, n: int, params: ProblemParams) -> Problem:
        """A stand-in, whose cost is computed in a worker."""
        outline, cost = self.outline(n, params), partial(self._costs, Instance(self, n, params))
        return Problem(outline.space, cost, outline.target, rows_at_once=ROWS_AT_ONCE)

    def _costs(self, instance: Instance, candidates: NDArray[np.int64]) -> NDArray[np.float64]:
        costs = self._ask(problem_calls.costs, instance, np.atleast_2d(candidates))
        if isinstance(costs, Raised):
            raise BadInput(f"{self.name}: {costs}")
        return costs.reshape(candidates.shape[:-1])

    def _outline_or_objection(self, instance: Instance) -> Outline | str:
        if instance not in self.outlines:
            reply = self._ask(problem_calls.outline, instance)
            if isinstance(reply, Raised):
                reply = self._as_objection(reply, instance.n)
            self.outlines[instance] = reply
        return self.outlines[instance]

    def _as_objection(self, raised: Raised, n: int) -> str:
        """A ValueError is how a function declines an n or a value. Anything else is a fault, which ends the sweep."""
        message = f"{self.name} at n = {n}: {raised}"
        if raised.error.startswith("ValueError"):
            return message
        if not raised.refusal:
            message += f". A problem is called as {self.name}(n, ...), and returns Problem(space, cost)"
        raise BadInput(message)

    def _ask(self, function: Callable[..., Any], instance: Instance, *arguments: object) -> Any:
        remind = reminder(f"{self.name} is still at work on n = {instance.n}. Every worker calls it for itself.")
        return ask([self.program], function, instance, *arguments, give_up=remind)


def load_problem(reference: object, base: Path) -> OwnProblem:
    """Freeze the problem named `file.py:function` or `module:function`, relative to `base`, or given as an object."""
    program, description = load_code(reference, base, describe_problem, watches_reads=True)
    read_on_import = ask([program], problem_calls.read_on_import)
    data = freeze_data(description.paths)
    identity = program.digest(), description.literals, list(data), digests(data.values()), read_on_import
    description = replace(description, version=version_of(PROBLEM_VERSION, *identity))
    takes_target = any(parameter.name == TARGET.name for parameter in description.parameters)
    if not takes_target:
        description = replace(description, parameters=(*description.parameters, TARGET))
    return OwnProblem(**vars(description), program=program, data=data, takes_target=takes_target)
