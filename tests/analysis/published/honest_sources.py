"""How often honest and wrong published values differ, on real runs. Run it for the table in docs/published-figures.md.

A large sweep is the truth. Blocks of its runs stand for sources' samples, and other blocks for our own runs.
"""

import tempfile
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd

from queensweep import sweeps
from queensweep.analysis.published.rules import judge
from queensweep.analysis.published.values import PublishedValue
from queensweep.analysis.statistics.growth import EXPONENTIAL, POWER

# The first two are quick on most seeds and now and then take very long, which is what misleads a sample.
CONFIGURATIONS = [
    {"name": "annealing", "n": 12, "max_iterations": 1_000_000},
    {"name": "min-conflicts", "n": 20, "max_iterations": 2000},
    {"name": "steady-ga", "n": 8, "max_iterations": 10_000},
    {"name": "random-search", "n": 8, "max_iterations": 10_000},
]
SAMPLES, OUR_RUNS, TRUTH = (10, 100, 1000), (100, 1000, 10_000), 60_000
FACTORS = (1, 0.2, 5)
SIZES = {"name": "random-search", "n": "6..18:2", "max_iterations": 1000}
# The first two grow no faster than a power of n, and the last at least exponentially.
GROWING = [
    {"name": "row-climb", "n": "16..128:x2", "max_iterations": 1000},
    {"name": "min-conflicts", "n": "8..64:x2", "max_evaluations": 100_000},
    {"name": "random-search", "n": "6..10", "max_iterations": 100_000},
]


def printed(*numbers):
    return tuple(Decimal(f"{number:.4g}" if number % 1 else f"{number:.0f}") for number in numbers)


def claims_from(sample, factor=1):
    """What a source could publish of its sample, by a name for each way; `factor` makes it wrong."""
    values, size = factor * sample["iterations"].to_numpy(float), len(sample)
    mean = PublishedValue("mean", "estimate", "iterations", "", printed(values.mean()))
    median = replace(mean, statistic="median", numbers=printed(np.median(values)))
    span = replace(mean, kind="range", numbers=printed(values.min(), values.max()))
    claims = {
        "mean": mean,
        "mean, sample": replace(mean, sample=size),
        "mean, standard_error": replace(mean, standard_error=values.std(ddof=1) / size**0.5),
        "median": median,
        "median, sample": replace(median, sample=size),
        "range": span,
        "range, sample": replace(span, sample=size),
        "single run": replace(mean, kind="single-run", numbers=printed(values[0])),
    }
    if factor == 1:
        share = replace(mean, quantity="solved", numbers=(Decimal(f"{sample['solved'].mean():.3f}"),))
        claims |= {"share solved": share, "share solved, sample": replace(share, sample=size)}
    return claims


def differing(truth, our_runs, size, factor=1, ours_blocks=5, sources=20):
    """For each way of publishing, the share of (our block, source's block) pairs that differ. No run is in both."""
    rng, differs = np.random.default_rng(size), defaultdict(list)
    for _ in range(ours_blocks):
        order = rng.permutation(len(truth))
        ours, rest = truth.iloc[order[:our_runs]], order[our_runs:]
        for block in rest[: sources * size].reshape(sources, size):
            for way, published in claims_from(truth.iloc[block], factor).items():
                differs[way].append(judge(ours, published).verdict == "differs")
    return {way: np.mean(verdicts) for way, verdicts in differs.items()}


def run_truth(block, seeds, out):
    return sweeps.run({"solver": [block], "seeds": seeds}, out=out, engine="local", progress=False)


def seed_blocks(truth, size):
    return [block for _, block in truth.groupby(truth["seed"] // size)]


def differing_sizes(truth, size):
    """A source names the sizes that it solved: once if it gives its sample, or else mostly. We skip its first size."""
    ours, differs = truth.loc[(truth["seed"] < 1000) & (truth["n"] != truth["n"].min())], defaultdict(list)
    for block in seed_blocks(truth.loc[truth["seed"] >= 1000], size)[:50]:
        shares = block.groupby("n")["solved"].mean()
        for way, solved, sample in (("sizes", shares >= 0.5, None), ("sizes, sample", shares > 0, size)):
            sizes = shares.index[solved.cummin()]
            published = PublishedValue("", "range", "n", "", printed(sizes[0], sizes[-1]), sample=sample)
            differs[way].append(judge(ours, published).verdict == "differs")
        too_large = replace(published, numbers=printed(sizes[0], shares.index[-1]), sample=None)
        differs["wrong sizes"].append(judge(ours, too_large).verdict == "differs")
    return {way: np.mean(verdicts) for way, verdicts in differs.items()}


def differing_laws(truth, our_runs):
    """For each law, the share of blocks of our runs by which it differs."""
    blocks, shares = seed_blocks(truth, our_runs)[:30], {}
    for law in (POWER, EXPONENTIAL):
        published = PublishedValue("", "growth", "evaluations", law)
        shares[law] = np.mean([judge(block, published).verdict == "differs" for block in blocks])
    return shares


def print_percentages(table):
    print((100 * table).round(1).to_string(), end="\n\n")


def measure_one_configuration(out):
    rows = []
    for block in CONFIGURATIONS:
        truth = run_truth(block, TRUTH, out)
        cases = [(1, ours, size, 5, 20) for ours in OUR_RUNS for size in SAMPLES]
        cases += [(factor, OUR_RUNS[-1], 100, 2, 10) for factor in FACTORS[1:]]
        for factor, ours, size, ours_blocks, sources in cases:
            shares = differing(truth, ours, size, factor, ours_blocks, sources)
            rows.append({"factor": factor, "solver": block["name"], "ours": ours, "sample": size} | shares)
    table = pd.DataFrame(rows).set_index(["factor", "solver", "ours", "sample"])
    print_percentages(table)
    print_percentages(table.groupby("factor").agg(["mean", "max"]).T)


def measure_across_sizes(out):
    truth = run_truth(SIZES, 11_000, out)
    print_percentages(pd.DataFrame({size: differing_sizes(truth, size) for size in SAMPLES}))
    for block in GROWING:
        truth = run_truth(block, 3000, out)
        print(block["name"])
        print_percentages(pd.DataFrame({ours: differing_laws(truth, ours) for ours in (30, 100)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure_one_configuration(folder)
        measure_across_sizes(folder)
