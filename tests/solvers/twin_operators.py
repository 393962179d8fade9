"""The GA operators as the textbook gives them. They share no code with the kernels."""

import numpy as np
from numba import njit

CROSSOVERS = ("cut-fill", "merge", "pmx", "order", "cycle", "none")
MUTATIONS = ("swap", "insert", "inversion", "scramble")


@njit
def two_positions(n):
    first = np.random.randint(n)
    second = (first + 1 + np.random.randint(n - 1)) % n
    return min(first, second), max(first, second)


@njit
def cut_fill(first, second, cut):
    child, used = first.copy(), np.zeros(len(first), np.bool_)
    for i in range(cut):
        used[first[i]] = True
    for value in second:
        if not used[value]:
            child[cut] = value
            cut += 1
    return child


@njit
def merge(first, second):
    child, used, at = first.copy(), np.zeros(len(first), np.bool_), np.zeros(2, np.int64)
    for i in range(len(first)):
        coin = np.random.randint(2)
        parent = second if coin else first
        while used[parent[at[coin]]]:
            at[coin] += 1
        child[i] = parent[at[coin]]
        used[child[i]] = True
    return child


@njit
def positions_of(genes):
    where = genes.copy()
    for i in range(len(genes)):
        where[genes[i]] = i
    return where


@njit
def pmx(first, second, low, high):
    child, in_first, in_second = second.copy(), positions_of(first), positions_of(second)
    for i in range(low, high + 1):
        child[i] = first[i]
        if not low <= in_first[second[i]] <= high:
            free = i
            while low <= free <= high:
                free = in_second[first[free]]
            child[free] = second[i]
    return child


@njit
def order(first, second, low, high):
    n, child, in_first = len(first), first.copy(), positions_of(first)
    free = high + 1
    for i in range(high + 1, high + 1 + n):
        if not low <= in_first[second[i % n]] <= high:
            child[free % n] = second[i % n]
            free += 1
    return child


@njit
def cycle(first, second):
    child, in_first, seen = first.copy(), positions_of(first), np.zeros(len(first), np.bool_)
    cycles = 0
    for i in range(len(first)):
        if seen[i]:
            continue
        while not seen[i]:
            seen[i] = True
            child[i] = second[i] if cycles % 2 else first[i]
            i = in_first[second[i]]
        cycles += 1
    return child


@njit
def children(crossover, a, b):
    if crossover == 0:
        cut = 1 + np.random.randint(len(a) - 1)
        return cut_fill(a, b, cut), cut_fill(b, a, cut)
    if crossover == 1:
        return merge(a, b), merge(b, a)
    if crossover == 2:
        low, high = two_positions(len(a))
        return pmx(a, b, low, high), pmx(b, a, low, high)
    if crossover == 3:
        low, high = two_positions(len(a))
        return order(a, b, low, high), order(b, a, low, high)
    if crossover == 4:
        return cycle(a, b), cycle(b, a)
    return a.copy(), b.copy()


@njit
def shuffle(genes):
    for i in range(1, len(genes)):
        j = np.random.randint(i + 1)
        genes[i], genes[j] = genes[j], genes[i]


@njit
def mutate(mutation, genes, i, j):
    if mutation == 0:
        genes[i], genes[j] = genes[j], genes[i]
    elif mutation == 1:
        for k in range(j, i + 1, -1):
            genes[k], genes[k - 1] = genes[k - 1], genes[k]
    elif mutation == 2:
        while i < j:
            genes[i], genes[j] = genes[j], genes[i]
            i, j = i + 1, j - 1
    else:
        shuffle(genes[i : j + 1])
