"""What the runner adds to a plain-Python solver, and what a second worker gains: python own_solvers.py [--seconds S]

Each solver does the same runs bare, under the least `search` that can drive it, and through `sweeps.run`. A sweep of
one run is timed too and taken off, so that start-up is left out. Each figure is the best of three.
"""

import argparse
import random
import tempfile
import time
import timeit
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from queensweep.solvers.problems.queens.scoring import judge_for

MAX_ITERATIONS = 20_000


def plain_cost(board):
    n = len(board)
    columns, down, up = [0] * n, [0] * (2 * n), [0] * (2 * n)
    cost = 0
    for row, column in enumerate(board):
        cost += columns[column] + down[row - column] + up[row + column]
        columns[column] += 1
        down[row - column] += 1
        up[row + column] += 1
    return cost


def whole_boards(search):
    """Costs every proposal with `search.cost`."""
    n = search.n
    board = random.sample(range(n), n)
    cost = search.cost(board)
    while search.step():
        a, b = random.sample(range(n), 2)
        board[a], board[b] = board[b], board[a]
        if (new_cost := search.cost(board)) <= cost or random.random() < 0.02:
            cost = new_cost
        else:
            board[a], board[b] = board[b], board[a]


def own_deltas(search):
    """Min-conflicts on its own counts, so that all the runner does is overhead."""
    n = search.n
    board = [random.randrange(n) for _ in range(n)]
    while search.step():
        row = random.randrange(n)
        others = [(abs(row - r), c) for r, c in enumerate(board) if r != row]
        attackers = [sum(abs(column - c) in (0, rows) for rows, c in others) for column in range(n)]
        search.count(n)
        least = min(attackers)
        board[row] = random.choice([column for column in range(n) if attackers[column] == least])
        if plain_cost(board) == 0:
            search.cost(board)


class Solved(Exception):
    pass


class BareSearch:
    def __init__(self, n):
        self.n, self.iterations = n, 0

    def cost(self, board):
        if cost := plain_cost(board):
            return cost
        raise Solved

    def step(self):
        self.iterations += 1
        return self.iterations <= MAX_ITERATIONS

    def count(self, k):
        pass


def run_bare(solver, n, seed):
    random.seed(n << 64 | seed)
    with suppress(Solved):
        solver(BareSearch(n))


def best_time(function):
    return min(timeit.repeat(function, number=1, repeat=3))


def sweep_time(solver, n, seeds, workers):
    from queensweep import sweeps

    def sweep(seeds):
        study = {"n": n, "seeds": seeds, "max_iterations": MAX_ITERATIONS, "solver": f"{__file__}:{solver.__name__}"}
        with tempfile.TemporaryDirectory() as folder:
            sweeps.run(study, out=Path(folder, "out"), engine="local", workers=workers, progress=False)

    return best_time(partial(sweep, seeds + 1)) - best_time(partial(sweep, 1))


def runner_row(solver, n, seconds):
    deadline = time.perf_counter() + seconds
    for seeds in count(1):
        run_bare(solver, n, seeds)
        if time.perf_counter() > deadline:
            break
    bare = best_time(lambda: [run_bare(solver, n, seed) for seed in range(1, seeds + 1)])
    one, two = (sweep_time(solver, n, seeds, workers) for workers in (1, 2))
    times = " | ".join(f"{elapsed:.2f}" for elapsed in (bare, one, two))
    return f"| {solver.__name__} | {n} | {seeds:,} | {times} | {one / bare - 1:+.1%} | {one / two:.2f} |"


def cost_row(n, seconds):
    board = np.random.default_rng(n).permutation(n).tolist()
    calls = max(1, int(seconds * 1e5 / n))
    plain, ours = (
        min(timeit.repeat(partial(cost, board), number=calls, repeat=3)) / calls * 1e6
        for cost in (plain_cost, judge_for(n))
    )
    return f"| {n} | {plain:.2f} | {ours:.2f} | {plain / ours:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="bare work per case")
    seconds = parser.parse_args().seconds
    print("| solver | n | runs | bare, s | one worker, s | two, s | overhead | gain |")
    print("|---|---|---|---|---|---|---|---|")
    for solver, n in ((whole_boards, 8), (whole_boards, 32), (own_deltas, 8)):
        print(runner_row(solver, n, seconds), flush=True)
    print("\n| n | plain cost, µs | ours, µs | ratio |\n|---|---|---|---|")
    for n in (4, 8, 20, 64, 65, 200, 1000):
        print(cost_row(n, seconds))


if __name__ == "__main__":
    main()
