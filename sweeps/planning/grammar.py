"""The one grammar of values, for flags, files and Python: `8`, `8,10`, `8..30:2`, `8..1024:x2`, `4n`, `none`."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sized
from decimal import Context, Decimal, localcontext
from itertools import islice
from typing import NamedTuple

from ...solvers.parameters import Parameter, PerQueen, Value
from ..errors import BadInput, suggest
from . import limits, mistakes

NUMBER = r"[+-]?(?:\d+(?:_\d+)*(?:\.\d+|\.(?!\.))?|\.\d+)(?:e[+-]?\d{1,3})?"
TERM = re.compile(rf"(?P<number>{NUMBER})?\s*(?P<per_queen>\*?\s*n)?")
RANGE = re.compile(r"(?P<first>[^:]+?)(?<!\.)\.\.(?!\.)(?P<last>[^:]+)(?::\s*(?P<geometric>x)?(?P<step>.+))?")
MIXED_KINDS = "mixes multiples of n with plain numbers; use one kind, as in 1n..4n:1n"
BRACKETED = re.compile(r"\[(?P<items>.*)\]", re.DOTALL)
LIST_ITEM = re.compile(r"""\s*(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^,\[\]]*?))\s*(?:,|\Z)""")
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class Given(NamedTuple):
    """A value as the user gave it, and where, for messages."""

    raw: object
    place: str


def spelling(word: str) -> str:
    """A name without what people vary freely: letter case, stray spaces, and `-` or `_` between words."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", word).strip().casefold())


def match_name(word: str, known: Iterable[str]) -> str | None:
    known = list(known)
    return word if word in known else next((name for name in known if spelling(name) == spelling(word)), None)


def is_list(raw: object) -> bool:
    return isinstance(raw, Iterable) and not isinstance(raw, str | bytes | Mapping)


def listed(raw: object) -> object:
    """An iterator as a list, since it is read more than once; an endless one is cut just past the limit."""
    return list(islice(raw, limits.CONFIGURATIONS + 1)) if isinstance(raw, Iterator) else raw


def as_text(raw: object) -> str:
    """One scalar from TOML or Python, as it would be typed."""
    return str(raw).lower() if raw is None or isinstance(raw, bool) else str(raw)


def without_noise(number: float) -> float:
    """Round away the error that arithmetic leaves: 0.30000000000000004 becomes 0.3, but a third stays a third."""
    short = float(f"{number:.12g}")
    return short if math.isclose(number, short, rel_tol=1e-14) else number


def is_listing(raw: object) -> bool:
    """Whether it is a list, or text in a list's brackets."""
    return is_list(raw) or (isinstance(raw, str) and bool(BRACKETED.fullmatch(raw.strip())))


def items(given: Given, parameter: Parameter) -> list[str]:
    """The single values and ranges that were given. A text parameter's value in a list is taken whole, commas too."""
    raw, place = given
    if isinstance(raw, Sized) and is_list(raw):
        limits.refuse_past(limits.CONFIGURATIONS, len(raw), "values", place)
    if isinstance(raw, str) and is_listing(raw):
        entries = _unbracketed(raw.strip(), parameter, place)
    else:
        entries = list(raw) if isinstance(raw, Iterable) and is_list(raw) else [raw]
    for entry in entries:
        mistakes.refuse_object(entry, parameter, place)
    texts = [as_text(entry) for entry in entries]
    if not (is_listing(raw) and parameter.kind is str):
        for text in texts:
            mistakes.refuse_call(text.strip(), parameter, place)
            mistakes.refuse_ambiguous_commas(text.strip(), parameter, place)
        texts = [item.strip() for text in texts for item in text.strip().removesuffix(",").split(",")]
        if "" in texts:
            raise BadInput(f"{place}: {raw!r} has an empty value; allowed: {allowed(parameter)}")
        if any(text.count("[") != text.count("]") for text in texts):
            raise BadInput(f"{place}: {raw!r} has an unmatched bracket; write a list as a,b or [a, b]")
    if not texts:
        raise BadInput(f"{place}: the list is empty; allowed: {allowed(parameter)}")
    return texts


def _unbracketed(text: str, parameter: Parameter, place: str) -> list[str]:
    """The items of `[a, "b, c"]`."""
    inside, entries, position = text[1:-1].strip(), [], 0
    if re.search(r"\d,0\d", inside):
        mistakes.refuse_ambiguous_commas(inside, parameter, place)
    while position < len(inside):
        item = LIST_ITEM.match(inside, position)
        if not item or item["bare"] == "":
            raise BadInput(f"{place}: {text!r} is not one flat list, such as [8, 10, 12]")
        entries.append(next(group for group in item.groups() if group is not None))
        position = item.end()
    return entries


def as_list_text(texts: Iterable[str]) -> str:
    """Values as one text that `items` reads back."""

    def quoted(text: str) -> str:
        if re.fullmatch(r"[\w.:+*-]+", text):
            return text
        return f"'{text}'" if '"' in text else f'"{text}"'

    return f"[{', '.join(map(quoted, texts))}]"


def parse(given: Given, parameter: Parameter) -> list[Value | PerQueen]:
    """The distinct values, in the order given. Bounds are checked by `resolve`, once n is known."""
    values: dict[Value | PerQueen, None] = {}
    for item in items(given, parameter):
        values |= dict.fromkeys(parse_item(item, parameter, given.place))
        limits.refuse_past(limits.CONFIGURATIONS, len(values), "values", given.place)
    return list(values)


def resolve(value: Value | PerQueen, n: int, parameter: Parameter, place: str) -> Value:
    """The value at one n, which must be within its bounds."""
    if fault := out_of_range(value, n, parameter):
        raise BadInput(f"{place}: {fault}")
    return at_size(value, n, parameter)


def at_size(value: Value | PerQueen, n: int, parameter: Parameter) -> Value:
    """A fraction of n is rounded down where a whole number is needed."""
    if isinstance(value, PerQueen):
        return math.floor(value.factor * n) if parameter.kind is int else float(value.factor * n)
    if parameter.kind is float and isinstance(value, int | float):
        return float(value) + 0.0  # the sum turns -0.0 into 0.0
    return value


def out_of_range(value: Value | PerQueen, n: int, parameter: Parameter) -> str | None:
    """What to say of a value that is past its parameter's bounds at this n."""
    number = at_size(value, n, parameter)
    if not isinstance(number, int | float) or isinstance(number, bool):
        return None
    widest = limits.WHOLE_NUMBER if parameter.kind is int else math.inf
    low = -widest if parameter.low is None else parameter.low
    high = widest if parameter.high is None else parameter.high
    if low <= number <= high:
        return None
    shown = f"{value} (which is {number} at n = {n})" if isinstance(value, PerQueen) else as_text(value)
    return f"{shown} is out of range; allowed: {allowed(parameter)}"


def allowed(parameter: Parameter) -> str:
    """What a parameter takes, in words."""
    low, high = (f"{bound:,.12g}" if bound is not None else None for bound in (parameter.low, parameter.high))
    high = parameter.at_most or high
    bounds = f" from {low} to {high}" if low and high else f" from {low}" if low else f" up to {high}" if high else ""
    text = "a file's path" if parameter.is_file else "any text"
    kinds = {int: f"a whole number{bounds}", float: f"a number{bounds}", bool: "true, false", str: text}
    return (", ".join(parameter.choices) or kinds[parameter.kind]) + (", or none" if parameter.optional else "")


def parse_item(item: str, parameter: Parameter, place: str) -> list[Value | PerQueen]:
    word = spelling(item)
    if word == "none" and parameter.optional:
        return [None]
    if parameter.kind is str:
        choice = match_name(item, parameter.choices) if parameter.choices else item
        if choice is None:
            raise BadInput(f"{place}: {item!r} is not a choice; {suggest(item, parameter.choices)}")
        return [choice]
    if word == parameter.default:  # a number whose default is a word, as the target of a user's problem has
        return [word]
    if parameter.kind is bool:
        if word not in TRUTHS:
            raise BadInput(f"{place}: {item!r} is not allowed; allowed: {allowed(parameter)}")
        return [TRUTHS[word]]
    with localcontext(Context(prec=60)):
        span = parse_span(item, parameter, place)
        limits.refuse_past(limits.CONFIGURATIONS, span.size, f"values in {item!r}", place)
        return [PerQueen(number) if span.per_queen else parameter.kind(number) for number in span.numbers()]


class Span(NamedTuple):
    """A range, counted but not yet expanded; a single number is a range of one."""

    first: Decimal
    size: int = 1
    step: Decimal = Decimal(1)
    geometric: bool = False
    per_queen: bool = False
    whole: bool = False

    def numbers(self) -> list[Decimal]:
        if not self.geometric:
            return [self.first + k * self.step for k in range(self.size)]
        exact = (self.first * self.step**k for k in range(self.size))
        return [number.to_integral_value() if self.whole else number for number in exact]


class Interval(NamedTuple):
    """Every number between two ends, both included. It can be sampled, but not listed."""

    low: Decimal
    high: Decimal
    log: bool = False
    per_queen: bool = False
    whole: bool = False


class Term(NamedTuple):
    """One number, which may be a multiple of n."""

    number: Decimal
    per_queen: bool


def parse_interval(item: str, parameter: Parameter, place: str) -> Interval | None:
    """A range with no step, or with `:log`. None if the item is anything else."""
    parts = RANGE.fullmatch(_normalised(item, parameter, place)) if parameter.kind in (int, float) else None
    if not parts or (parts["step"] and not _is_log(parts)):
        return None
    low, high = _ends(parts, item, parameter, place)
    if _is_log(parts) and low.number <= 0:
        raise BadInput(f"{place}: {item!r} needs a start above 0, as in 0.01..10:log")
    whole = parameter.kind is int and not low.per_queen
    return Interval(low.number, high.number, _is_log(parts), low.per_queen, whole)


def parse_span(item: str, parameter: Parameter, place: str) -> Span:
    """One number, or a range whose values can be listed."""

    def refuse(why: str) -> BadInput:
        return BadInput(f"{place}: {item!r} {why}")

    text = _normalised(item, parameter, place)
    parts = RANGE.fullmatch(text)
    if not parts:
        number, per_queen = _term(text, item, parameter, place)
        return Span(number, per_queen=per_queen)

    (first, per_queen), (last, _) = _ends(parts, item, parameter, place)
    ends = f"{parts['first'].strip()}..{parts['last'].strip()}"
    or_sample = "" if parameter.name in ("n", "seeds") else ", or draw points from it with --sample 64"
    if _is_log(parts):
        raise refuse(f"is an interval: give it a factor, as in {ends}:x2{or_sample}")
    geometric = bool(parts["geometric"])
    step, step_per_queen = Decimal(1), per_queen
    if parts["step"]:
        step, step_per_queen = _term(parts["step"], item, parameter, place, factor=geometric)
    if geometric:
        if step <= 1 or first <= 0:
            raise refuse("needs a start above 0 and a factor above 1, as in 8..1024:x2")
        rounding_error = Decimal("1e-40")  # without it, an end that is exactly reached could be left out
        size = int((last / first).ln() / step.ln() + rounding_error) + 1
    else:
        if per_queen != step_per_queen:
            raise refuse(MIXED_KINDS)
        if step <= 0:
            raise refuse("needs a step above 0, as in 8..30:2")
        if not parts["step"] and (last - first) != (last - first).to_integral_value():
            fifth = f"{((last - first) / 5).normalize():f}{'n' if per_queen else ''}"
            raise refuse(f"is an interval: it needs a step, as in {ends}:{fifth}{or_sample}")
        size = int((last - first) / step) + 1
    return Span(first, size, step, geometric, per_queen, whole=parameter.kind is int and not per_queen)


def _normalised(item: str, parameter: Parameter, place: str) -> str:
    text = unicodedata.normalize("NFKC", item).casefold()
    mistakes.refuse_ambiguous_number(text, item, parameter, place)
    return text


def _is_log(parts: re.Match[str]) -> bool:
    return not parts["geometric"] and (parts["step"] or "").strip() == "log"


def _ends(parts: re.Match[str], item: str, parameter: Parameter, place: str) -> tuple[Term, Term]:
    first, last = (_term(parts[end], item, parameter, place) for end in ("first", "last"))
    if first.per_queen != last.per_queen:
        raise BadInput(f"{place}: {item!r} {MIXED_KINDS}")
    if last.number < first.number:
        raise BadInput(f"{place}: {item!r} runs backwards; put the smaller end first")
    return first, last


def _term(text: str, item: str, parameter: Parameter, place: str, factor: bool = False) -> Term:
    """`text` is a part of `item`. The `factor` of a geometric range need not be whole."""

    def refuse(why: str, limit: str = "") -> BadInput:
        return BadInput(f"{place}: {item!r} {why}; allowed: {allowed(parameter)}{limit}")

    parts = TERM.fullmatch(text.strip())
    if not parts or not parts[0]:
        raise refuse("is not a number or a range such as 8..30, 8..30:2 or 8..64:x2")
    number, per_queen = Decimal(parts["number"] or 1), bool(parts["per_queen"])
    if per_queen and (factor or parameter.name in ("n", "seeds")):
        raise refuse("cannot be a multiple of n here")
    if abs(number) > (limits.WHOLE_NUMBER if parameter.kind is int else limits.REAL_NUMBER):
        raise refuse("is too large", f", up to {limits.WHOLE_NUMBER:.0e}")
    if number != number.to_integral_value():
        number = Decimal(repr(without_noise(float(number))))
    if parameter.kind is int and not (per_queen or factor) and number != number.to_integral_value():
        raise refuse("is not whole")
    return Term(number, per_queen)
