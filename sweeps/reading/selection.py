"""Which configurations of some folders to show: the versions last run, and those that pass `--where`."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from ...solvers.parameters import Parameter
from ..errors import BadInput, suggest
from ..planning import grammar
from ..planning.plan import Configuration, Requests
from ..planning.seeds import Seeds
from ..store.identity import updated
from ..store.manifest import Manifest

CONDITION = re.compile(
    r"(?:(?P<solver>[^=<>!]+)\.)?(?P<key>[^=<>!.]+)(?P<sign>==?|!=|<=?|>=?)(?P<values>.+)", re.DOTALL
)
ORDERS: dict[str, Callable[..., bool]] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def select(manifests: Sequence[Manifest], where: Sequence[str], all_versions: bool) -> tuple[Requests, list[str]]:
    """The seeds asked of each chosen configuration, and notes on what was left out."""
    known: dict[str, Configuration] = {}
    asked: dict[str, Seeds] = {}
    for manifest in manifests:
        for c, seeds in manifest.requests().items():
            known[c.id] = updated(known.get(c.id), c)
            asked[c.id] = seeds | asked.get(c.id, Seeds())
    requests = {known[config]: seeds for config, seeds in asked.items()}
    notes = []
    if not all_versions:
        sweeps = sorted((entry for manifest in manifests for entry in manifest.sweeps), key=lambda e: e.last_run)
        last = {known[config].solver: known[config].version for entry in sweeps for config in entry.ids}
        for solver, version in dict.fromkeys((c.solver, c.version) for c in requests if c.version != last[c.solver]):
            notes.append(f"Left out version {version} of {solver}, as {last[solver]} ran last; --all shows both.")
        requests = {c: seeds for c, seeds in requests.items() if c.version == last[c.solver]}
    conditions = [where] if isinstance(where, str) else where
    notes += [f"Only configurations with {condition} are shown." for condition in conditions]
    return filtered(requests, conditions, "--where"), notes


def filtered(requests: Requests, conditions: Sequence[str], place: str) -> Requests:
    tests = {condition: _test(condition, list(requests), f"{place} {condition!r}") for condition in conditions}
    for condition, passes in tests.items():
        requests = {c: seeds for c, seeds in requests.items() if passes(c)}
        if not requests:
            hint = "; all conditions must hold, so put alternatives in one, as in n=8,12" if len(tests) > 1 else ""
            raise BadInput(f"{place} {condition!r} leaves no configuration{hint}")
    return requests


def _fields(c: Configuration) -> dict[str, Any]:
    values = {key: _comparable(value) for key, value in c.values.items()}
    return {"config": c.id, "solver": c.solver, "version": c.version, "n": c.n} | values


def _comparable(value: Any) -> Any:
    return grammar.without_noise(value) if isinstance(value, float) else value


def _test(condition: str, configurations: list[Configuration], place: str) -> Callable[[Configuration], bool]:
    """Only whole configurations are filtered: choosing runs by how they ended would bias every statistic."""
    parts = CONDITION.fullmatch(condition.strip())
    if not parts:
        raise BadInput(f"{place}: write KEY=VALUES, or use !=, <, <=, > or >=, as in n=8..20 or 'population>=100'")
    solvers = tuple(dict.fromkeys(c.solver for c in configurations))
    solver = parts["solver"] and grammar.match_name(parts["solver"], solvers)
    if parts["solver"] and not solver:
        raise BadInput(f"{place}: there is no solver {parts['solver']!r} here; {suggest(parts['solver'], solvers)}")
    rows = [_fields(c) for c in configurations if solver in (None, c.solver)]
    keys = dict.fromkeys(key for row in rows for key in row)
    key = grammar.match_name(parts["key"], keys)
    if key is None:
        raise BadInput(f"{place}: there is no key {parts['key'].strip()!r}; {suggest(parts['key'].strip(), keys)}")

    seen = dict.fromkeys(row[key] for row in rows if row.get(key) is not None)
    kind = next((kind for kind in (str, bool, float) if any(isinstance(value, kind) for value in seen)), int)
    choices = tuple(map(str, seen)) if kind is str else ()
    parameter = Parameter(key, kind, None, choices=choices, optional="none" not in choices)
    values, sign = grammar.parse(grammar.Given(parts["values"], place), parameter), parts["sign"]
    if sign in ORDERS and (kind in (str, bool) or len(values) > 1 or values[0] is None):
        raise BadInput(f"{place}: {sign} compares with one number")
    sizes = {row["n"] for row in rows}
    wanted = {n: {_comparable(grammar.resolve(value, n, parameter, place)) for value in values} for n in sizes}

    def passes(c: Configuration) -> bool:
        fields = _fields(c)
        if solver not in (None, c.solver):
            return True
        if key not in fields:
            return sign == "!="
        if sign in ORDERS:  # `none` is no limit, so it is larger than any number
            return ORDERS[sign](float("inf") if fields[key] is None else fields[key], *wanted[c.n])
        is_listed = fields[key] in wanted[c.n]
        return not is_listed if sign == "!=" else is_listed

    return passes
