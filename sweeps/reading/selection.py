"""Which configurations of some folders to show: the versions last run, and those that pass `--where`."""

from collections.abc import Sequence

from ..errors import BadInput
from ..planning.plan import Configuration, Requests
from ..store.identity import updated
from ..store.manifest import Manifest, asked_by
from .conditions import Condition, Where, failing, read_conditions


def select(
    manifests: Sequence[Manifest], where: Where, all_versions: bool, searches: bool = False
) -> tuple[Requests, list[str]]:
    """The seeds asked of each chosen configuration, and notes on what was left out.

    Those that only a tuning's search asked for are included if `searches`.
    """
    known: dict[str, Configuration] = {}
    for manifest in manifests:
        for c in manifest.configurations.values():
            known[c.id] = updated(known.get(c.id), c)
    asked = asked_by(entry for manifest in manifests for entry in manifest.sweeps if searches or not entry.search)
    requests = {known[config]: seeds for config, seeds in asked.items()}
    notes = []
    if not all_versions:
        sweeps = sorted((entry for manifest in manifests for entry in manifest.sweeps), key=lambda e: e.last_run)
        as_run = [known[config] for entry in sweeps for config in entry.ids]
        last = {(kind, name): version for c in as_run for kind, name, version in _versions(c)}
        earlier = dict.fromkeys(each for c in requests for each in _versions(c) if each[2] != last[each[:2]])
        for kind, name, version in earlier:
            notes.append(f"Left out version {version} of {name}, as {last[kind, name]} ran last; --all shows both.")
        requests = {c: seeds for c, seeds in requests.items() if earlier.keys().isdisjoint(_versions(c))}
    conditions = read_conditions(where, "--where")
    notes += [f"Only configurations with {condition.text} are shown." for condition in conditions]
    return _meeting(conditions, requests, "--where"), notes


def _versions(c: Configuration) -> list[tuple[str, str, str]]:
    return [("solver", c.solver, c.version), ("problem", c.problem, c.problem_version)]


def filtered(requests: Requests, where: Where, place: str) -> Requests:
    return _meeting(read_conditions(where, place), requests, place)


def _meeting(conditions: Sequence[Condition], requests: Requests, place: str) -> Requests:
    left_out = {each.text: failing(each, list(requests), f"{place} {each.text!r}") for each in conditions}
    for text, configurations in left_out.items():
        requests = {c: seeds for c, seeds in requests.items() if c not in configurations}
        if not requests:
            hint = "; all conditions must hold, so put alternatives in one, as in n=8,12" if len(left_out) > 1 else ""
            raise BadInput(f"{place} {text!r} leaves no configuration{hint}")
    return requests
