"""Runs in a DataFrame go in; statistics, tables, figures and the report come out.

Names load on first use, so that a summary does not wait for Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .curves import convergence, solved_within
    from .effects import parameter_effects, parameter_values
    from .figures.comparison import plot_pairwise, plot_ranking
    from .figures.parameters import plot_heatmap, plot_parameter
    from .figures.progress import plot_convergence, plot_run_lengths
    from .figures.scaling import plot_ert, plot_success
    from .figures.spread import plot_spread
    from .growth import fit_growth
    from .page.assemble import report
    from .ranking import best_settings, cutoff_upsets, pairwise, rank
    from .restarts import restart_cutoffs
    from .study import Study
    from .summary import notes, summarize
    from .summary_tables import format_summary, summary_table
    from .tables import format_table

__all__ = [
    "Study",
    "best_settings",
    "convergence",
    "cutoff_upsets",
    "fit_growth",
    "format_summary",
    "format_table",
    "notes",
    "pairwise",
    "parameter_effects",
    "parameter_values",
    "plot_convergence",
    "plot_ert",
    "plot_heatmap",
    "plot_pairwise",
    "plot_parameter",
    "plot_ranking",
    "plot_run_lengths",
    "plot_spread",
    "plot_success",
    "rank",
    "report",
    "restart_cutoffs",
    "solved_within",
    "summarize",
    "summary_table",
]

_MODULES = {
    "curves": ("convergence", "solved_within"),
    "effects": ("parameter_effects", "parameter_values"),
    "figures.comparison": ("plot_pairwise", "plot_ranking"),
    "figures.parameters": ("plot_heatmap", "plot_parameter"),
    "figures.progress": ("plot_convergence", "plot_run_lengths"),
    "figures.scaling": ("plot_ert", "plot_success"),
    "figures.spread": ("plot_spread",),
    "growth": ("fit_growth",),
    "page.assemble": ("report",),
    "ranking": ("best_settings", "cutoff_upsets", "pairwise", "rank"),
    "restarts": ("restart_cutoffs",),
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
