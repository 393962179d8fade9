import numpy as np
from matplotlib.figure import Figure

from queensweep.analysis.figures.candidates import EDGES_DRAWN, plot_candidate
from queensweep.analysis.text.candidates import Drawing, candidate_text

BOARD = np.array([2, 6, 9, 3, 5, 0, 4, 1, 7, 8])
TOUR = Drawing("tour", np.array([0, 2, 1, 3]), 12, coordinates=np.array([[0.0, 0], [4, 2], [4, 0], [0, 2]]))
GRAPH = Drawing("graph", np.array([1, 0, 1, 1]), 1, edges=np.array([[0, 1], [0, 3], [1, 2]]), colours=3)


def plotted(drawing):
    return plot_candidate(drawing, Figure().add_subplot())


def test_a_board_has_each_queen_and_a_line_per_attack():
    lines, queens = plotted(Drawing("board", BOARD, 1)).collections
    assert queens.get_offsets().tolist() == [[column, row] for row, column in enumerate(BOARD)]
    assert [segment.tolist() for segment in lines.get_segments()] == [[[7, 8], [8, 9]]]


def test_dots_and_values_stand_at_their_positions():
    dots, values = (Drawing(picture, np.array([1, 2, 0]), 0) for picture in ("dots", "values"))
    assert plotted(dots).collections[0].get_offsets().tolist() == [[1, 0], [2, 1], [0, 2]]
    assert plotted(values).collections[0].get_offsets().tolist() == [[0, 1], [1, 2], [2, 0]]
    assert candidate_text(dots, 5) == ". O .\n. . O\nO . .\nvalues: 1 2 0"
    assert candidate_text(dots, 4) == candidate_text(values, 80) == "values: 1 2 0"


def test_long_bits_are_folded_in_order():
    bits = Drawing("bits", np.random.default_rng(0).integers(0, 2, 107), 0)
    cells = plotted(bits).collections[0].get_array()
    assert cells.shape == (6, 20) and cells.compressed().tolist() == bits.candidate.tolist()
    lines = candidate_text(bits, 50).splitlines()
    assert list(map(len, lines)) == [50, 50, 7] and list(map(int, "".join(lines))) == bits.candidate.tolist()


def test_a_tour_is_closed_and_to_scale():
    assert plotted(TOUR).lines[0].get_xydata().tolist() == [[0, 0], [4, 0], [4, 2], [0, 2], [0, 0]]
    assert candidate_text(TOUR, 9) == "O.......O\n.       .\nO.......O\ncities, from 0: 0 2 1 3"


def test_a_graph_marks_its_conflicts():
    edges, conflicts, vertices = plotted(GRAPH).collections
    places, fills = vertices.get_offsets(), vertices.get_facecolors().tolist()
    assert np.allclose(edges.get_segments(), places[GRAPH.edges])
    assert np.allclose([curve[[0, -1]] for curve in conflicts.get_segments()], [places[[0, 3]]])
    assert fills[0] == fills[2] == fills[3] != fills[1]
    assert candidate_text(GRAPH, 80) == "colour 0: 1\ncolour 1: 0 2 3\nvertices in conflict, from 0: 0 and 3"


def test_a_dense_graph_says_what_is_left_out():
    dense = Drawing("graph", np.arange(200) % 20, 900, edges=np.column_stack(np.triu_indices(200, 1)), colours=20)
    ax = plotted(dense)
    assert len(ax.collections[0].get_segments()) == 9950 <= EDGES_DRAWN and "9,950 of 19,900" in ax.get_xlabel()
    assert len(ax.collections[1].get_segments()) == 900
    assert candidate_text(dense, 80).endswith("; and more")
    assert candidate_text(dense, 80, None).count(" and ") == 900
