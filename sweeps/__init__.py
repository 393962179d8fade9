"""Describe, run, store and read sweeps. Names load on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import load, load_failures, load_traces, report, run, status
    from .errors import BadInput, Interrupted, SweepError
    from .planning.sweep import Sweep
    from .published.reproduction import reproduce
    from .reading.exports import export
    from .running.single_run import solve
    from .running.verification import verify

_MODULES = {
    "api": ("load", "load_failures", "load_traces", "report", "run", "status"),
    "errors": ("BadInput", "Interrupted", "SweepError"),
    "reading.exports": ("export",),
    "published.reproduction": ("reproduce",),
    "running.single_run": ("solve",),
    "planning.sweep": ("Sweep",),
    "running.verification": ("verify",),
}
__all__ = [
    "BadInput",
    "Interrupted",
    "Sweep",
    "SweepError",
    "export",
    "load",
    "load_failures",
    "load_traces",
    "report",
    "reproduce",
    "run",
    "solve",
    "status",
    "verify",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
