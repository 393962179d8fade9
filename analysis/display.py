"""Numbers, values and budgets as a reader sees them."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from . import escape

BUDGETS = ("max_iterations", "max_evaluations", "max_seconds")
NOT_REACHED = "not reached"

Format = Callable[[float], str]


def _scaled(value: float, steps: Iterable[tuple[float, str]]) -> str:
    if not math.isfinite(value):
        return NOT_REACHED if math.isnan(value) else "∞" if value > 0 else "-∞"
    rounded = float(f"{value:.3g}")
    *larger, smallest = steps
    size, suffix = next((step for step in larger if abs(rounded) >= step[0]), smallest)
    return f"{rounded / size:g}{suffix}"


def number(value: float) -> str:
    """Three significant digits: 0.25, 72.2, 1.31k, 20M."""
    if 1e15 <= value < math.inf:
        return f"{value:.2e}"
    return _scaled(value, [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")])


def duration(seconds: float) -> str:
    return "0 s" if seconds == 0 else _scaled(seconds, [(1, " s"), (1e-3, " ms"), (1e-6, " µs"), (1e-9, " ns")])


def ratio(value: float) -> str:
    """As `number`, but with thousands written out, so that a times sign can follow."""
    return f"{float(f'{value:.3g}'):,.0f}" if 1000 <= value < 1e9 else number(value)


def factor(value: float) -> str:
    """A growth factor, with enough digits to show how far it is from 1."""
    if not 0 < abs(value - 1) < 0.5:
        return number(value)
    return f"{value:.{min(9, 1 - math.floor(math.log10(abs(value - 1))))}f}"


def cost(value: float) -> str:
    """Costs that matter may differ in the fourth digit, as 7,542 and 7,598 do."""
    if not math.isfinite(value) or abs(value) >= 1e12:
        return number(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"


def format_of(unit: str) -> Format:
    return {"seconds": duration, "cost": cost}.get(unit, number)


def unit_name(unit: str) -> str:
    return "time" if unit == "seconds" else unit


def effort(value: float, unit: str) -> str:
    return duration(value) if unit == "seconds" else f"{number(value)} {unit}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return ""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{round(100 * share, 1):g}%"


def p_value(value: float) -> str:
    return "" if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def span(low: float, high: float, show: Format = number) -> str:
    """An interval, with a unit that both ends share written once."""
    if math.isnan(low) or math.isnan(high) or math.isinf(low):
        return ""
    start, end = show(low), show(high)
    amount, space, unit = start.partition(" ")
    return f"{amount if space and end.endswith(space + unit) else start}{' to ' if low < 0 else '–'}{end}"


def point(value: float, low: float, show: Format = number) -> str:
    """An estimate, or its lower bound where it has nothing else."""
    return f"> {show(low)}" if math.isinf(value) and math.isfinite(low) else show(value)


def estimate(value: float, low: float, high: float, show: Format = number) -> str:
    """The estimate, and its interval in brackets."""
    interval = span(low, high, show) if math.isfinite(value) else ""
    return f"{show(value)} ({interval})" if interval else point(value, low, show)


def value(setting: object) -> str:
    """A parameter's value as a sweep file spells it."""
    if setting is None or isinstance(setting, bool):
        return str(setting).lower()
    return str(setting).removesuffix(".0") if isinstance(setting, float) else escape.terminal(setting)


def distinct_values(settings: Collection[Any]) -> dict[Any, str]:
    """Each as `value` shows it, but real numbers with three significant digits, or as many as tell them apart."""
    for digits in range(3, 18):
        texts = {each: _rounded(each, digits) if isinstance(each, float) else value(each) for each in settings}
        if len(set(texts.values())) == len(texts):
            return texts
    return {each: value(each) for each in settings}


def _rounded(setting: float, digits: int) -> str:
    """What matters in a factor such as 0.9995 is its distance from 1, so its leading nines are not counted."""
    if 0.9 < setting < 1:
        digits += math.floor(-math.log10(1 - setting))
    return value(float(f"{setting:.{digits}g}"))


def budget(settings: Mapping[str, object]) -> str:
    """`1M evaluations`, never rounded; of several budgets, the first that is spent ends a run."""
    parts = []
    for name, unit in zip(BUDGETS, ("iterations", "evaluations", "s"), strict=True):
        limit = settings.get(name)
        if limit == 1 and unit != "s":
            unit = unit.removesuffix("s")
        if isinstance(limit, int):
            parts.append(f"{number(limit) if float(f'{limit:.3g}') == limit else f'{limit:,}'} {unit}")
        elif limit is not None:
            parts.append(f"{value(limit)} {unit}")
    return " or ".join(parts) or "none"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """`a, b and c`; past `most` items, the rest are counted."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
