"""A 64-bit hash of each run's results, without its times or where it ran. It must never change: digests rest on it."""

import hashlib

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from . import schema
from .column_names import COUNTERS
from .rows import are_counts

Hashes = NDArray[np.uint64]


def run_hashes(runs: pa.Table) -> Hashes:
    hashes = np.zeros(len(runs), np.uint64)
    if not len(runs):
        return hashes
    for name in ("config", "status"):
        codes, texts = schema.coded(runs, name)
        hashes = _mix(hashes ^ _of_texts(texts)[codes])
    for name in ("seed", *COUNTERS):
        hashes = _mix(hashes ^ runs[name].to_numpy().view(np.uint64))
    hashes = _mix(hashes ^ _cost_bits(runs["best_cost"].to_numpy()))

    solution = runs["solution"].combine_chunks()
    offsets = solution.offsets.to_numpy()
    positions = np.arange(offsets[0], offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    values = solution.values.to_numpy()[offsets[0] : offsets[-1]]
    cells = positions << 16 | values
    if values.max(initial=0) > 0xFFFF:  # the high bits of such a value would hide those of its position
        cells = (values >> 16).astype(np.int64) << 48 | positions << 16 | values & 0xFFFF
    hashes = _mix(hashes ^ _sums(_mix(cells.view(np.uint64)), offsets - offsets[0]))

    metrics = runs["metrics"].combine_chunks()
    keys = metrics.keys.dictionary_encode()
    pairs = _of_texts(keys.dictionary.to_pylist())[keys.indices.to_numpy()] ^ metrics.items.to_numpy().view(np.uint64)
    return _mix(hashes ^ _sums(_mix(pairs), metrics.offsets.to_numpy()))


def _cost_bits(costs: NDArray[np.float64]) -> Hashes:
    """A count is hashed as an integer, and no cost as -1, as format 1 stored them. Any other is hashed as a float."""
    whole = are_counts(costs)
    bits = np.where(whole, np.where(whole, costs, 0).astype(np.int64), costs.view(np.int64))
    bits[np.isnan(costs)] = -1
    return bits.view(np.uint64)


def _of_texts(texts: list[str]) -> Hashes:
    return np.array([int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) for text in texts], np.uint64)


def _sums(values: Hashes, offsets: NDArray[np.int32]) -> Hashes:
    """The sum of the values between each offset and the next."""
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(values)])[offsets])


def _mix(x: Hashes) -> Hashes:
    """SplitMix64's output function."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return x ^ (x >> np.uint64(31))
