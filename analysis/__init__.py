"""Runs in a DataFrame go in; statistics, tables, figures and the report come out.

Names load on first use, so that a summary does not wait for Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .study import Study
    from .summary import notes, summarize
    from .summary_tables import format_summary, summary_table
    from .tables import format_table

__all__ = [
    "Study",
    "format_summary",
    "format_table",
    "notes",
    "summarize",
    "summary_table",
]

_MODULES = {
    "study": ("Study",),
    "summary": ("notes", "summarize"),
    "summary_tables": ("format_summary", "summary_table"),
    "tables": ("format_table",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
