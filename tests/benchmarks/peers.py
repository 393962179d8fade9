"""Against DEAP, ioh, mlrose-ky and Ray Tune, which the `bench` extra installs.

python tests/benchmarks/peers.py [deap|ioh|mlrose|mlrose-problems|tune ...]
"""

import itertools
import math
import random
import time
from functools import partial

import numpy as np
from measuring import ONE_CLIMB, command, heading, main, python, row, scratch
from own_solvers import plain_cost

from queensweep import solvers, sweeps
from queensweep.sweeps.running.engines.host import head_environment

SECONDS = 3
RATE_COLUMNS = "their evaluations/s", "ours", "ratio"
TUNE = """
import sys, time, ray
from ray import tune
ray.init(address="local", num_cpus=2, include_dashboard=False, log_to_driver=False, _temp_dir=sys.argv[1])
def fit(trials):
    started = time.perf_counter()
    settings = tune.TuneConfig(num_samples=trials, reuse_actors=True)
    results = tune.Tuner(lambda _: {"cost": 0}, tune_config=settings, run_config=tune.RunConfig(verbose=0)).fit()
    assert len(results) == trials and not results.errors
    return trials / (time.perf_counter() - started)
fit(4)
print(fit(500))
"""


def ours(solver, n, seeds):
    with scratch() as out:
        return sweeps.run({"solver": solver, "n": n, "seeds": seeds}, out=out, workers=1, progress=False)


def repeated(function):
    """Results of as many calls as fit the time, and that processor time."""
    started, results = time.thread_time(), []
    while (elapsed := time.thread_time() - started) < SECONDS:
        results.append(function())
    return results, elapsed


def steady_ga_in_deap(n):
    """One run of `steady-ga` at its defaults; returns its iterations."""
    from deap import creator, tools

    def costed(genes):
        member = creator.Member(genes)
        member.fitness.values = (plain_cost(member),)
        return member

    def child(head, tail, cut):
        kept = set(head[:cut])
        genes = head[:cut] + [gene for gene in tail if gene not in kept]
        if random.random() < 0.8:
            a, b = random.randrange(n), random.randrange(n)
            genes[a], genes[b] = genes[b], genes[a]
        return costed(genes)

    members = tools.selBest([costed(random.sample(range(n), n)) for _ in range(100)], 100)
    for iteration in itertools.count():
        if members[0].fitness.values[0] == 0 or iteration == 10_000:
            return iteration
        first, second = tools.selBest(random.sample(members, 5), 2)
        cut = random.randrange(1, n)
        members = tools.selBest([*members[:-2], child(first, second, cut), child(second, first, cut)], 100)


def deap():
    from deap import base, creator

    creator.create("Cost", base.Fitness, weights=(-1.0,))
    creator.create("Member", list, fitness=creator.Cost)
    heading("steady-ga against DEAP, one core", "n", "DEAP, runs/s", "its mean iterations", "ours", "mean", "ratio")
    random.seed(0)
    for n, seeds in ((8, 200_000), (32, 2000)):
        iterations, elapsed = repeated(lambda n=n: steady_ga_in_deap(n))
        runs = ours("steady-ga", n, seeds)
        theirs, rate = len(iterations) / elapsed, 1 / runs["cpu_seconds"].mean()
        means = f"{np.mean(iterations):,.0f}", f"{runs['iterations'].mean():,.0f}"
        row(n, f"{theirs:,.1f}", means[0], f"{rate:,.0f}", means[1], f"{rate / theirs:,.0f}")


def mlrose():
    import mlrose_ky

    def climb(n):
        problem = mlrose_ky.DiscreteOpt(n, mlrose_ky.Queens(), maximize=False, max_val=n)
        mlrose_ky.hill_climb(problem)
        return problem.fitness_evaluations

    heading("steepest against mlrose-ky, one core", "n", "mlrose-ky, evaluations/s", "ours", "ratio")
    for n, seeds in ((8, 500_000), (20, 100_000)):
        evaluations, elapsed = repeated(lambda n=n: climb(n))
        runs = ours({"name": "steepest", "max_restarts": 0}, n, seeds)
        theirs, rate = sum(evaluations) / elapsed, runs["evaluations"].sum() / runs["cpu_seconds"].sum()
        row(n, f"{theirs:,.0f}", f"{rate:,.0f}", f"{rate / theirs:,.0f}")


def our_rate(solver, problem, n, seeds, evaluations):
    """Evaluations per second of processor time."""
    sweep = {"solver": solver, "problem": problem, "n": n, "seeds": seeds, "max_evaluations": evaluations}
    with scratch() as out:
        runs = sweeps.run(sweep, out=out, workers=1, progress=False)
    return runs["evaluations"].sum() / runs["cpu_seconds"].sum()


def their_rate(function):
    """The same for a function that makes one run, and returns its evaluations."""
    evaluations, elapsed = repeated(function)
    return sum(evaluations) / elapsed


def ioh_loop():
    import ioh

    iterations = 2000

    def one_plus_one(problem, n):
        """The same algorithm, and like ours it draws the gaps between mutations."""
        bits, rate = [random.getrandbits(1) for _ in range(n)], -math.log1p(-1 / n)
        value, position = problem(bits), int(random.expovariate(rate))
        for _ in range(iterations):
            child = bits.copy()
            while position < n:
                child[position] ^= 1
                position += 1 + int(random.expovariate(rate))
            position -= n
            if (found := problem(child)) >= value:
                bits, value = child, found
        problem.reset()
        return iterations + 1

    def calls_alone(problem, n):
        bits = [random.getrandbits(1) for _ in range(n)]
        for _ in range(iterations):
            problem(bits)
        problem.reset()
        return iterations

    n = 100
    heading(f"one-plus-one against Python loops over ioh at n = {n}, one core", "problem", "loop", *RATE_COLUMNS)
    for name, theirs in (("onemax", "OneMax"), ("leading-ones", "LeadingOnes")):
        problem = ioh.get_problem(theirs, instance=1, dimension=n, problem_class=ioh.ProblemClass.PBO)
        rate = our_rate("one-plus-one", name, n, 5000, 10**6)
        for label, loop in (("a (1+1) EA", one_plus_one), ("the calls alone", calls_alone)):
            row(f"`{name}`", label, *rate_cells(their_rate(partial(loop, problem, n)), rate))


def mlrose_problems():
    import mlrose_ky

    n, evaluations = 50, 10_000
    cities = solvers.Instance(solvers.get_problem("tsp"), n, {"file": None, "instance": 0, "target": None})
    problems = {
        "four-peaks": mlrose_ky.DiscreteOpt(n, mlrose_ky.FourPeaks(t_pct=0.1)),
        "tsp": mlrose_ky.TSPOpt(n, coords=list(map(tuple, cities.geometry.coordinates))),
    }
    searches = {
        "annealing": partial(mlrose_ky.simulated_annealing, max_attempts=evaluations, max_iters=evaluations),
        "ga": partial(mlrose_ky.genetic_alg, pop_size=100, max_attempts=evaluations, max_iters=evaluations // 100),
    }

    def one_run(search, problem):
        search(problem)
        return problem.fitness_evaluations

    heading(f"Annealing and a GA against mlrose-ky at n = {n}, one core", "solver", "problem", *RATE_COLUMNS)
    for (solver, search), (name, problem) in itertools.product(searches.items(), problems.items()):
        rates = their_rate(partial(one_run, search, problem)), our_rate(solver, name, n, 1000, evaluations)
        row(f"`{solver}`", f"`{name}`", *rate_cells(*rates))


def rate_cells(theirs, ours):
    return f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:,.0f}"


def tune():
    def theirs():
        with scratch() as home:
            return float(python(TUNE, home, env=head_environment(home)).output.split()[-1])

    def whole_command(runs, flags):
        with scratch() as out:
            return command("run", *ONE_CLIMB, "--seeds", runs, *flags.split(), "--workers", 2, "--out", out).seconds

    cases = [(10**6, ""), (10**7, ""), (3 * 10**7, ""), (10**8, ""), (10**7, "--no-report"), (10**7, "--engine ray")]
    turns = np.array([[theirs(), *(whole_command(*case) for case in cases)] for _ in range(3)])
    rates = turns[:, 0]
    title = f"Stored runs against Ray Tune, at the best of {', '.join(f'{rate:.1f}' for rate in rates)} trials/s"
    heading(title, "runs", "flags", "seconds", "runs/s", "ratio")
    for (runs, flags), seconds in zip(cases, turns[:, 1:].min(axis=0), strict=True):
        row(f"{runs:,}", flags, f"{seconds:.1f}", f"{runs / seconds:,.0f}", f"{runs / seconds / rates.max():,.0f}")


if __name__ == "__main__":
    main({"deap": deap, "ioh": ioh_loop, "mlrose": mlrose, "mlrose-problems": mlrose_problems, "tune": tune})
