"""A solver of one's own: queensweep run --solver examples/climb.py:climb --n 8,16 --set patience=20,50,200"""


def climb(search, patience: int = 50):
    """Swap two random rows unless that costs more; start again after `patience` swaps with no gain."""
    board = search.rng.permutation(search.n)
    cost, idle = search.cost(board), 0
    while search.step():
        a, b = search.rng.integers(search.n, size=2)
        board[a], board[b] = board[b], board[a]
        new_cost = search.cost(board)
        idle = 0 if new_cost < cost else idle + 1
        if new_cost <= cost:
            cost = new_cost
        else:
            board[a], board[b] = board[b], board[a]
        if idle >= patience:
            search.restart()
            board = search.rng.permutation(search.n)
            cost, idle = search.cost(board), 0
