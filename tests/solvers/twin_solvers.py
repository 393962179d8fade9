"""Every solver written plainly from its definition, on NumPy's generator. They share no code with the kernels.

Each takes n, `max_iterations`, its parameters in order and `wrong`, which breaks one rule about ties or counting so
that tests can show that they would notice. It returns status, iterations, evaluations, restarts and best cost.
"""

import math

import numpy as np
from numba import njit
from twin_operators import CROSSOVERS, MUTATIONS, children, mutate, shuffle, two_positions

CHOICES = {"crossover": CROSSOVERS, "mutation": MUTATIONS, "neighbourhood": ("move", "swap")}
HUGE = 2**62


@njit
def ending(best, iterations, budget, evaluations, restarts):
    return 0 if best == 0 else 2 if iterations >= budget else 1, iterations, evaluations, restarts, best


@njit
def attacks(lines, row, column):
    return lines[0, column] + lines[1, row + column] + lines[2, row - column]


@njit
def add(lines, row, column, change):
    lines[0, column] += change
    lines[1, row + column] += change
    lines[2, row - column] += change


@njit
def count(board, lines):
    lines[:] = 0
    cost = 0
    for row in range(len(board)):
        cost += attacks(lines, row, board[row])
        add(lines, row, board[row], 1)
    return cost


@njit
def empty(n):
    return np.zeros(n, np.int64), np.zeros((3, 2 * n), np.int32)


@njit
def fresh(board, lines, permutation):
    for row in range(len(board)):
        board[row] = row if permutation else np.random.randint(len(board))
    if permutation:
        shuffle(board)
    return count(board, lines)


@njit
def shift(board, lines, row, column):
    add(lines, row, board[row], -1)
    change = attacks(lines, row, column) - attacks(lines, row, board[row])
    board[row] = column
    add(lines, row, column, 1)
    return change


@njit
def exchange(board, lines, row, other):
    column = board[row]
    return shift(board, lines, row, board[other]) + shift(board, lines, other, column)


@njit
def least_attacked(lines, row, n, extra):
    """A random one of the row's least attacked columns, among which `extra` is entered twice."""
    ties, k, least = np.empty(n + 1, np.int64), 0, HUGE
    for column in range(n):
        here = attacks(lines, row, column)
        if here < least:
            least, k = here, 0
        if here == least:
            ties[k] = column
            k += 1
    if extra >= 0 and attacks(lines, row, extra) == least:
        ties[k] = extra
        k += 1
    return ties[np.random.randint(k)]


@njit
def reseat(board, lines, row, twice):
    add(lines, row, board[row], -1)
    column = least_attacked(lines, row, len(board), board[row] if twice else -1)
    add(lines, row, board[row], 1)
    return shift(board, lines, row, column)


@njit
def rank(order, costs, start, ahead_of_equals):
    for i in range(start, len(order)):
        member = order[i]
        while i and costs[order[i - 1]] + ahead_of_equals > costs[member]:
            order[i] = order[i - 1]
            i -= 1
        order[i] = member


@njit
def populate(n, size):
    genes, costs, order, lines = np.zeros((size, n), np.int64), np.zeros(size, np.int64), np.arange(size), empty(n)[1]
    for member in range(size):
        costs[member] = fresh(genes[member], lines, True)
    rank(order, costs, 1, 0)
    return genes, costs, order, lines


@njit
def overwrite(genes, child):
    for i in range(len(genes)):
        genes[i] = child[i]


@njit
def steady_ga(n, budget, size, tournament, mutation_rate, crossover, mutation, wrong):
    genes, costs, order, lines = populate(n, size)
    entrants, iterations, best = np.arange(size), 0, costs[order[0]]
    while best and iterations < budget:
        for k in range(tournament):
            j = k + np.random.randint(size - k)
            entrants[k], entrants[j] = entrants[j], entrants[k]
        rank(entrants[:tournament], costs, 1, 0)
        for k, child in enumerate(children(crossover, genes[entrants[0]], genes[entrants[1]])):
            if np.random.random() < mutation_rate:
                i, j = two_positions(n) if mutation else (np.random.randint(n), np.random.randint(n))
                mutate(mutation, child, i, j)
            overwrite(genes[order[size - 2 + k]], child)
            costs[order[size - 2 + k]] = count(child, lines)
        rank(order, costs, size - 2, wrong)
        iterations, best = iterations + 1, min(best, costs[order[0]])
    return ending(best, iterations, budget, size + 2 * iterations, 0)


@njit
def generational_ga(n, budget, size, rate, crossover, mutation, wrong):
    genes, costs, order, lines = populate(n, size)
    iterations = 0
    while costs[order[0]] and iterations < budget:
        for pair in range(size // 4):
            for k, child in enumerate(children(crossover, genes[order[2 * pair]], genes[order[2 * pair + 1]])):
                overwrite(genes[order[size // 2 + 2 * pair + k]], child)
        for _ in range(int(rate * (size - 1) * n + 1e-9) + 1 if rate else 0):
            i, j = two_positions(n)
            mutate(mutation, genes[order[1 + np.random.randint(size - 1)]], i, j)
        for member in range(size):
            costs[member] = count(genes[member], lines)
        rank(order, costs, 1, wrong)
        iterations += 1
    return ending(costs[order[0]], iterations, budget, size * (iterations + 1), 0)


@njit
def row_climb(n, budget, restart_after, max_restarts, wrong):
    board, lines = empty(n)
    best = cost = fresh(board, lines, False)
    iterations = restarts = passes = 0
    while cost and iterations < budget:
        before = cost
        for row in range(n):
            cost += reseat(board, lines, row, not wrong)
        iterations, passes, best = iterations + 1, passes + 1, min(best, cost)
        if cost and iterations < budget and (cost >= before or passes > restart_after):
            if restarts == max_restarts:
                break
            cost = fresh(board, lines, False)
            restarts, passes, best = restarts + 1, 0, min(best, cost)
    return ending(best, iterations, budget, 1 + restarts + n * n * iterations, restarts)


@njit
def steepest(n, budget, sideways, max_restarts, wrong):
    board, lines = empty(n)
    best = cost = fresh(board, lines, False)
    ties = np.empty(n * n, np.int64)
    iterations = restarts = scans = flat = 0
    while cost and iterations < budget:
        scans, least, k = scans + 1, HUGE, 0
        for row in range(n):
            for column in range(n):
                change = attacks(lines, row, column) - (attacks(lines, row, board[row]) - 3)
                if column != board[row] and change <= least:
                    k = k + 1 if change == least else 1
                    least, ties[k - 1] = change, row * n + column
        if least < 0 or (least == 0 and flat < sideways):
            chosen = ties[0 if wrong else np.random.randint(k)]
            cost += shift(board, lines, chosen // n, chosen % n)
            iterations, flat = iterations + 1, 0 if least else flat + 1
        elif restarts == max_restarts:
            break
        else:
            cost, restarts, flat = fresh(board, lines, False), restarts + 1, 0
        best = min(best, cost)
    return ending(best, iterations, budget, 1 + restarts + n * (n - 1) * scans, restarts)


@njit
def min_conflicts(n, budget, wrong):
    board, lines = empty(n)
    for row in range(n):
        board[row] = least_attacked(lines, row, n, -1)
        add(lines, row, board[row], 1)
    cost, attacked, iterations = count(board, lines), board.copy(), 0
    while cost and iterations < budget:
        k = 0
        for row in range(n):
            if attacks(lines, row, board[row]) > 3:
                attacked[k] = row
                k += 1
        cost += reseat(board, lines, attacked[np.random.randint(k)], wrong > 0)
        iterations += 1
    return ending(cost, iterations, budget, n * (n + iterations), 0)


@njit
def swap_search(n, budget, patience, max_restarts, wrong):
    lines, best = empty(n)[1], HUGE
    iterations = draws = restarts = 0
    while True:
        board, j, tried = np.arange(n), 0, 0
        lines[:] = 0
        for _ in range(int(3.08 * n + 1e-9)):
            if j < n:
                m, draws = j + np.random.randint(n - j), draws + 1
                if attacks(lines, j, board[m]) == 0:
                    board[j], board[m] = board[m], board[j]
                    add(lines, j, board[j], 1)
                    j += 1
        shuffle(board[j:])
        cost = count(board, lines)
        for row in range(j, n):
            while attacks(lines, row, board[row]) > 3 and iterations < budget and tried <= patience - wrong:
                other = (row + 1 + np.random.randint(n - 1)) % n
                iterations, tried = iterations + 1, tried + 1
                cost += exchange(board, lines, row, other)
                if attacks(lines, row, board[row]) > 3 or attacks(lines, other, board[other]) > 3:
                    cost += exchange(board, lines, row, other)
        best = min(best, cost)
        if cost == 0 or iterations >= budget or restarts == max_restarts:
            return ending(best, iterations, budget, draws + iterations, restarts)
        restarts += 1


@njit
def try_neighbour(board, lines, swapping, greatest):
    """Go to a random neighbour, and come back if it added more than `greatest`; return what was added in the end."""
    n = len(board)
    row, offset = np.random.randint(n), 1 + np.random.randint(n - 1)
    origin, other = board[row], (row + offset) % n
    change = exchange(board, lines, row, other) if swapping else shift(board, lines, row, (origin + offset) % n)
    if change > greatest:
        change += exchange(board, lines, row, other) if swapping else shift(board, lines, row, origin)
    return change


@njit
def first_choice(n, budget, swapping, accept_equal, patience, max_restarts, wrong):
    board, lines = empty(n)
    best = cost = fresh(board, lines, swapping > 0)
    iterations = restarts = fruitless = 0
    while cost and iterations < budget:
        if fruitless < patience:
            change = try_neighbour(board, lines, swapping, 0.0 if accept_equal and not wrong else -1.0)
            cost, iterations, fruitless = cost + change, iterations + 1, 0 if change else fruitless + 1
        elif restarts == max_restarts:
            break
        else:
            cost, restarts, fruitless = fresh(board, lines, swapping > 0), restarts + 1, 0
        best = min(best, cost)
    return ending(best, iterations, budget, 1 + restarts + iterations, restarts)


@njit
def annealing(n, budget, swapping, temperature, cooling, min_temperature, wrong):
    board, lines = empty(n)
    best = cost = fresh(board, lines, swapping > 0)
    iterations = 0
    while cost and iterations < budget:
        heat = max(temperature * cooling ** float(iterations), min_temperature)
        greatest = -heat * math.log(1 - np.random.random())  # at least d with probability exp(-d / heat)
        cost += try_neighbour(board, lines, swapping, greatest / (1 + wrong))
        iterations, best = iterations + 1, min(best, cost)
    return ending(best, iterations, budget, 1 + iterations, 0)


@njit
def random_search(n, budget, wrong):
    board, lines = empty(n)
    best, iterations = fresh(board, lines, True), 0
    while best and iterations < budget:
        best, iterations = min(best, fresh(board, lines, not wrong)), iterations + 1
    return ending(best, iterations, budget, 1 + iterations, 0)


@njit
def repeat(twin, runs, arguments):
    np.random.seed(runs)
    outcomes = np.zeros((runs, 5), np.int64)
    for run in range(runs):
        for column, value in enumerate(twin(*arguments)):
            outcomes[run, column] = value
    return outcomes


def run_twin(name, batch, wrong=False):
    """The outcomes of as many runs as the batch has seeds. Of its budget, only `max_iterations` is heeded."""
    values = [CHOICES[key].index(value) if key in CHOICES else value for key, value in batch.params.items()]
    values = [HUGE if value is None else value for value in values]
    arguments = (batch.n, batch.budget.max_iterations, *values, int(wrong))
    return repeat(globals()[name.replace("-", "_")], len(batch.seeds), arguments)
