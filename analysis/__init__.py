"""Runs in a DataFrame go in; statistics, tables, figures and the report come out.

Names load on first use, so that a summary does not wait for Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.study import Study
    from .figures.comparison import plot_pairwise, plot_ranking
    from .figures.parameters import plot_heatmap, plot_parameter
    from .figures.progress import plot_convergence, plot_run_lengths
    from .figures.scaling import plot_ert, plot_success
    from .figures.spread import plot_spread
    from .reports.assemble import report
    from .statistics.curves import convergence, solved_within
    from .statistics.effects import parameter_effects, parameter_values
    from .statistics.growth import fit_growth
    from .statistics.ranking import best_settings, cutoff_upsets, pairwise, rank
    from .statistics.restarts import restart_cutoffs
    from .statistics.summary import notes, summarize
    from .text.summary_tables import format_summary, summary_table
    from .text.tables import format_table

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
    "statistics.curves": ("convergence", "solved_within"),
    "statistics.effects": ("parameter_effects", "parameter_values"),
    "figures.comparison": ("plot_pairwise", "plot_ranking"),
    "figures.parameters": ("plot_heatmap", "plot_parameter"),
    "figures.progress": ("plot_convergence", "plot_run_lengths"),
    "figures.scaling": ("plot_ert", "plot_success"),
    "figures.spread": ("plot_spread",),
    "statistics.growth": ("fit_growth",),
    "reports.assemble": ("report",),
    "statistics.ranking": ("best_settings", "cutoff_upsets", "pairwise", "rank"),
    "statistics.restarts": ("restart_cutoffs",),
    "data.study": ("Study",),
    "statistics.summary": ("notes", "summarize"),
    "text.summary_tables": ("format_summary", "summary_table"),
    "text.tables": ("format_table",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
