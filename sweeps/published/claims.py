"""A claim: a citation, the sweep that reruns its experiment, and the figures that it published."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...analysis.data.study import UNITS
from ...analysis.published.rules import EFFORTS, RULES, Published
from ...analysis.statistics.growth import EXPONENTIAL, POWER
from ...solvers.contract import STATUSES
from ...solvers.parameters import Parameter
from ..errors import BadInput, suggest
from ..planning import grammar
from ..planning.sweep import PUBLISHED, Sweep, find_claim, from_table, known_keys, read_toml, shipped
from ..store.schema import RUNS

COLUMNS = (*EFFORTS, "solved", "best_cost", "n")
"""Quantities that every run has; any other is a metric."""
LAWS = {"exponential": EXPONENTIAL, "polynomial": POWER, "power law": POWER}
FIGURE_KEYS = ("name", "kind", "quantity", "published", "where", "among", "sample", "why")


@dataclass(frozen=True)
class ClaimedValue:
    published: Published
    where: list[str]
    """Picks the configurations that it is about."""
    place: str


@dataclass(frozen=True)
class Claim:
    name: str
    citation: str
    sweep: Sweep
    figures: list[ClaimedValue]
    shipped: bool


def read_claims(sources: Sequence[str | Path]) -> list[Claim]:
    return [_read_claim(source) for source in dict.fromkeys(sources or shipped(PUBLISHED))]


def _read_claim(source: str | Path) -> Claim:
    path = find_claim(source)
    table = known_keys(read_toml(path), ("name", "citation", "sweep", "figure"), str(source))
    _require(table, ("citation", "sweep", "figure"), str(source))
    if not isinstance(table["sweep"], Mapping):
        raise BadInput(f"{source}: the sweep goes under one [sweep] heading, with the keys of a sweep file")
    name = str(table.get("name", path.stem)).strip()
    sweep = from_table({"name": name, **table["sweep"]}, f"{source}, sweep", path.parent)
    entries = table["figure"] if isinstance(table["figure"], list) else [table["figure"]]
    figures = [_figure(entry, f"{source}, figure {k}") for k, entry in enumerate(entries, 1)]
    return Claim(name, str(table["citation"]).strip(), sweep, figures, path.parent == PUBLISHED)


def _require(table: Mapping[str, Any], keys: Sequence[str], place: str) -> None:
    if absent := [key for key in keys if table.get(key) in (None, [], "")]:
        raise BadInput(f"{place} lacks {' and '.join(absent)}; it needs {', '.join(keys)}")


def _one(raw: object, parameter: Parameter, place: str) -> Any:
    place = f"{place}, {parameter.name}"
    first, *more = grammar.parse(grammar.Given(raw, place), parameter)
    if more:
        raise BadInput(f"{place}: {raw!r} is several values; give one")
    return grammar.resolve(first, 1, parameter, place)


def _choice(raw: object, name: str, choices: Sequence[str], place: str) -> str:
    return _one(raw, Parameter(name, str, None, choices=tuple(choices)), place)


def _figure(entry: object, place: str) -> ClaimedValue:
    if not isinstance(entry, Mapping):
        raise BadInput(f"{place}: each figure goes under its own [[figure]] heading")
    table = known_keys(entry, FIGURE_KEYS, place)
    _require(table, ("name", "published"), place)
    kind = _choice(table.get("kind", "estimate"), "kind", list(RULES), place)
    default = {"timing": "seconds", "growth": "evaluations"}.get(kind, "iterations")
    quantity = str(table.get("quantity", default)).strip()
    quantity = grammar.match_name(quantity, COLUMNS) or quantity
    text = str(table["published"]).strip()
    fields: dict[str, Any] = {"among": _choice(table.get("among", "all"), "among", ("all", *STATUSES), place)}
    if "sample" in table:
        fields["sample"] = _one(table["sample"], Parameter("sample", int, None, low=1), place)

    if quantity == "solved" and kind != "estimate":
        raise BadInput(f"{place}: the share solved is an estimate, not a {kind}; leave out `kind`")
    if quantity not in COLUMNS and quantity in RUNS.names:
        raise BadInput(f"{place}: there is no quantity {quantity!r}; {suggest(quantity, COLUMNS)}, or a metric")
    if kind == "growth":
        quantity, text = (
            _choice(quantity, "quantity", UNITS, place),
            LAWS[_choice(text, "published", list(LAWS), place)],
        )
    elif kind == "range":
        first, dots, last = text.removesuffix("+").partition("..")
        ends = tuple(float(_number(end, place)) for end in (first, last)) if dots else ()
        if not ends or ends[0] > ends[-1]:
            raise BadInput(f'{place}, published: {text!r} is not a range; write "8..30", or "1..200+" for no upper end')
        fields |= {"ends": ends, "open_ended": text.endswith("+")}
    else:
        fields["value"] = _number(text, place)
        if quantity == "solved" and not 0 <= fields["value"] <= 1:
            raise BadInput(f'{place}, published: {text!r} is not a share; write it as "14%" or 0.14')
        if quantity == "solved" and text in ("0", "1"):  # "none" or "all", not "within a half"
            fields["value"] = fields["value"].quantize(Decimal("0.01"))
    where = table.get("where", [])
    published = Published(str(table["name"]).strip(), kind, quantity, text, why=str(table.get("why", "")), **fields)
    return ClaimedValue(published, [str(one) for one in where] if isinstance(where, list) else [str(where)], place)


def _number(text: str, place: str) -> Decimal:
    """With the digits as they were written, since those say how it was rounded."""
    parts = re.fullmatch(rf"\s*({grammar.NUMBER})\s*(%?)\s*", text.casefold())
    if not parts:
        raise BadInput(f'{place}, published: {text!r} is not a number; write 9969, 1.06 or "14%", with no commas')
    return Decimal(parts[1]).scaleb(-2 if parts[2] else 0)
