"""Where the user wants the work done."""

from dataclasses import dataclass
from numbers import Integral

from ... import machine
from ...errors import BadInput, suggest
from ...planning import limits

ENGINES = ("auto", "local", "ray")


@dataclass(frozen=True)
class Placement:
    engine: str = "auto"
    workers: int | None = None
    address: str | None = None

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise BadInput(f"engine: there is no engine {self.engine!r}; {suggest(str(self.engine), ENGINES)}")
        if self.workers is not None and not (
            isinstance(self.workers, Integral) and 1 <= int(self.workers) <= limits.WORKERS
        ):
            raise BadInput(f"workers: {self.workers!r} is out of range; allowed: 1 to {limits.WORKERS:,}")
        if self.address and self.engine == "local":
            raise BadInput(f"address: {self.address!r} is a Ray cluster, but the engine is local; leave one out")
        if (self.address or self.engine == "ray") and not has_ray():
            raise BadInput(why_no_ray())


def has_ray() -> bool:
    return "ray" in machine.versions()


def why_no_ray() -> str:
    return (
        "Ray is not installed. It has no build for Python 3.15 or later, so queensweep leaves it out there; this is "
        f"Python {machine.versions()['python']}. `--engine local` runs the same sweep on every core of this machine."
    )
