"""The look that all figures share, and their files."""

import io
import math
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
from matplotlib.figure import Figure, SubFigure

from .. import escape
from ..data.series import Series

WIDTH = 7.2  # inches: two columns of a journal
FONT_SIZE = 8.0
"""In points. Figures are laid out in inches at this size, and grow with a larger font."""
LETTER, LINE = 0.063, 0.13
"""The inches that an average letter and a line of text take."""
LEAST_ROOM, MOST_ROOM = 2.4, 30.0
"""The widths, in inches at FONT_SIZE, between which a figure can be laid out."""
MOST_LINES = 16
DPI = 200
INK, MUTED, RULE, WASH = "#1f2933", "#616e7c", "#e4e7eb", "#f0f2f5"

# Okabe and Ito's colours for colour-blind readers, and then others that differ from those in lightness too.
SOLVER_COLOURS = {
    "steady-ga": "#0072b2",
    "generational-ga": "#d55e00",
    "row-climb": "#009e73",
    "steepest": "#cc79a7",
    "min-conflicts": "#e69f00",
    "swap-search": "#56b4e9",
    "first-choice": "#332288",
    "annealing": "#8a5a2b",
    "random-search": "#888888",
    "ga": "#9b30ff",
    "one-plus-one": "#8a9a1b",
}
SPARE_COLOURS = ("#000000", "#44aa99", "#a50f15")
MARKERS = "osDvph<>d"
DASHES = ((), (4, 1.6), (1.2, 1.4), (5, 1.4, 1.2, 1.4), (8, 2), (3, 1.2, 1, 1.2, 1, 1.2))
SHADES = (0.0, 0.3, -0.35, 0.45, -0.6, 0.15)

THEME = {
    "font.family": "DejaVu Sans",  # ships with Matplotlib, so a figure is the same everywhere
    "axes.titlesize": "medium",  # and not bold: each further font takes as long to embed in a PDF as drawing does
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


def fit(text: object, width: int = 44, lines: int = MOST_LINES) -> str:
    """A user's text, wrapped and safe for Matplotlib. Past `lines` it loses its middle, so labels keep the default."""
    plain = escape.terminal(text)
    letters = int(width * len(plain) / breadth(plain)) if plain else width
    # A word that is too long for a line may end one after its "=". A tab marks the place, as `plain` has none.
    marked = " ".join(word.replace("=", "=\t") if len(word) > letters else word for word in plain.split(" "))
    pieces = textwrap.wrap(marked, letters, break_on_hyphens=False, expand_tabs=False, replace_whitespace=False)
    wrapped = [piece.replace("\t", "") for piece in pieces]
    if len(wrapped) > lines:
        wrapped = [*wrapped[: lines - 1], "…" + wrapped[-1]] if lines > 1 else [wrapped[0] + "…"]
    return escape.mathtext("\n".join(wrapped))


def check_format(width: float, font_size: float) -> None:
    if not 0 < font_size < math.inf:
        raise ValueError(f"the font size must be a positive number of points, not {font_size:g}")
    least, most = (room * font_size / FONT_SIZE for room in (LEAST_ROOM, MOST_ROOM))
    if not least <= width <= most:
        raise ValueError(
            f"with {font_size:g} pt text, the figure width must be {least:g} to {most:g} inches, not {width:g}"
        )


@contextmanager
def theme(width: float = WIDTH, font_size: float = FONT_SIZE) -> Iterator[None]:
    """Our style, whatever the caller's is; theirs is back afterwards. Draw and save within it."""
    sizes = {"font.size": font_size, "figure.figsize": (width, width)}
    styles: Any = ["default", sns.axes_style("ticks"), THEME, sizes]
    with matplotlib.style.context(styles), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def text_scale() -> float:
    return matplotlib.rcParams["font.size"] / FONT_SIZE


def full_width() -> float:
    """The theme's width, in the inches that `new_figure` takes."""
    return matplotlib.rcParams["figure.figsize"][0] / text_scale()


def room_in(figure: Figure | SubFigure) -> float:
    """A figure's width, in the inches that `new_figure` takes."""
    return figure.bbox.width / figure.dpi / text_scale()


def new_figure(height: float, width: float | None = None) -> Figure:
    """A figure that pyplot does not know of, and that needs no display. By default it has the theme's width."""
    figure = Figure(((width or full_width()) * text_scale(), height * text_scale()), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def axes(ax: Axes | None) -> Axes:
    """As in seaborn, no axes means pyplot's current ones."""
    from matplotlib import pyplot

    return pyplot.gca() if ax is None else ax


def figure_files(figure: Figure) -> dict[str, bytes]:
    """The figure by file extension. The same figure gives the same bytes."""
    if engine := figure.get_layout_engine():  # lay out once for both files; savefig would draw twice for each
        engine.execute(figure)
        figure.set_layout_engine(None)
    files = {}
    for extension, metadata in (("png", None), ("pdf", {"CreationDate": None})):
        buffer = io.BytesIO()
        figure.savefig(buffer, format=extension, dpi=DPI, metadata=metadata)
        files[extension] = buffer.getvalue()
    return files
