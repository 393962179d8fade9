"""The figures of a parameter study, each laid out and captioned."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .. import display
from ..data.study import Study
from ..figures import parameters
from ..figures.lines import add_legend, colours_of
from ..figures.style import MUTED, WIDTH, fit, new_figure
from ..statistics.effects import parameter_values
from ..statistics.focus import effects_of, tuning_sizes, tuning_unit
from .document import Picture, slug
from .gallery import panel_grid

MOST_PANELS = 9
MOST_HEATMAPS = 3


def pictures(study: Study) -> Iterator[Picture]:
    sizes = tuning_sizes(study)
    swept = {name: effects_of(study, name)["parameter"].tolist() for name in sizes}
    yield from _curves(study, swept)
    for place, name in enumerate([name for name, keys in swept.items() if len(keys) > 1][:MOST_HEATMAPS], 1):
        yield from _heatmap(study, name, sizes[name], swept[name], f"heatmap-{place}-{slug(name)}".rstrip("-"))


def _curves(study: Study, swept: dict[str, list[str]]) -> Iterator[Picture]:
    """A panel for each solver's parameters, those that matter most first."""
    if not swept:
        return
    values = pd.concat(
        [
            parameter_values(study, tuning_unit(study, name)).loc[lambda rows, name=name: rows["label"] == name]
            for name in swept
        ]
    )
    sizes = parameters.shown_sizes(values)
    values = values.loc[values["n"].isin(sizes)]
    found = [
        (turn, rows)
        for name, keys in swept.items()
        for turn, key in enumerate(keys)
        if len(rows := values.loc[(values["label"] == name) & (values["parameter"] == key)])
    ]
    if not found:
        return
    tables = [
        found[place][1] for place in sorted(sorted(range(len(found)), key=lambda place: found[place][0])[:MOST_PANELS])
    ]
    figure, panels = panel_grid(len(tables), 2 if len(tables) == 4 else 3, 2.5 if len(tables) < 4 else 2.2)
    colours, curves = colours_of(study), defaultdict(list)
    for ax, rows in zip(panels, tables, strict=True):
        looks = parameters.size_looks(sizes, colours[rows["solver"].iloc[0]])
        curves[rows["label"].iloc[0]] += parameters.draw_parameter(ax, rows, looks)
    for ax, rows in zip(panels, tables, strict=True):
        parameters.scale_measure(ax, curves[rows["label"].iloc[0]], rows["unit"].iloc[0])
        if len(curves) > 1:
            ax.set_title(fit(rows["label"].iloc[0], 22, 2))
        if (place := ax.get_subplotspec()) and not place.is_first_col() and values["unit"].nunique() == 1:
            ax.set_ylabel("")
    key = parameters.size_looks(sizes, MUTED if len(curves) > 1 else colours[tables[0]["solver"].iloc[0]])
    add_legend(figure, [(f"n = {n:,}", look) for n, look in key.items()])

    caption = (
        "The result at each value, pooled over the settings of any other parameters; lower is better, and flat means "
        "no effect. Bands and bars are 95% intervals, and an open triangle is a lower bound."
    )
    if len(tables) < len(found):
        caption += f" These are {len(tables)} of {len(found)} parameters."
    yield Picture.of("parameters", f"Parameters of {display.listing(curves)}", caption, figure)


def _heatmap(study: Study, name: str, n: int, swept: list[str], stem: str) -> Iterator[Picture]:
    if len(swept) < 2:
        return
    x, y = swept[:2]
    table = parameters.crossed_values(study, x, y, name, n)
    if len(table) < 4 or not parameters.has_estimates(table):
        return
    columns, rows = (len({pair[side] for pair in table["value"]}) for side in (0, 1))
    if min(columns, rows) < 2:
        return
    figure = new_figure(np.clip(1.1 + 0.36 * rows, 2.3, 4.4), np.clip(2.2 + 0.6 * columns, 4.6, WIDTH))
    parameters.draw_heatmap(figure.add_subplot(), table, x, y)
    pooled = ", pooled over the others" if len(swept) > 2 else ""
    caption = (
        f"The result over the two parameters that matter most{pooled}; lighter is better. The best cell is framed, "
        "bold ones cannot be told from it, and a grey one has no success."
    )
    yield Picture.of(stem, f"Two parameters of {name}", caption, figure)
