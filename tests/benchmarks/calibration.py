"""How often the statistics are right, on the real solvers. It prints the table in docs/statistics.md.

The truth is a large sweep, which is kept in results/calibration, so a second call only counts.
"""

import sys
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np

from queensweep import analysis, solvers, sweeps
from queensweep.analysis.data.totals import Totals
from queensweep.analysis.statistics.compare import ratios
from queensweep.analysis.statistics.estimates import ALPHA

sys.path.insert(0, str(Path(__file__).parents[1] / "analysis"))
import sampling
from sampling import Sampled

SIZES, SEEDS, UNITS = (8, 12, 16, 20), (30, 100, 500), ("evaluations", "seconds")
BUDGETS = {"default budget": (), "1M evaluations": (("max_evaluations", 10**6),)}
BLOCKS, SWEEPS = 400, 50
POOL_SECONDS, POOL_SEEDS = 3, (400, 200_000)
"""A configuration's large sweep takes about this long, within these least and most seeds."""
COST_INSTANCES = (("tsp", 50), ("colouring", 100), ("trap", 40), ("four-peaks", 60), ("queens", 100))
COST_COLUMNS = ("problem", "problem_version", "problem_params", "best_cost")
GRIDS = {
    "steady-ga": (("population", "25, 100"), ("mutation_rate", "0.4, 0.8")),
    "annealing": (("cooling", "0.99, 0.999"), ("neighbourhood", "move,swap")),
}


@cache
def pool(solver, n, values=()):
    folder = Path("results/calibration", f"{solver} {n} {' '.join(f'{key}={value}' for key, value in values)}".strip())
    sweep = {"solver": {"name": solver, **dict(values)}, "n": n}
    pilot = sweeps.run(sweep, seeds=POOL_SEEDS[0] // 4, out=folder, progress=False)
    if pilot["solved"].any():
        pace = pilot["cpu_seconds"].sum() / (POOL_SEEDS[0] // 4)
        sweeps.run(sweep, seeds=int(np.clip(POOL_SECONDS / pace, *POOL_SEEDS)), out=folder, progress=False)
    return sweeps.load(folder)[[*sampling.KEPT, "seed"]]


class Table:
    """For each measure, the rate in each case."""

    def __init__(self):
        self.rates = {}

    def add(self, measure, case, rate):
        if not np.isnan(rate):
            self.rates.setdefault(measure, {})[case] = rate

    def print(self):
        print("| measure | cases | mean | worst | the worst case |\n|---|--:|--:|--:|---|")
        for measure, rates in self.rates.items():
            worst = (max if "wrong" in measure or "false" in measure else min)(rates, key=rates.get)
            print(f"| {measure} | {len(rates):,} | {np.mean([*rates.values()]):.1%} | {rates[worst]:.1%} | {worst} |")

    def print_shortfalls(self):
        for measure, rates in self.rates.items():
            for case, rate in rates.items():
                if (
                    rate > 0.05
                    if "wrong" in measure or "false" in measure
                    else rate < (0.9 if "tell" in measure else 0.93)
                ):
                    print(f"short: {measure}: {case}: {rate:.1%}")


def fixed_seeds(table):
    for n, (budget, values), seeds in product(SIZES, BUDGETS.items(), SEEDS):
        pools = {
            solver: runs for solver in solvers.NAMES if (runs := pool(solver, n, values))["status"].eq("solved").any()
        }
        studies = {solver: analysis.Study(sampling.blocks(runs, seeds, BLOCKS)) for solver, runs in pools.items()}
        for unit in UNITS:
            sampled = {solver: Sampled(pools[solver], studies[solver], unit) for solver in pools}
            where = f"n = {n}, {budget}, {seeds} seeds"
            for solver, one in sampled.items():
                table.add(f"ERT in {unit} is covered", f"{solver}, {where}", sampling.ert_coverage(one))
            for (first, one), (second, other) in combinations(sampled.items(), 2):
                case = f"{first} and {second}, {where}"
                covered, wrong, _ = sampling.pair_rates(one, other)
                table.add(f"a ratio in {unit} is covered", case, covered)
                table.add(f"the wrong winner in {unit}", case, wrong)
                quick, slow = sorted((one, other), key=lambda each: np.nan_to_num(each.median, nan=np.inf))
                if seeds == 30 and slow.median >= 3 * quick.median:
                    table.add(
                        f"30 seeds tell a threefold gap in median {unit}",
                        case,
                        sampling.told_apart_rate(quick, slow),
                    )


def default_seeds(table):
    """Each pair is a sweep of its own. Only pairs within a factor of four are tried, as the others are easy."""
    rng = np.random.default_rng(0)
    for n in (*SIZES, 32):
        studies = {solver: analysis.Study(pool(solver, n)) for solver in solvers.NAMES}
        for pair in combinations(studies, 2):
            truths = [[studies[solver].samples(unit).totals.ert[0] for solver in pair] for unit in UNITS]
            gaps = [abs(np.log(first / second)) if max(first, second) < np.inf else np.inf for first, second in truths]
            if min(gaps) > np.log(4):
                continue
            sweeps_made = [
                sampling.with_default_seeds([studies[solver] for solver in pair], rng) for _ in range(SWEEPS)
            ]
            for place, unit in enumerate(UNITS):
                first, second = (Totals.stack([made[side][place] for made in sweeps_made]) for side in (0, 1))
                ratio, p_value = ratios(first, second, 1)
                right = (ratio.value > 1) == (truths[place][0] > truths[place][1])
                case = f"{pair[0]} and {pair[1]}, n = {n}, a factor of {np.exp(gaps[place]):.2f}"
                table.add(f"default seeds name the wrong winner in {unit}", case, np.mean((p_value < ALPHA) & ~right))
                if gaps[place] >= np.log(1.5):
                    table.add(f"default seeds tell a gap of half in {unit}", case, np.mean((p_value < ALPHA) & right))


def leaders(table):
    for solver, n in product(solvers.NAMES, SIZES[:2]):
        sampled = Sampled.of(pool(solver, n), 100, 50 * 100, "evaluations")
        table.add(
            "the leader of 50 equal rivals is covered", f"{solver}, n = {n}", sampling.leader_coverage(sampled, 50)
        )


def effects(table):
    for (solver, grid), n, (budget, values), seeds in product(GRIDS.items(), (8, 12, 20), BUDGETS.items(), SEEDS):
        by_value, by_parameter = sampling.effect_coverage(pool(solver, n, grid + values), seeds, BLOCKS)
        case = f"{solver}, n = {n}, {budget}, {seeds} seeds"
        table.add("a parameter value's ERT is covered", case, by_value)
        table.add("a parameter's effect is covered", case, by_parameter)


def growth(table):
    for solver, sizes, seeds in product(solvers.NAMES, ("8..20:4", "8..64:x2"), (30, 100)):
        covered, false_law = sampling.growth_rates(pool(solver, sizes, (("max_evaluations", 10**5),)), seeds, 200)
        table.add("the exponent of growth is covered", f"{solver}, n = {sizes}, {seeds} seeds", covered)
        table.add("a false law of growth", f"{solver}, n = {sizes}, {seeds} seeds", false_law)


def best_costs(table):
    """The mean best cost at a budget that solves little, or with no target."""
    for (problem, n), solver, seeds in product(COST_INSTANCES, ("annealing", "one-plus-one", "ga"), SEEDS):
        sweep = {"solver": solver, "problem": problem, "n": n, "max_evaluations": 2000}
        runs = sweeps.run(sweep, seeds=50_000, out="results/calibration/costs", progress=False)
        summary = analysis.summarize(sampling.blocks(runs, seeds, BLOCKS, [*sampling.KEPT, *COST_COLUMNS]))
        covered = sampling.covers(summary["mean_cost_low"], summary["mean_cost_high"], runs["best_cost"].mean())
        table.add("a mean best cost is covered", f"{solver} on {problem}, {seeds} seeds", covered.mean())


def overlapping(table):
    """The pairs whose medians are hardest to tell apart, beside the most that a test of medians could do on them."""
    for n, rival, seeds in ((12, "random-search", 20_000), (20, "ga", 8000)):
        folder = f"results/calibration/overlapping {n}"
        pools = [
            sweeps.run(solver=name, n=n, seeds=seeds, out=folder, progress=False) for name in ("generational-ga", rival)
        ]
        for count in (30, 60, 100, 200):
            pair = [Sampled.of(runs, count, BLOCKS, "evaluations") for runs in pools]
            table.add(f"{count} seeds tell generational-ga from {rival}", f"n = {n}", sampling.told_apart_rate(*pair))
        table.add(
            f"30 seeds could at best tell its median from {rival}'s", f"n = {n}", sampling.greatest_power(*pools, 30)
        )


if __name__ == "__main__":
    measures = fixed_seeds, default_seeds, leaders, effects, growth, best_costs, overlapping
    parts = {part.__name__: part for part in measures}
    found = Table()
    for name in sys.argv[1:] or parts:
        parts[name](found)
    found.print()
    found.print_shortfalls()
