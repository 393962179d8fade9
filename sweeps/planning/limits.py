"""The sizes past which a sweep is refused, before anything is expanded or allocated."""

from ..errors import BadInput

N = 100_000_000
POPULATION_CELLS = 1_000_000_000
CONFIGURATIONS = 100_000
RUNS = 1_000_000_000
WORKERS = 100_000
WHOLE_NUMBER = 10**18
REAL_NUMBER = 1e300


def refuse_past(limit: int, count: int, what: str, place: str) -> None:
    if count > limit:
        raise BadInput(f"{place}: {count:,} {what} is past the limit of {limit:,}")
