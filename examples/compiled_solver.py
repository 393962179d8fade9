"""Threshold accepting as a compiled solver: a swap is kept unless it adds more than `threshold` to the cost.

queensweep run --solver examples/compiled_solver.py:solver --n 8..32:8 --set threshold=0,1

`general` does the same, without restarts, on any problem:

queensweep run --solver examples/compiled_solver.py:general --problem tsp --n 50 --set tolerance=0..20:20 \
    --max-evaluations 1e5
"""

from queensweep.solvers import toolkit as tk


@tk.kernel
def search(run, params, board):
    while True:
        cost = tk.start_permuted(run, board)
        give_up = run.iterations + params.climb_length
        while tk.running(run, 1) and run.iterations < give_up:
            row = tk.below(run, run.n)
            partner = tk.other_than(run, run.n, row)
            change = tk.swap_change(board, row, partner)
            run.iterations += 1
            run.evaluations += 1
            if change <= params.threshold:
                tk.swap(board, row, partner)
                cost += change
                tk.record(run, cost, board.queens)
        if not tk.restart(run, params.max_restarts):
            return


solver = tk.CompiledSolver(
    name="threshold",
    search=search,
    iteration="one swap tried",
    parameters=(
        tk.Parameter("threshold", int, 0, "the greatest increase in cost that is accepted", low=0),
        tk.Parameter("climb_length", int, tk.PerQueen(200), "swaps tried before a restart", low=1),
        tk.MAX_RESTARTS,
    ),
)


@tk.kernel
def search_any(run, params, walk):
    cost = tk.start(run, walk)
    while tk.running(run, walk.work):
        position, partner, after = tk.propose(run, walk, cost)
        if after - cost <= params.tolerance:
            cost = after
            tk.accept(run, walk, position, partner, cost)


general = tk.GeneralSolver(
    name="tolerant",
    search=search_any,
    iteration="one proposal",
    parameters=(tk.NEIGHBOURHOOD, tk.Parameter("tolerance", float, 0.0, "the greatest increase that is accepted")),
)
