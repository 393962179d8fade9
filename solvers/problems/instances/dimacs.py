"""Reads a graph in the DIMACS colouring format (.col)."""

from array import array
from dataclasses import dataclass

import numpy as np

from .instance_file import InstanceFile, quoted

MAX_VERTICES = 1_000_000

_FORMATS = ("edge", "edges", "col")
_PROBLEM_LINE = "'p edge VERTICES EDGES'"
_DESCRIPTORS = ("n", "d", "v", "x")
"""Lines that give vertices' weights, their places and the generator's settings. Colouring needs none of them."""


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    n: int
    edges: np.ndarray
    """A row of two vertices, from 0 and the lower first, for each edge. Rows are sorted, with no repeat or loop."""


def read_dimacs(file: InstanceFile) -> Graph:
    """The graph in a file. Raises ValueError, with the line, if the file is short or contradicts itself."""
    n = declared = problem_line = line = 0
    ends = array("q")
    for line, words in file.lines():
        kind = words[0].lower()
        if kind == "e" and problem_line:
            ends.extend(_edge(file, line, words, n))
        elif kind == "p":
            if problem_line:
                raise file.error(line, f"there is a 'p' line already, on line {problem_line}")
            problem_line = line
            n, declared = _sizes(file, line, words)
        elif kind == "e":
            raise file.error(line, f"an edge comes before the line {_PROBLEM_LINE}")
        elif kind not in _DESCRIPTORS and not kind.startswith("c"):
            raise file.error(line, f"a line of a DIMACS graph starts with c, p or e, and this is {quoted(*words)}")
    if not problem_line:
        raise file.error(max(line, 1), f"the file ends without a line {_PROBLEM_LINE}")

    listed = np.sort(np.array(ends, np.int64).reshape(-1, 2) - 1, axis=1)
    distinct = np.column_stack(np.divmod(np.unique(listed[:, 0] * n + listed[:, 1]), n))
    if not _count_agrees(declared, len(listed), len(distinct)):
        raise file.error(line, f"the file ends after {len(listed):,} edges, but line {problem_line} says {declared:,}")
    return Graph(file.name, n, distinct[distinct[:, 0] != distinct[:, 1]])


def _count_agrees(declared: int, listed: int, distinct: int) -> bool:
    """Published files list each edge once or both ways, and count it once or twice, in every combination."""
    if listed == distinct:
        return declared in (listed, 2 * listed)
    return declared in (listed, distinct)


def _sizes(file: InstanceFile, line: int, words: list[str]) -> tuple[int, int]:
    """The numbers of vertices and edges on the 'p' line."""
    try:
        _, layout, vertices, edges = words
        n, declared = int(vertices), int(edges)
    except ValueError:
        raise file.error(line, f"expected {_PROBLEM_LINE}, not {quoted(*words)}") from None
    if layout.lower() not in _FORMATS:
        raise file.error(line, f"the format is {quoted(layout)}; a graph to colour has one of {', '.join(_FORMATS)}")
    if not 2 <= n <= MAX_VERTICES:
        raise file.error(line, f"a graph must have from 2 to {MAX_VERTICES:,} vertices, not {n:,}")
    return n, declared


def _edge(file: InstanceFile, line: int, words: list[str], n: int) -> tuple[int, int]:
    """The two vertices on an 'e' line, numbered from 1."""
    try:
        _, first, second = words
        u, v = int(first), int(second)
    except ValueError:
        raise file.error(line, f"expected 'e VERTEX VERTEX', not {quoted(*words)}") from None
    if not (1 <= u <= n and 1 <= v <= n):
        raise file.error(line, f"vertices are numbered from 1 to {n:,}, and this edge is {quoted(*words)}")
    return u, v
