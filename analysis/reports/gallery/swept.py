"""The figures of swept parameters."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import display
from ...data.study import Study
from ...figures import heatmaps, parameters
from ...figures.curves import colours_of
from ...figures.legends import figure_legend
from ...figures.style import MUTED, fit, full_width, new_figure
from ...statistics.compare import UNCLEAR
from ...statistics.effects import parameter_values
from ...statistics.focus import effects_of, tuning_sizes, tuning_unit
from ...statistics.ranking import measure
from ..document import slug
from ..parts import Picture
from .layout import panel_grid

MOST_PANELS = 9
MOST_HEATMAPS = 3


def _swept(study: Study) -> dict[str, list[str]]:
    """Each solver's swept parameters, those that matter most first."""
    return {name: effects_of(study, name)["parameter"].tolist() for name in tuning_sizes(study)}


def _panels(study: Study) -> list[tuple[int, pd.DataFrame]]:
    """For each solver and parameter: its place among that solver's parameters, and its rows of `parameter_values`."""
    panels = []
    for name, keys in _swept(study).items():
        values = parameter_values(study, tuning_unit(study, name))
        panels += [
            (turn, values.loc[(values["label"] == name) & (values["parameter"] == key)])
            for turn, key in enumerate(keys)
        ]
    return panels


def curves(study: Study) -> Iterator[Picture]:
    if not (found := _panels(study)):
        return
    sizes = parameters.shown_sizes(pd.concat(rows for _, rows in found))
    found = [(turn, rows.loc[rows["n"].isin(sizes)]) for turn, rows in found if np.any(rows["n"].isin(sizes))]
    kept = sorted(range(len(found)), key=lambda place: found[place][0])[:MOST_PANELS]
    tables = [found[place][1] for place in sorted(kept)]
    values = pd.concat(tables)
    figure, panels = panel_grid(len(tables), 2 if len(tables) == 4 else 3, 2.5 if len(tables) < 4 else 2.2)
    colours, drawn, by_solver = colours_of(study), [], defaultdict(list)
    for ax, rows in zip(panels, tables, strict=True):
        drawn.append(parameters.draw_parameter(ax, rows, parameters.size_looks(sizes, colours[rows["solver"].iloc[0]])))
        by_solver[rows["label"].iloc[0]] += drawn[-1]
    for ax, rows, own in zip(panels, tables, drawn, strict=True):
        parameters.scale_measure(ax, own, by_solver[rows["label"].iloc[0]], rows["unit"].iloc[0])
        if len(by_solver) > 1:
            ax.set_title(fit(rows["label"].iloc[0], 24))
        if (place := ax.get_subplotspec()) and not place.is_first_col() and len(set(values["unit"])) == 1:
            ax.set_ylabel("")
    key = parameters.size_looks(sizes, MUTED if len(by_solver) > 1 else colours[tables[0]["solver"].iloc[0]])
    figure_legend(figure, [(f"n = {n:,}", look) for n, look in key.items()])

    caption = (
        "The result at each value, averaged over the settings of any other parameters; lower is better, and flat means "
        "no effect. Shown with 95% intervals."
    )
    if np.any(values["value_low"] != values["value_high"]):
        caption += " Sampled values are grouped with their neighbours, and drawn at each group's middle."
    if any(np.isinf(curve.y).any() for own in drawn for curve in own):
        caption += " A triangle at the top marks a value with which no run was solved."
    if len(tables) < len(found):
        caption += f" These are {len(tables)} of {len(found)} parameters."
    yield Picture.of("parameters", f"Parameters of {display.listing(by_solver)}", caption, figure)


def pairs(study: Study) -> Iterator[Picture]:
    crossed = [(name, keys) for name, keys in _swept(study).items() if len(keys) > 1]
    for place, (name, keys) in enumerate(crossed[:MOST_HEATMAPS], 1):
        yield from _heatmap(study, name, tuning_sizes(study)[name], keys, f"heatmap-{place}-{slug(name)}".rstrip("-"))


def _heatmap(study: Study, name: str, n: int, swept: list[str], stem: str) -> Iterator[Picture]:
    x, y = swept[:2]
    table = heatmaps.crossed_values(study, x, y, name, n)
    if len(table) < 4 or not heatmaps.has_estimates(table):
        return
    columns, rows = (len({pair[side] for pair in table["value"]}) for side in (0, 1))
    if min(columns, rows) < 2:
        return
    figure = new_figure(
        np.clip(1.1 + 0.36 * rows, 2.3, min(4.4, full_width())), min(max(2.2 + 0.6 * columns, 4.6), full_width())
    )
    heatmaps.draw_heatmap(figure.add_subplot(), table, x, y)
    pooled = ", averaged over the others" if len(swept) > 2 else ""
    caption = f"The result over the two parameters that matter most{pooled}; lighter is better. The best is framed."
    known = np.isfinite(table[measure(table["unit"].iloc[0])])
    if np.any((table["verdict"] == UNCLEAR) & known) and figure.axes[0].texts:
        caption += " Bold ones cannot be told from it."
    if not known.all():
        caption += f" {'A cross' if heatmaps.is_sampled(table) else 'A dash or a grey cell'} has no success."
    yield Picture.of(stem, f"Two parameters of {name}", caption, figure)
