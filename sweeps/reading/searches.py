"""What a folder's sweeps say of its tunings."""

from collections.abc import Sequence

from ...analysis.data.searches import SearchRecord
from ..planning.seeds import Seeds
from ..store.manifest import Entry, Manifest, asked_by


def searched_seeds(sweeps: Sequence[Entry]) -> dict[str, Seeds]:
    """By configuration, the seeds that a search asked for and no other sweep did."""
    searched = asked_by(entry for entry in sweeps if entry.search)
    others = asked_by(entry for entry in sweeps if not entry.search) if searched else {}
    return {config: seeds - others.get(config, Seeds()) for config, seeds in searched.items()}


def search_records(sweeps: Sequence[Entry]) -> list[SearchRecord]:
    """Of a solver that was tuned more than once on the same instances, only the last search."""
    records = [SearchRecord(**record) for entry in sweeps for record in entry.searches]
    return list({(record.name, *record.default): record for record in records}.values())


def unfinished_searches(manifests: Sequence[Manifest]) -> list[str]:
    if any(manifest.sweeps and manifest.sweeps[-1].search for manifest in manifests):
        return ["A tuning's search is unfinished, and its runs are in no ranking. Repeat the command to resume it."]
    return []
