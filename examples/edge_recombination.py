"""Edge recombination (Whitley, Starkweather and Fuquay, 1989): a crossover that keeps the parents' edges.

queensweep run --problem tsp --n 30 --solver steady-ga --set crossover=order,examples/edge_recombination.py:edge
"""

import numba
import numpy as np


@numba.njit
def edge(first, second, rng):
    """From each city, go to the neighbour in either parent that has the fewest neighbours left."""
    n = len(first)
    neighbours, counts = edge_table(first, second)
    visited = np.zeros(n, np.bool_)
    child = np.empty(n, np.int64)
    city = first[0]
    for position in range(n - 1):
        child[position], visited[city] = city, True
        for neighbour in neighbours[city, : counts[city]]:
            remove(neighbours, counts, neighbour, city)
        if counts[city]:
            city = least_connected(neighbours[city, : counts[city]], counts, rng)
        else:
            unvisited = np.flatnonzero(~visited)
            city = unvisited[int(rng.random() * len(unvisited))]
    child[-1] = city
    return child


@numba.njit
def edge_table(first, second):
    """Each city's distinct neighbours in the two tours, and how many they are."""
    n = len(first)
    neighbours, counts = np.empty((n, 4), np.int64), np.zeros(n, np.int64)
    for tour in (first, second):
        for position in range(n):
            add(neighbours, counts, tour[position], tour[position - 1])
            add(neighbours, counts, tour[position - 1], tour[position])
    return neighbours, counts


@numba.njit
def add(neighbours, counts, city, neighbour):
    for k in range(counts[city]):
        if neighbours[city, k] == neighbour:
            return
    neighbours[city, counts[city]] = neighbour
    counts[city] += 1


@numba.njit
def remove(neighbours, counts, city, neighbour):
    for k in range(counts[city]):
        if neighbours[city, k] == neighbour:
            counts[city] -= 1
            neighbours[city, k] = neighbours[city, counts[city]]
            return


@numba.njit
def least_connected(cities, counts, rng):
    """Each of several that tie is as likely as the next."""
    chosen, ties = cities[0], 1
    for city in cities[1:]:
        if counts[city] < counts[chosen]:
            chosen, ties = city, 1
        elif counts[city] == counts[chosen]:
            ties += 1
            if rng.random() * ties < 1:
                chosen = city
    return chosen
