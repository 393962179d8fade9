"""Every command and call on other problems, at a usual size and ten times it: python wide.py [CASE ...]

Commands are timed with their start-up, after a first pass that compiles the solvers.
"""

import inspect
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
from measuring import command, heading, main, python, row, scratch, seconds_of

EXAMPLES = Path(__file__).parents[2] / "examples"
TEN_PARAMETERS = """
from typing import Annotated
Share = Annotated[float, (0, 1)]
def wander(search, {parameters}):
    careless = sum((share - 0.2) ** 2 for share in ({names})) / 3
    board = search.rng.permutation(search.n)
    cost = search.cost(board)
    while search.step():
        rows, other = search.rng.integers(search.n, size=2), board.copy()
        other[rows] = other[rows[::-1]]
        if (found := search.cost(other)) <= cost or search.rng.random() < careless:
            board, cost = other, found
"""


def cities(folder, n):
    points = np.random.default_rng(n).integers(10**5, size=(n, 2))
    lines = [f"DIMENSION: {n}", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
    (folder / "cities.tsp").write_text("\n".join(lines + [f"{k} {x} {y}" for k, (x, y) in enumerate(points, 1)]))
    return f"--problem tsp --set file={folder}/cities.tsp --max-evaluations 1e4"


def ten_parameters(folder, effort):
    names = [f"p{k}" for k in range(10)]
    parameters = ", ".join(f"{name}: Share = 0.5" for name in names)
    (folder / "ten.py").write_text(TEN_PARAMETERS.format(parameters=parameters, names=", ".join(names)))
    return f"tune --solver {folder}/ten.py:wander --n 10 --max-evaluations 2000 --effort {effort} --seeds 30"


INSTANCES = {
    "cities": ((1000, 10_000), cities),
    "bits": ((10**5, 10**6), lambda _, n: f"--problem onemax --n {n} --max-evaluations 1e4"),
    "vertices": ((1000, 10_000), lambda _, n: f"--problem colouring --n {n} --max-evaluations 1e4"),
    "items": ((100, 1000), lambda _, n: f"--problem {EXAMPLES}/knapsack.py:knapsack --n {n} --max-evaluations 1e4"),
}
SWEEPS = {
    "instances": (
        (10, 100),
        lambda _, k: f"run --problem tsp --n 40 --set instance=1..{k} --solver annealing,ga --max-evaluations 1e4",
    ),
    "sampled settings": (
        (64, 640),
        lambda _, k: f"run --solver ga --n 10 --set mutations=0.1..5:log --set population=4..400:log --sample {k}",
    ),
    "evaluations of tuning": ((10**5, 10**6), ten_parameters),
}


def timed_calls(folder):
    """Prints the seconds of each function of `sweeps` that reads, and of each in `analysis` that needs only runs."""
    import matplotlib.pyplot as plt

    from queensweep import analysis, sweeps

    plt.switch_backend("agg")
    runs, traces = sweeps.load(folder), sweeps.load_traces(folder)
    calls = {name: partial(getattr(sweeps, name), folder) for name in ("load", "load_traces", "status", "verify")}
    for name in analysis.__all__:
        function = getattr(analysis, name)
        parameters = inspect.signature(function).parameters
        needed = {key for key, parameter in parameters.items() if parameter.default is parameter.empty}
        if "runs" in needed and needed <= {"runs", "traces"}:
            calls[name] = partial(function, runs, **({"traces": traces} if "traces" in parameters else {}))
    seconds = {}
    for name, call in calls.items():
        try:
            seconds[name] = seconds_of(call)
        except ValueError as refusal:  # such as a figure of gains, where nothing was tuned
            print(f"{name}: {refusal}", file=sys.stderr)
        plt.close("all")
    print(json.dumps(seconds))


def on_folder(flags, folder):
    """The cost of each command, and the seconds of each call, on the folder that these flags fill."""
    out, words = folder / "out", flags.split()
    costs = {"`run` or `tune`": command(*words, "--out", out, "--no-report")}
    costs["the same, resumed"] = command(*words, "--out", out, "--no-report")
    costs["the same on Ray"] = command(*words, "--out", folder / "ray", "--no-report", "--engine", "ray")
    if words[0] == "run":
        costs["`run --dry-run`"] = command(*words, "--out", folder / "dry", "--dry-run")
    costs |= {f"`{name}`": command(name, out) for name in ("status", "summary", "report", "verify")}
    costs["`export`, csv"] = command("export", out, "--out", folder / "runs.csv")
    costs["`export`, ioh"] = command("export", out, "--format", "ioh", "--out", folder / "ioh")
    here = {"PYTHONPATH": str(Path(__file__).parent)}
    costs["all calls"] = python("import sys, wide; wide.timed_calls(sys.argv[1])", out, env=here)
    return costs


def on_instance(flags, folder):
    costs = on_folder(f"run {flags} --solver annealing,ga --seeds 10", folder)
    for solver in ("annealing", "ga"):
        solve = partial(command, "solve", *flags.split(), "--solver", solver)
        costs[f"`solve`, `{solver}`"] = solve("--output", folder / "best.txt")
        costs[f"`solve --history`, `{solver}`"] = solve("--history", folder / "history.png")
    return costs


def case(name, measure, sizes, flags_for):
    columns = []
    for size in (sizes[0], *sizes):
        with scratch() as folder:
            columns.append(measure(flags_for(folder, size), folder))
    heading(f"Seconds and MB, by {name}", "", *(f"{size:,}" for size in sizes))
    for what in columns[0]:
        row(what, *(f"{costs[what].seconds:.1f}, {costs[what].megabytes:,.0f}" for costs in columns[1:]))
    calls = [json.loads(costs["all calls"].output) for costs in columns[1:]]
    for call in sorted(calls[-1], key=calls[-1].get, reverse=True)[:3]:
        row(f"of which `{call}`", *(f"{seconds.get(call, np.nan):.2f}" for seconds in calls))


if __name__ == "__main__":
    cases = {name: partial(case, name, on_instance, *spec) for name, spec in INSTANCES.items()}
    main(cases | {name.split()[-1]: partial(case, name, on_folder, *spec) for name, spec in SWEEPS.items()})
