"""The look that all figures share, and their files."""

import io
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, cycle
from typing import Any, NamedTuple

import matplotlib.style
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from .. import escape
from ..data.series import Series

WIDTH = 7.2  # inches: two columns of a journal
DPI = 200
INK, MUTED, RULE = "#1f2933", "#616e7c", "#e4e7eb"

# Okabe and Ito's colours, then Paul Tol's; both sets are made for colour-blind readers.
SOLVER_COLOURS = {
    "steady-ga": "#0072b2",
    "generational-ga": "#d55e00",
    "row-climb": "#009e73",
    "steepest": "#cc79a7",
    "min-conflicts": "#e69f00",
    "swap-search": "#56b4e9",
    "first-choice": "#332288",
    "annealing": "#882255",
    "random-search": "#777777",
    "ga": "#44aa99",
    "one-plus-one": "#999933",
}
SPARE_COLOURS = ("#000000", "#aa4499", "#663300")
MARKERS = "osDvph<>d"
DASHES = ((), (4, 1.6), (1.2, 1.4), (5, 1.4, 1.2, 1.4), (8, 2), (3, 1.2, 1, 1.2, 1, 1.2))
SHADES = (0.0, 0.3, -0.35, 0.45, -0.6, 0.15)

THEME = {
    "font.family": "DejaVu Sans",  # ships with Matplotlib, so a figure is the same everywhere
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": "#9aa5b1",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "figure.constrained_layout.w_pad": 0.06,
    "figure.constrained_layout.wspace": 0.04,
    "figure.constrained_layout.h_pad": 0.06,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], "#9aa5b1"),
    **dict.fromkeys(["xtick.major.width", "ytick.major.width"], 0.6),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 7.5),
}


class Look(NamedTuple):
    colour: str
    marker: str = MARKERS[0]
    dashes: tuple[float, ...] = ()


def solver_colours(solvers: Iterable[str]) -> dict[str, str]:
    """A built-in solver has the same colour in every figure; the others take what is left, in order of name."""
    names = sorted(set(solvers))
    unused = [colour for solver, colour in SOLVER_COLOURS.items() if solver not in names]
    first = SPARE_COLOURS[:1] if len(unused) < len(SOLVER_COLOURS) else ()  # black stands out among built-in solvers
    spare = chain(first, unused, cycle(SPARE_COLOURS[::-1]))
    return {name: SOLVER_COLOURS.get(name) or next(spare) for name in names}


def shade(colour: str, amount: float) -> str:
    """Towards white for a positive amount, and towards black for a negative one."""
    red, green, blue = (part + amount * (1 - part if amount > 0 else part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def looks(series: Sequence[Series], colours: dict[str, str]) -> list[Look]:
    """A solver's further settings keep its hue, and differ in shade, dashes and marker."""
    seen, found = Counter(), []
    for each, marker in zip(series, cycle(MARKERS)):
        turn = seen[each.solver] % len(DASHES)
        seen[each.solver] += 1
        found.append(Look(shade(colours[each.solver], SHADES[turn]), marker, DASHES[turn]))
    return found


def breadth(text: str) -> float:
    """The widest line, in characters of ordinary lower-case text."""
    wide = (
        sum(1.8 if letter in "MW@%" or letter > "\u2e7f" else 1.25 if letter.isupper() else 1 for letter in line)
        for line in text.split("\n")
    )
    return max(wide)


def fit(text: object, width: int = 44, lines: int = 3) -> str:
    """A user's text, wrapped and safe for Matplotlib. What is still too long loses its middle."""
    plain = escape.terminal(text)
    wrapped = textwrap.wrap(plain, int(width * len(plain) / breadth(plain)) if plain else width, break_on_hyphens=False)
    if len(wrapped) > lines:
        wrapped = [*wrapped[: lines - 1], "…" + wrapped[-1]] if lines > 1 else [wrapped[0] + "…"]
    return escape.mathtext("\n".join(wrapped))


@contextmanager
def theme() -> Iterator[None]:
    """Our style, whatever the caller's is; theirs is back afterwards. Draw and save within it."""
    styles: Any = ["default", sns.axes_style("ticks"), THEME]
    with matplotlib.style.context(styles), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """A figure that pyplot does not know of, and that needs no display."""
    figure = Figure((width, height), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def axes(ax: Axes | None) -> Axes:
    """As in seaborn, no axes means pyplot's current ones."""
    from matplotlib import pyplot

    return pyplot.gca() if ax is None else ax


def figure_files(figure: Figure) -> dict[str, bytes]:
    """The figure by file extension. The same figure gives the same bytes."""
    files = {}
    for extension, metadata in (("png", None), ("pdf", {"CreationDate": None})):
        buffer = io.BytesIO()
        figure.savefig(buffer, format=extension, dpi=DPI, metadata=metadata)
        figure.set_layout_engine(None)  # lay out once, for both
        files[extension] = buffer.getvalue()
    return files
