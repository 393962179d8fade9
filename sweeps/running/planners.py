"""Which planner a sweep needs."""

from ..planning.plan import Plan
from .rounds import ExactSeeds, Planner


def seed_planner(plan: Plan) -> Planner:
    """The planner that adds seeds where they are `auto`."""
    if not plan.auto:
        return ExactSeeds(plan)
    from .more_seeds import MoreSeeds

    return MoreSeeds(plan)
