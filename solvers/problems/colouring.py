"""Graph colouring: a candidate gives each vertex a colour."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..contract import Geometry, Integers, ProblemParams, Space
from ..native import Cells, kernel
from ..operators.cells import fill
from ..operators.walk import LocalMoves, Walk, set_gene
from ..parameters import Parameter
from ..runtime.run import Run
from .built_in import INSTANCE, TARGET, BuiltInProblem, Checker, CostKernel
from .instances.dimacs import MAX_VERTICES, Graph, read_dimacs
from .instances.instance_file import InstanceFile
from .instances.planted_graphs import count_edges, planted_edges

COLOURS = Parameter("colours", int, 3, "how many colours there are", low=2, high=MAX_VERTICES)
FILE = Parameter("file", str, None, "a DIMACS .col graph, which sets n", optional=True, is_file=True)
DEGREE = Parameter("degree", float, 4.0, "the mean degree of a random graph", low=0)
MOST_EDGES = 10_000_000
MOST_TALLIES = 2**22
TALLIES_PER_CELL = 8
"""Each start clears the tallies, so they are kept only if they are not many times the vertices and edges."""


class Adjacency(NamedTuple):
    edges: int
    lower: Cells
    """One end of each edge."""
    upper: Cells
    """The other end."""
    neighbours: Cells
    """Vertex 0's neighbours, then vertex 1's, and so on."""
    firsts: Cells
    """Where each vertex's neighbours begin, and where the last one's end."""
    colours: int = 0
    """How many tallies each vertex has: one for each colour, or none if they would take too much room."""
    tallies: Cells = None
    """For each vertex of a walk's candidate, how many of its neighbours have each colour."""


@kernel
def clashes(run: Run, graph: Adjacency, colours: Cells) -> int:
    cost = 0
    for edge in range(graph.edges):
        cost += colours[graph.lower[edge]] == colours[graph.upper[edge]]
    return cost


@kernel
def tally_clashes(run: Run, graph: Adjacency, colours: Cells) -> int:
    if graph.colours:
        fill(graph.tallies, run.n * graph.colours, 0)
        for edge in range(graph.edges):
            one, other = graph.lower[edge], graph.upper[edge]
            graph.tallies[one * graph.colours + colours[other]] += 1
            graph.tallies[other * graph.colours + colours[one]] += 1
    return clashes(run, graph, colours)


@kernel
def recolour(run: Run, walk: Walk, vertex: int, colour: int) -> None:
    graph, present = walk.data, walk.genes[vertex]
    if graph.colours:
        for index in range(graph.firsts[vertex], graph.firsts[vertex + 1]):
            tallies = graph.tallies[graph.neighbours[index] * graph.colours :]
            tallies[present] -= 1
            tallies[colour] += 1
    set_gene(run, walk, vertex, colour)


@kernel
def after_recolouring(run: Run, walk: Walk, cost: int, vertex: int, colour: int) -> int:
    graph, colours = walk.data, walk.genes
    present = colours[vertex]
    if graph.colours:
        tallies = graph.tallies[vertex * graph.colours :]
        return cost + tallies[colour] - tallies[present]
    for index in range(graph.firsts[vertex], graph.firsts[vertex + 1]):
        theirs = colours[graph.neighbours[index]]
        cost += int(theirs == colour) - int(theirs == present)
    return cost


@lru_cache(maxsize=4)
def _read(file: InstanceFile) -> Graph:
    return read_dimacs(file)


@lru_cache(maxsize=4)
def _plant(n: int, colours: int, degree: float, instance: int) -> Graph:
    return Graph("", n, planted_edges(n, colours, degree, instance))


def _graph(n: int, params: ProblemParams) -> Graph:
    if params["file"]:
        return _read(params["file"])
    return _plant(n, params["colours"], params["degree"], params["instance"])


@lru_cache(maxsize=4)
def _adjacency(graph: Graph) -> Adjacency:
    lower, upper = np.ascontiguousarray(graph.edges.T, np.int32)
    owners, others = np.concatenate([lower, upper]), np.concatenate([upper, lower])
    firsts = np.concatenate([[0], np.bincount(owners, minlength=graph.n).cumsum()]).astype(np.int32)
    return Adjacency(len(lower), lower, upper, others[np.argsort(owners, kind="stable")], firsts)


class Colouring(BuiltInProblem):
    name = "colouring"
    source = "Colour a graph, random or from a DIMACS file, so that no edge joins two vertices of one colour"
    cost_name = "clashing edges"
    picture = "graph"
    parameters = (COLOURS, FILE, INSTANCE, DEGREE, TARGET)
    largest = MAX_VERTICES
    local_moves = (LocalMoves("move", after_recolouring, recolour, tally_clashes),)

    def size(self, params: ProblemParams) -> int | None:
        return _read(params["file"]).n if params["file"] else None

    def space(self, n: int, params: ProblemParams) -> Space:
        return Integers(n, params["colours"])

    def work(self, n: int, params: ProblemParams) -> int:
        return n + self._edges(n, params)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if params["file"] and params["degree"] != DEGREE.default:
            return "degree describes a random graph, so it cannot go with a file"
        if self._edges(n, params) > MOST_EDGES:
            return f"colouring takes at most {MOST_EDGES:,} edges, not {self._edges(n, params):,}"
        return super().objection(n, params)

    def geometry(self, n: int, params: ProblemParams) -> Geometry:
        return Geometry(edges=_graph(n, params).edges)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        one_end, other_end = _graph(n, params).edges.T
        return lambda colours: (colours[..., one_end] == colours[..., other_end]).sum(axis=-1)

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        room = min(MOST_TALLIES, TALLIES_PER_CELL * self.work(n, params))
        colours = params["colours"] if n * params["colours"] <= room else 0
        return clashes, _adjacency(_graph(n, params))._replace(colours=colours, tallies=np.zeros(n * colours, np.int32))

    def _edges(self, n: int, params: ProblemParams) -> int:
        if params["file"]:
            return len(_read(params["file"]).edges)
        return count_edges(n, params["colours"], params["degree"])


problem = Colouring()
