"""A claim: a citation, the sweep that reruns its experiment, and the values that it published."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...analysis.data.study import UNITS
from ...analysis.published.averages import AVERAGES
from ...analysis.published.observed import EFFORTS
from ...analysis.published.rules import RULES
from ...analysis.published.values import PublishedValue
from ...analysis.statistics.growth import EXPONENTIAL, POWER
from ...solvers.contract import STATUSES
from ...solvers.parameters import Parameter
from ..errors import BadInput, suggest
from ..planning import grammar
from ..planning.sweep import PUBLISHED, SHARED_KEYS, Sweep, find_claim, from_table, known_keys, read_toml, shipped
from ..store.schema import RUNS

DEFAULT_SEEDS = 100
COLUMNS = (*EFFORTS, "solved", "best_cost", "n")
"""Quantities that every run has; any other is a metric."""
DEFAULT_QUANTITIES = {"timing": "seconds", "growth": "evaluations"}
LAWS = {"exponential": EXPONENTIAL, "polynomial": POWER, "power law": POWER}
ESTIMATE_KEYS = ("statistic", "standard_error", "tolerance", "exact")
"""Keys that mean nothing to another kind of value."""
VALUE_KEYS = ("name", "kind", "quantity", "published", "where", "among", "sample", *ESTIMATE_KEYS, "why")


@dataclass(frozen=True)
class ClaimedValue:
    """A published value, and where its claim puts it."""

    published: PublishedValue
    where: list[str]
    """Conditions that pick the configurations that it is about."""
    place: str
    """What messages call it."""


@dataclass(frozen=True)
class Claim:
    name: str
    citation: str
    caveat: str
    """What a reader should know of where the figures and settings came from; may be empty."""
    sweep: Sweep
    values: list[ClaimedValue]
    source: str
    """The file or shipped claim, as it was named."""


def read_claims(sources: Sequence[str | Path]) -> list[Claim]:
    """With no sources, all the shipped claims."""
    return [_read_claim(source) for source in dict.fromkeys(map(str, sources or shipped(PUBLISHED)))]


def _read_claim(source: str) -> Claim:
    path = find_claim(source)
    table = known_keys(read_toml(path), ("name", "citation", "caveat", "sweep", "figure"), source)
    _require(table, ("citation", "sweep", "figure"), source)
    if not isinstance(table["sweep"], Mapping):
        raise BadInput(f"{source}: the sweep goes under one [sweep] heading, with the keys of a sweep file")
    name, place = str(table.get("name", path.stem)).strip(), f"{source}, sweep"
    keys = known_keys(table["sweep"], ("name", "solver", "problem", *SHARED_KEYS), place)
    sweep = from_table({"name": name, "seeds": DEFAULT_SEEDS} | keys, place, path.parent)
    entries = table["figure"] if isinstance(table["figure"], list) else [table["figure"]]
    values = [_read_value(entry, f"{source}, figure {k}") for k, entry in enumerate(entries, 1)]
    citation, caveat = str(table["citation"]).strip(), str(table.get("caveat", "")).strip()
    return Claim(name, citation, caveat, sweep, values, source)


def _read_value(entry: object, place: str) -> ClaimedValue:
    if not isinstance(entry, Mapping):
        raise BadInput(f"{place}: each figure goes under its own [[figure]] heading")
    table = known_keys(entry, VALUE_KEYS, place)
    _require(table, ("name", "published"), place)
    kind = _choice(table.get("kind", "estimate"), "kind", list(RULES), place)
    quantity, text = _quantity(table, kind, place), str(table["published"]).strip()
    if kind == "growth":
        text, numbers = LAWS[_choice(text, "published", list(LAWS), place)], ()
    elif kind == "range":
        numbers = _ends(text, place)
    elif quantity == "solved":
        numbers = (_share(text, place),)
    else:
        numbers = (_number(text, f"{place}, published"),)

    published = PublishedValue(
        name=str(table["name"]).strip(),
        kind=kind,
        quantity=quantity,
        text=text,
        numbers=numbers,
        open_ended=text.endswith("+"),
        among=_choice(table.get("among", "all"), "among", ("all", *STATUSES), place),
        sample=_one(table["sample"], Parameter("sample", int, None, low=1), place) if "sample" in table else None,
        why=str(table.get("why", "")),
        **_estimate_fields(table, kind, quantity, numbers, place),
    )
    where = table.get("where", [])
    return ClaimedValue(published, [str(one) for one in where] if isinstance(where, list) else [str(where)], place)


def _quantity(table: Mapping[str, Any], kind: str, place: str) -> str:
    quantity = str(table.get("quantity", DEFAULT_QUANTITIES.get(kind, "iterations"))).strip()
    quantity = grammar.match_name(quantity, COLUMNS) or quantity
    if quantity == "solved" and kind != "estimate":
        raise BadInput(f"{place}: the share solved is an estimate, not a {kind}; leave out `kind`")
    if quantity not in COLUMNS and quantity in RUNS.names:
        raise BadInput(f"{place}: there is no quantity {quantity!r}; {suggest(quantity, COLUMNS)}, or a metric")
    return _choice(quantity, "quantity", UNITS, place) if kind == "growth" else quantity


def _estimate_fields(
    table: Mapping[str, Any], kind: str, quantity: str, numbers: Sequence[Decimal], place: str
) -> dict[str, Any]:
    """What a source says of an estimate's method and error."""
    if kind != "estimate":
        if given := [key for key in ESTIMATE_KEYS if key in table]:
            raise BadInput(f"{place}: only an estimate takes `{given[0]}`, and this is a {kind}")
        return {}
    fields = {
        "statistic": _choice(table.get("statistic", "mean"), "statistic", list(AVERAGES), place),
        "exact": _one(table.get("exact", False), Parameter("exact", bool, False), place),
    }
    if quantity == "solved" and fields["statistic"] != "mean":
        raise BadInput(f"{place}: the share solved has no {fields['statistic']}; leave out `statistic`")
    if fields["exact"] and ("sample" in table or "standard_error" in table):
        raise BadInput(f"{place}: an exact value has no `sample` or `standard_error`; leave out one or the other")
    for key in ("standard_error", "tolerance"):
        if key in table:
            text = str(table[key]).strip()
            amount = _number(text, f"{place}, {key}")
            if amount <= 0:
                raise BadInput(f"{place}, {key}: {text} is not above 0; for a value with no error, write exact = true")
            is_relative = text.endswith("%") and quantity != "solved"  # a share's error is in percentage points
            fields[key] = float(amount * abs(numbers[0]) if is_relative else amount)
    return fields


def _require(table: Mapping[str, Any], keys: Sequence[str], place: str) -> None:
    if absent := [key for key in keys if table.get(key) in (None, [], "")]:
        raise BadInput(f"{place} lacks {' and '.join(absent)}; it needs {', '.join(keys)}")


def _one(raw: object, parameter: Parameter, place: str) -> Any:
    """A single value, read as a sweep reads a parameter's."""
    place = f"{place}, {parameter.name}"
    first, *more = grammar.parse(grammar.Given(raw, place), parameter)
    if more:
        raise BadInput(f"{place}: {raw!r} is several values; give one")
    return grammar.resolve(first, 1, parameter, place)


def _choice(raw: object, name: str, choices: Sequence[str], place: str) -> str:
    return _one(raw, Parameter(name, str, None, choices=tuple(choices)), place)


def _ends(text: str, place: str) -> tuple[Decimal, ...]:
    first, dots, last = text.removesuffix("+").partition("..")
    ends = tuple(_number(end, f"{place}, published") for end in (first, last)) if dots else ()
    if not ends or ends[0] > ends[-1]:
        raise BadInput(f'{place}, published: {text!r} is not a range; write "8..30", or "1..200+" for no upper end')
    return ends


def _share(text: str, place: str) -> Decimal:
    share = _number(text, f"{place}, published")
    if not 0 <= share <= 1:
        raise BadInput(f'{place}, published: {text!r} is not a share; write it as "14%" or 0.14')
    # A bare 0 or 1 means none or all of the runs, and is not rounded to the nearest half of them.
    return share.quantize(Decimal("0.01")) if text in ("0", "1") else share


def _number(text: str, place: str) -> Decimal:
    """Keeps the digits as they were written, since those say how the number was rounded."""
    parts = re.fullmatch(rf"\s*({grammar.NUMBER})\s*(%?)\s*", text.casefold())
    if not parts:
        raise BadInput(f'{place}: {text!r} is not a number; write 9969, 1.06 or "14%", with no commas')
    return Decimal(parts[1]).scaleb(-2 if parts[2] else 0)
