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

# The first two are quick on most seeds and now and then take very long, which is what misleads a sample.
CONFIGURATIONS = [
    {"name": "annealing", "n": 12, "max_iterations": 1_000_000},
    {"name": "min-conflicts", "n": 20, "max_iterations": 2000},
    {"name": "steady-ga", "n": 8, "max_iterations": 10_000},
    {"name": "random-search", "n": 8, "max_iterations": 10_000},
    {"name": "steepest", "n": 8, "sideways": 100, "max_iterations": 1000},
    {"name": "row-climb", "n": 12, "max_iterations": 1000},
]
SAMPLES, OUR_RUNS, TRUTH = (10, 30, 100, 1000), (100, 1000, 10_000), 60_000
FACTORS = (1, 0.2, 5)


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
    runs = sweeps.run({"solver": [block], "seeds": seeds}, out=out, engine="threads", progress=False)
    needed = "config n status solved iterations evaluations seconds traits max_iterations max_seconds".split()
    return runs[needed]


def main():
    rows = []
    with tempfile.TemporaryDirectory() as out:
        for block in CONFIGURATIONS:
            truth = run_truth(block, TRUTH, out)
            cases = [(1, ours, size, 10, 20) for ours in OUR_RUNS for size in SAMPLES]
            cases += [(factor, OUR_RUNS[-1], 100, 2, 10) for factor in FACTORS[1:]]
            for factor, ours, size, ours_blocks, sources in cases:
                shares = differing(truth, ours, size, factor, ours_blocks, sources)
                rows.append({"factor": factor, "solver": block["name"], "ours": ours, "sample": size} | shares)
    table = pd.DataFrame(rows).set_index(["factor", "solver", "ours", "sample"])
    print((100 * table).round(1).to_string())
    print((100 * table.groupby("factor").agg(["mean", "max"]).T).round(1).to_string())


if __name__ == "__main__":
    main()
