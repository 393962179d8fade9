"""Values that the grammar would read as something other than what was meant. Each is refused, with our spelling."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, time
from numbers import Number
from os import PathLike

import numpy as np

from ...solvers.parameters import Budget, Parameter, PerQueen
from ..errors import BadInput

THOUSANDS = re.compile(r"(?<![\d,])(?<!\d\.)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
CALL = re.compile(r"(?:[\w.]*\.)?(?P<name>\w*)\s*[({](?P<arguments>.*)[)}]", re.DOTALL)
SPACINGS = {"linspace": np.linspace, "logspace": np.logspace, "geomspace": np.geomspace}
LISTINGS = ("", "c", "choice", "choices", "list", "grid_search")
INTERVALS = ("range", "arange", "interval", "uniform", "loguniform", "randint", *SPACINGS)
MOST_SPELLED_OUT = 12
OUR_SPELLING = "a list is written 8,10,12, a range 8..30 or 8..30:2, and a geometric range 0.001..1:x10"


def refuse_object(value: object, parameter: Parameter, place: str) -> None:
    """Refuse what TOML or Python gave as one value, if only its printed form could reach the solver."""
    if isinstance(value, Mapping):
        raise BadInput(f'{place}: a table is not a value; list the values, as in {parameter.name} = ["a", "b"]')
    if callable(value):
        name = getattr(value, "__name__", "name")
        raise BadInput(f'{place}: a function cannot be swept; give its name as text, "{name}", for the solver to use')
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise BadInput(f"{place}: {value!r:.60} is not one value; give one flat list of numbers or texts")
    if parameter.kind is not str or parameter.choices or (value is None and parameter.optional):
        return
    if value is None:
        raise BadInput(f"{place} takes text, not None; to allow None, annotate it as str | None")
    if isinstance(value, bool | np.bool_):
        raise BadInput(f'{place} takes text, not {value}; write "{value}" in quotes, or annotate it as bool')
    if not isinstance(value, str | Number | PathLike | date | time):
        raise BadInput(f"{place} takes text, not a {type(value).__name__}; give a name in quotes")


def refuse_call(text: str, parameter: Parameter, place: str) -> None:
    """Refuse another tool's way to write several values, such as `range(8,12)` or `choice(a,b)`."""
    call = CALL.fullmatch(text)
    if not call:
        return
    name, arguments = call["name"].casefold(), [part.strip() for part in call["arguments"].split(",")]
    if parameter.kind is str and name not in (*LISTINGS, *INTERVALS):
        if len(arguments) > 1:
            raise BadInput(f'{place}: {text!r} would be split at its commas; for one value, write ["{text}"]')
    elif text not in parameter.choices:
        ours = _translated(name, arguments)
        raise BadInput(f"{place}: {text!r} is another tool's spelling; {f'write {ours!r}' if ours else OUR_SPELLING}")


def _translated(name: str, arguments: list[str]) -> str | None:
    """The same values in our grammar, where that is clear."""
    if name in LISTINGS and not re.search("[=:(]", "".join(arguments)):
        return ", ".join(argument.strip("[]'\"") for argument in arguments)
    try:
        if name == "range":
            whole = range(*map(int, arguments))
            return range_as_text(whole).removesuffix(":1") if whole else None
        if name in SPACINGS:
            first, last, count = arguments
            if int(count) <= MOST_SPELLED_OUT:
                with np.errstate(all="raise"):
                    return ", ".join(f"{value:.6g}" for value in SPACINGS[name](float(first), float(last), int(count)))
    except (ValueError, TypeError, ArithmeticError):
        pass
    return None


def range_as_text(whole: range) -> str:
    return f"{min(whole[0], whole[-1])}..{max(whole[0], whole[-1])}:{abs(whole.step)}"


def refuse_ambiguous_number(text: str, typed: str, parameter: Parameter, place: str) -> None:
    """Refuse a dash in place of a range's dots, and a dot between thousands. `text` is what was `typed`, normalised."""
    if dashed := re.fullmatch(r"([\d.]+n?)\s*[-–—]\s*([\d.]+n?)(:.*)?", text):
        ours = f"{dashed[1]}..{dashed[2]}"
        raise BadInput(f"{place}: {typed!r} is ambiguous: a range takes two dots, as in {ours}, not a dash")
    if parameter.kind is int and (dotted := re.search(r"(?<!\d)[1-9]\d{0,2}(\.000)+(?![\den])", text)):
        ours = dotted[0].replace(".", "")
        raise BadInput(f"{place}: {typed!r} is ambiguous: write {ours} with no thousands separator")


def refuse_ambiguous_commas(text: str, parameter: Parameter, place: str) -> None:
    """Commas separate values, but people also type them as decimal points and between thousands."""
    if parameter.kind not in (int, float):
        return
    as_list = f"for a list, put a space after each comma ({text.replace(',', ', ')!r})"
    for found in THOUSANDS.finditer(text):
        first, *rest = found[0].split(",")
        joins_ranges = text[: found.start()].endswith("..") and text[found.end() :].startswith("..")
        # Boards of 4 to 9 are common, so `--n 8,128` is two sizes.
        small_first = int(first) < 4 if parameter.name == "n" else len(first) == 1
        if (
            any(group.startswith("0") for group in rest)
            or (_is_often_large(parameter) and not joins_ranges)
            or (small_first and found[0] == text)
        ):
            whole = found[0].replace(",", "")
            raise BadInput(f"{place}: {text!r} is ambiguous: write {whole} with no thousands separator; {as_list}")
    decimal_comma = re.fullmatch(r"\d+,\d+", text) or re.search(r"(?:^|[\s,:]|\.\.)0,\d+(?!\d|\.\d)", text)
    if parameter.kind is float and decimal_comma:
        raise BadInput(f"{place}: {text!r} is ambiguous: a decimal takes a point, as in 0.8, not a comma; {as_list}")


def _is_often_large(parameter: Parameter) -> bool:
    default = parameter.default.factor if isinstance(parameter.default, PerQueen) else parameter.default
    in_thousands = not isinstance(default, str | None) and default >= 1000
    return in_thousands or (parameter.kind is int and parameter.name in ("seeds", *Budget._fields))
