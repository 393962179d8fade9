"""A solver for any problem.

queensweep run --solver examples/rls.py:rls --problem onemax,costas,colouring --n 10 --max-evaluations 2000
"""


def rls(search):
    """Random local search: make one small change, and keep it unless it costs more."""
    rng, space = search.rng, search.space
    current = search.random()
    cost = search.cost(current)
    while search.step():
        trial = current.copy()
        a, b = rng.choice(space.n, 2, replace=False)
        if space.kind == "permutations":
            trial[a], trial[b] = current[b], current[a]
        else:
            trial[a] = (current[a] + rng.integers(1, space.k)) % space.k
        if (trial_cost := search.cost(trial)) <= cost:
            current, cost = trial, trial_cost
