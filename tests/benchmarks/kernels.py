"""Times the kernels against plain C and against their plain twins, and shows how they scale. Prints Markdown.

    python tests/benchmarks/kernels.py [PART ...] [--solver NAME] [--n N]

The two sides of a row take turns, and each keeps its fastest turn, in processor time.
Their random streams differ, so they are compared per unit of work, never per run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from measuring import heading, row

sys.path.insert(0, str(Path(__file__).parents[1] / "solvers"))
from solver_tools import GAS, batch_for, instance_of

from queensweep import solvers
from queensweep.solvers.operators.crossover import CROSSOVERS
from queensweep.solvers.operators.mutation import MUTATIONS

SIZES = (8, 20, 50, 200)
C_SIZES = dict.fromkeys(GAS, SIZES) | dict.fromkeys(("row-climb", "steepest", "min-conflicts"), (*SIZES, 1000))
OTHERS = ("swap-search", "first-choice", "annealing", "random-search")
# Where a run under the default budget would outlast a turn, both sides stop here.
MAX_ITERATIONS = {"generational-ga": 1000, "steepest": 1000, "random-search": 10_000}

# What problems.c runs: a small and a large n of each problem, and each solver with the budget that both sides get.
PROBLEM_SIZES = {"costas": (10, 40), "all-interval": (12, 100), "tsp": (50, 1000), "colouring": (50, 1000)}
PROBLEM_SIZES |= dict.fromkeys(("onemax", "leading-ones", "royal-road", "trap", "four-peaks"), (40, 1000))
GENERAL = {"first-choice": 20_000, "annealing": 20_000, "steepest": 10, "one-plus-one": 20_000, "ga": 100}
C_SETTINGS = ("temperature", "cooling", "min_temperature")


def batch_of(name, n, settings, seeds):
    budget = {"max_iterations": MAX_ITERATIONS[name]} if name in MAX_ITERATIONS else {}
    settings = budget | settings
    instance = instance_of(settings.pop("problem"), n) if "problem" in settings else None
    return batch_for(solvers.get(name), n, seeds, instance=instance, **settings)


# A side takes a solver's name and a batch, and returns its seconds and its work: iterations and starts.


def kernel_side(name, batch):
    result = solvers.get(name).run(batch)
    restarts = 0 if batch.instance else result.restarts  # problems.c does not report them
    return result.cpu_seconds.sum(), (result.iterations + restarts + 1).sum()


def twin_side(name, batch):
    from twin_solvers import run_twin

    started = time.thread_time()
    outcomes = run_twin(name, batch)
    return time.thread_time() - started, (outcomes[:, 1] + outcomes[:, 3] + 1).sum()


def c_side(program, name, batch):
    arguments = name, batch.n, len(batch.seeds), batch.budget.max_iterations
    arguments += tuple(f"{key}={value}" for key, value in batch.params.items() if key == "population")
    seconds, counts = run_program(program, arguments)
    return seconds, (counts[:, 1] + counts[:, 2] + 1).sum()


def problems_c_side(program, name, batch):
    instance = batch.instance
    arguments = [instance.problem.name, name, batch.n, len(batch.seeds), batch.budget.max_iterations]
    arguments += [f"{key}={value}" for key, value in batch.params.items() if key in C_SETTINGS]
    if "file" in instance.params:
        path = program.with_name("instance")
        path.write_text(as_file(instance))
        arguments.append(f"file={path}")
    seconds, counts = run_program(program, arguments)
    return seconds, (counts[:, 1] + 1).sum()


def as_file(instance):
    coordinates, edges = instance.geometry
    if edges is None:
        cities = [f"{city} {x} {y}" for city, (x, y) in enumerate(coordinates, start=1)]
        return "\n".join([f"DIMENSION: {instance.n}", "NODE_COORD_SECTION", *cities, ""])
    return "\n".join([f"p edge {instance.n} {len(edges)}", *(f"e {a} {b}" for a, b in edges + 1), ""])


def run_program(program, arguments):
    """Its processor seconds, and a row of numbers for each run."""
    *runs, total = subprocess.check_output([program, *map(str, arguments)], text=True).splitlines()
    return float(total.split()[1]), np.loadtxt(runs, np.int64, ndmin=2)


@contextmanager
def compiled(name):
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, name), Path(__file__).with_name(f"{name}.c")
        subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", program, "-lm"], check=True)
        yield program


def nanoseconds_per_unit(sides, name, n, settings, options):
    batches = []
    for side in sides:
        runs = 1
        side(name, batch_of(name, n, settings, runs))  # compiles
        while (seconds := side(name, batch_of(name, n, settings, runs))[0]) < options.seconds / 2:
            runs = int(runs * min(20, options.seconds / max(seconds, 1e-6)))
        batches.append(batch_of(name, n, settings, runs))
    turns = [[side(name, batch) for side, batch in zip(sides, batches, strict=True)] for _ in range(options.repeats)]
    return np.min([[1e9 * seconds / work for seconds, work in turn] for turn in turns], axis=0)


def chosen(cases, options):
    """The cases of the solvers asked for, at the sizes asked for if there are any."""
    cases = [case for case in cases if not options.solver or case[0] in options.solver]
    resized = [(name, n, json.dumps(settings)) for name, own, settings in cases for n in options.n or [own]]
    return [(name, n, json.loads(settings)) for name, n, settings in dict.fromkeys(resized)]


def label(name, settings):
    return " ".join([f"`{name}`", *(f"{key}={value}" for key, value in settings.items())])


def by_solver(name, n, settings):
    return (label(name, settings),), f"n = {n:,}"


def by_problem(name, n, settings):
    return (f"`{settings['problem']}`", f"{n:,}"), f"`{name}`"


def print_table(title, headings, cells):
    """`cells` is keyed by a row's first cells, which `headings` name, and a column's heading."""
    rows, columns = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    heading(title, *headings, *columns)
    for first in rows:
        row(*first, *(cells.get((first, column), "") for column in columns))


def nanoseconds(value):
    return f"{value:,.1f}" if value < 100 else f"{value:,.0f}"


def compare(title, rival, cases, options, place=by_solver, headings=("solver",)):
    cells, ratios = {}, []
    for case in chosen(cases, options):
        ours, theirs = nanoseconds_per_unit((kernel_side, rival), *case, options)
        ratios.append(theirs / ours)
        cells[place(*case)] = f"**{ratios[-1]:.1f}** ({nanoseconds(ours)})"
    if ratios:
        print_table(f"{title}: times as fast (our nanoseconds per iteration or start)", headings, cells)
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}; least {min(ratios):.2f}.")


def against_c(options, cases=None, title="Against plain C"):
    with compiled("plain") as program:
        cases = cases or [(name, n, {}) for name, sizes in C_SIZES.items() for n in sizes]
        compare(title, partial(c_side, program), cases, options)


def on_problems(options):
    cases = [
        (name, n, {"problem": problem, "max_iterations": budget})
        for problem, sizes in PROBLEM_SIZES.items()
        for name, budget in GENERAL.items()
        for n in sizes
    ]
    with compiled("problems") as program:
        rival = partial(problems_c_side, program)
        compare("The other problems against plain C", rival, cases, options, by_problem, ("problem", "n"))


def awkward(options):
    cases = [(name, n, {"population": size}) for name in GAS for size in (10, 5000) for n in (8, 33)]
    cases += [(name, n, {}) for name in C_SIZES for n in (33, 65, 257)]
    against_c(options, cases, "Against plain C at awkward sizes")


def variants():
    return [(name, {}) for name in OTHERS] + [(name, {"neighbourhood": "swap"}) for name in OTHERS[1:3]]


def against_twins(options):
    cases = [(name, n, settings) for name, settings in variants() for n in (*SIZES, 1000)]
    compare("Against the twins", twin_side, cases, options)


def operators(options):
    choices = [{"crossover": kind} for kind in CROSSOVERS] + [{"mutation": kind} for kind in MUTATIONS]
    cases = [(name, n, settings) for name in GAS for settings in choices for n in SIZES]
    compare("Each operator against the twins", twin_side, cases, options)


def proposals(options):
    """Ten for each queen, since early ones are accepted more often, and so cost more."""
    cells = {}
    cases = [(name, 10**k, settings) for name, settings in variants() if name in OTHERS[1:3] for k in range(1, 7)]
    for name, n, settings in chosen(cases, options):
        (cost,) = nanoseconds_per_unit((kernel_side,), name, n, settings | {"max_iterations": 10 * n}, options)
        cells[by_solver(name, n, settings)] = nanoseconds(cost)
    if cells:
        print_table("Nanoseconds per proposal", ("solver",), cells)


def scaling(options):
    import tracemalloc

    heading("Large boards", "solver", "n", "solved", "seconds", "nanoseconds per queen", "peak bytes per queen")
    cases = [(name, 10**k, {}) for name in ("min-conflicts", "swap-search") for k in (4, 5, 6)]
    for name, n, _ in chosen(cases, options):
        solver = solvers.get(name)
        result = solver.run(batch_of(name, n, {}, options.repeats))
        tracemalloc.start()  # a kernel cannot allocate, so NumPy's arrays are all its memory
        solver.run(batch_of(name, n, {}, 1))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        seconds, solved = result.seconds.mean(), f"{len(result.solutions)} of {options.repeats}"
        row(f"`{name}`", f"{n:,}", solved, f"{seconds:.4f}", f"{1e9 * seconds / n:.0f}", f"{peak / n:.0f}")


PARTS = {
    "c": against_c,
    "problems": on_problems,
    "awkward": awkward,
    "twins": against_twins,
    "operators": operators,
    "proposals": proposals,
    "scaling": scaling,
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--solver", action="append", choices=solvers.NAMES, help="only this solver; may be repeated")
    parser.add_argument("--n", action="append", type=int, help="this size instead of the usual; may be repeated")
    parser.add_argument("--seconds", type=float, default=0.03, help="the length of a turn")
    parser.add_argument("--repeats", type=int, default=5, help="turns for each side")
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(sorted(unknown))}; the parts are {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()
