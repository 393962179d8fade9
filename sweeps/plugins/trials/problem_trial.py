"""The trial of a user's problem: costs must repeat, and every worker must make the same instance."""

import math
import random
from collections.abc import Sequence
from time import perf_counter

from ....solvers.contract import Instance, same_cost
from ...errors import BadInput
from ..in_worker.problem_calls import CostSample, check_indices, sample_costs
from ..in_worker.worker import Raised
from ..problem import OwnProblem
from ..supervision import call_patiently
from ..workers import Worker, borrow, never

MOST_INSTANCES = 20
TRIAL_SECONDS = 0.5
"""No further instance is sampled in the first worker once it has taken this long."""
UNSEEDED_INSTANCE = (
    "makes another instance each time that it is called, so nothing was run. Look for a generator with no seed, or one "
    "made at import; make it inside the function, as np.random.default_rng((instance, n))"
)


def try_problem(problem: OwnProblem, instances: Sequence[Instance]) -> None:
    """Raises BadInput if the problem's runs could not be compared. A cost that fails is left for the runs to report."""
    chosen = random.Random(0).sample(instances, min(len(instances), MOST_INSTANCES))
    samples: dict[Instance, CostSample] = {}
    with borrow([problem.program]) as worker:
        deadline = perf_counter() + TRIAL_SECONDS
        for instance in chosen:
            if sample := _sample(worker, instance, rebuilt=False):
                samples[instance] = sample
            if perf_counter() > deadline:
                break
    with borrow([problem.program], fresh=True) as worker:
        worker.call(check_indices, give_up=never)
        try:
            for instance, sample in reversed(samples.items()):
                again = _sample(worker, instance, rebuilt=True)
                if again and _differ(sample, again):
                    raise BadInput(f"{problem.name} at n = {instance.n} {UNSEEDED_INSTANCE}")
        finally:
            worker.retire()  # its checks would slow real runs


def _sample(worker: Worker, instance: Instance, rebuilt: bool) -> CostSample | None:
    """None if the cost hung or crashed."""
    if not worker.alive:
        return None
    name = f"{instance.problem.name} at n = {instance.n}"
    sample = call_patiently(worker, sample_costs, instance, rebuilt)
    if isinstance(sample, Raised):
        if sample.refusal:
            raise BadInput(f"{name}: {sample}")
        return None
    for first, second in sample.costs:
        if _conflict(first, second):
            raise BadInput(
                f"The cost of {name} does not repeat, so nothing was run: one candidate cost {first:.12g}, and then "
                f"{second:.12g}. A cost must depend on the candidate alone, with no random draws and no state"
            )
    return sample


def _differ(one: CostSample, other: CostSample) -> bool:
    pairs = zip(one.costs, other.costs, strict=False)  # a slow cost gives samples of different lengths
    return (one.space, one.target) != (other.space, other.target) or any(_conflict(a[0], b[0]) for a, b in pairs)


def _conflict(one: float, other: float) -> bool:
    return not (math.isnan(one) or math.isnan(other) or same_cost(one, other))
