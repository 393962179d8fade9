import gzip
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from queensweep.solvers.problems.instances.dimacs import read_dimacs
from queensweep.solvers.problems.instances.instance_file import MAX_MEGABYTES, InstanceFile
from queensweep.solvers.problems.instances.tsplib import read_tsplib

TRIANGLE = """NAME: triangle
COMMENT: Grötschel's kind
TYPE: TSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 3 0
3 3 4
EOF
"""
MATRIX = """TYPE: TSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION
0 3 5
3 0 4
5 4 0
"""
SIDES = [[0, 3, 5], [3, 0, 4], [5, 4, 0]]
PATH = "c Grötschel's kind\np edge 4 3\ne 1 2\ne 3 2\ne 3 4\n"

RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "spacing": lambda text: text.replace(" ", " \t").replace("\n", " \n\n ").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "another comment": lambda text: text.replace("kind", "sort").encode(),
}


def file_of(text):
    return InstanceFile("a.txt", text.encode())


def all_distances(file):
    cities = read_tsplib(file)
    return cities.distances(*np.ogrid[: cities.n, : cities.n]).tolist()


def distance(kind, a, b):
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1 {a[0]} {a[1]}\n2 {b[0]} {b[1]}"
    return all_distances(file_of(text))[0][1]


@pytest.mark.parametrize("save", RESAVED.values(), ids=RESAVED)
def test_a_file_saved_again_is_the_same_instance_with_the_same_digest(save):
    cities, graph = InstanceFile("b", save(TRIANGLE)), InstanceFile("b", save(PATH))
    assert all_distances(cities) == SIDES
    assert read_dimacs(graph).edges.tolist() == [[0, 1], [1, 2], [2, 3]]
    assert (cities.digest, graph.digest) == (file_of(TRIANGLE).digest, file_of(PATH).digest)


def test_any_other_word_makes_another_digest():
    texts = [TRIANGLE, TRIANGLE.replace("3 4", "3 5"), TRIANGLE.replace("EUC", "CEIL"), PATH, PATH + "e 1 4"]
    assert len({pickle.loads(pickle.dumps(file_of(text))).digest for text in texts}) == len(texts)


def test_a_path_is_read_unless_it_is_missing_too_large_or_not_text(tmp_path):
    path = tmp_path / "a.tsp"
    with pytest.raises(ValueError, match="there is no file"):
        InstanceFile.read(path)
    for content, message in [
        (TRIANGLE.encode("utf-16"), "not plain text"),
        (gzip.compress(TRIANGLE.encode())[:-12], "damaged gzip"),
        (gzip.compress(b" " * 10**6) * (MAX_MEGABYTES + 1), f"unpacks to more than {MAX_MEGABYTES} MB"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            InstanceFile.read(path)
    with path.open("wb") as stream:
        stream.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(ValueError, match=f"larger than {MAX_MEGABYTES} MB"):
        InstanceFile.read(path)
    path.write_bytes(TRIANGLE.encode())
    assert InstanceFile.read(path) == InstanceFile("a.tsp", TRIANGLE.encode())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (": ", " : "),
        (": ", ":"),
        (": ", " "),
        ("EOF\n", ""),
        ("EOF\n", " EOF\nanything"),
        ("TYPE: TSP", "TYPE: TSP (M.~Hofmeister)\nCOMMENT: more\nEDGE_WEIGHT_FORMAT: FUNCTION"),
        ("_SECTION", "_SECTION :"),
        ("2 3 0\n3 3 4", "003 3.00000e+00 4.0\n002 3 0"),
    ],
)
def test_tsplib_as_it_is_published(old, new):
    assert all_distances(file_of(TRIANGLE.replace(old, new))) == SIDES


@pytest.mark.parametrize(
    ("kind", "a", "b", "expected"),
    [
        ("EUC_2D", (0, 0), (2.5, 0), 3),  # a half rounds up, not to the even number
        ("EUC_2D", (0, 0), (1, 1), 1),
        ("CEIL_2D", (0, 0), (1, 1), 2),
        ("CEIL_2D", (0, 0), (3, 4), 5),
        ("ATT", (0, 0), (30, 10), 10),
        ("ATT", (0, 0), (30, 11), 11),
        ("GEO", (0, 0), (0, 1), 112),  # a degree of the equator is 111.3 km
        ("GEO", (0, 0), (0, 0.59), 110),  # 59 minutes: rounding the degrees would give 36
        ("GEO", (0, -0.3), (0, 0.3), 112),
        ("GEO", (10.1, 20.2), (10.1, 20.2), 1),
    ],
)
def test_distances_by_hand(kind, a, b, expected):
    assert distance(kind, a, b) == expected


@given(*[st.tuples(st.integers(0, 9999), st.integers(0, 9999))] * 2)
def test_att_is_the_formula_of_tsplib95(a, b):
    real = math.sqrt(((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) / 10)
    nearest = int(real + 0.5)
    assert distance("ATT", a, b) == (nearest + 1 if nearest < real else nearest)


@pytest.mark.parametrize(
    "layout", ["FULL_MATRIX", *map("".join, itertools.product(["UPPER", "LOWER"], ["_", "_DIAG_"], ["ROW", "COL"]))]
)
def test_every_matrix_format(layout):
    matrix = np.triu(np.random.default_rng(0).permutation(25).reshape(5, 5), 1)
    matrix += matrix.T
    cells = [(j, i) if "COL" in layout else (i, j) for i in range(5) for j in range(5)]
    if layout != "FULL_MATRIX":
        cells = [(i, j) for i, j in cells if ("DIAG" in layout if i == j else (i < j) == ("UPPER" in layout))]
    numbers = " ".join(str(9999 if i == j else matrix[i, j]) for i, j in cells).replace(" ", "\n", 2)
    text = f"DIMENSION: 5\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{numbers}"
    assert all_distances(file_of(text)) == matrix.tolist()


def test_cities_are_drawn_where_the_file_says_or_else_by_their_distances():
    shown = file_of(MATRIX + "DISPLAY_DATA_SECTION\n1 7 7\n2 8 8\n3 9 1\nEOF")
    assert all_distances(shown) == SIDES and read_tsplib(shown).places().tolist() == [[7, 7], [8, 8], [9, 1]]
    places = read_tsplib(file_of(MATRIX)).places()
    assert np.linalg.norm(places[:, None] - places, axis=2) == pytest.approx(np.array(SIDES))
    on_earth = read_tsplib(file_of(TRIANGLE.replace("EUC_2D", "GEO").replace("3 3 4", "3 50.30 -4")))
    assert on_earth.places()[2] == pytest.approx([-4, 50.5], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (TRIANGLE, "3 3 4\n", "", "line 8: NODE_COORD_SECTION has 2 cities, but DIMENSION 3 needs 3"),
        (TRIANGLE, "EOF", "4 1 1\n5 2 2", "line 10: NODE_COORD_SECTION has 5 cities"),
        (TRIANGLE, "2 3 0", "2 3", "line 8: expected three numbers"),
        (TRIANGLE, "2 3 0", "2 3,5 0", "line 8: '3,5' is not a number"),
        (TRIANGLE, "2 3 0", "2 nan 0", "line 8: 'nan' is not a number"),
        (TRIANGLE, "2 3 0", "1 3 0", "line 8: city 1 was given already, on line 7"),
        (TRIANGLE, "1 0 0", "0 0 0", "line 7: cities are numbered from 1 to 3"),
        (TRIANGLE, "TYPE: TSP", "TYPE: ATSP", "line 3: TYPE is 'ATSP'"),
        (TRIANGLE, "EUC_2D", "EUC_3D", "line 5: EDGE_WEIGHT_TYPE is 'EUC_3D'; supported: EUC_2D"),
        (TRIANGLE, "DIMENSION: 3", "DIMENSION: 100001\nrubbish\n1", "line 4: DIMENSION must be from 2 to 100,000"),
        (TRIANGLE, "DIMENSION: 3", "DIMENSION: 3\nDIMENSION: 4", "line 5: 'DIMENSION' was given already, on line 4"),
        (TRIANGLE, "DIMENSION: 3\n", "", "line 9: the file ends without DIMENSION"),
        (TRIANGLE, "NODE_COORD_SECTION\n", "", "line 6: expected a TSPLIB keyword"),
        (TRIANGLE, "EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "line 10: fixed edges"),
        (TRIANGLE, "EOF", "EDGE_DATA_SECTION\n1 2\n-1", "line 10: 'EDGE_DATA_SECTION' is not supported"),
        (MATRIX, "5 4 0", "5 6 0", "line 8: the matrix is asymmetric: city 3 to 2 is 6, but the way back is 4"),
        (MATRIX, "5 4 0", "5 4", "line 8: EDGE_WEIGHT_SECTION has 8 distances as FULL_MATRIX"),
        (MATRIX, "FULL_MATRIX", "UPPER_ROW", "line 7: EDGE_WEIGHT_SECTION has 9 distances as UPPER_ROW"),
        (MATRIX, "0 3 5", "0 3.5 5", "line 6: TSPLIB's distances are whole"),
        (MATRIX, "EXPLICIT", "GEO", "line 5: distances are listed, but EDGE_WEIGHT_TYPE is GEO"),
        (MATRIX, "DIMENSION: 3", "DIMENSION: 90000", "line 2: a matrix of distances may have at most 3,000"),
        (PATH, "", "", "line 1: expected a TSPLIB keyword"),
    ],
)
def test_a_faulty_tsplib_file_is_refused_with_its_line(text, old, new, message):
    with pytest.raises(ValueError) as caught:
        read_tsplib(file_of(text.replace(old, new)))
    assert str(caught.value).startswith(f"a.txt, {message}")


@pytest.mark.parametrize(
    ("header", "more"),
    [
        ("p col 4 3", ""),
        ("p edges 4 3\nn 1 7", "c the end"),
        ("p edge 4 6", ""),
        ("p edge 4 6", "e 2 1\ne 2 3\ne 4 3"),
        ("p edge 4 3", "e 2 1\ne 2 3\ne 4 3"),
        ("p edge 4 4", "e 2 2"),
    ],
)
def test_dimacs_as_it_is_published(header, more):
    graph = read_dimacs(file_of(PATH.replace("p edge 4 3", header) + more))
    assert (graph.n, graph.edges.tolist()) == (4, [[0, 1], [1, 2], [2, 3]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("e 3 4\n", "", "line 4: the file ends after 2 edges, but line 2 says 3"),
        ("4 3\ne 1 2\ne 3 2", "4 6\ne 1 2\ne 2 1", "line 5: the file ends after 3 edges, but line 2 says 6"),
        ("e 3 4", "e 3 4\ne 1 4", "line 6: the file ends after 4 edges"),
        ("e 3 4", "e 3", "line 5: expected 'e VERTEX VERTEX'"),
        ("e 3 4", "e 3 5", "line 5: vertices are numbered from 1 to 4"),
        ("e 1 2", "e 0 2", "line 3: vertices are numbered from 1 to 4"),
        ("e 1 2", "1 2", "line 3: a line of a DIMACS graph starts with"),
        ("e 1 2", "p edge 5 3", "line 3: there is a 'p' line already"),
        ("p edge 4 3\n", "", "line 2: an edge comes before"),
        ("p edge", "p cnf", "line 2: the format is 'cnf'"),
        ("edge 4", "edge 1000001", "line 2: a graph must have from 2 to 1,000,000"),
        (PATH, "", "line 1: the file ends without"),
    ],
)
def test_a_faulty_dimacs_file_is_refused_with_its_line(old, new, message):
    with pytest.raises(ValueError) as caught:
        read_dimacs(file_of(PATH.replace(old, new)))
    assert str(caught.value).startswith(f"a.txt, {message}")


@given(st.sampled_from([(read_tsplib, TRIANGLE), (read_tsplib, MATRIX), (read_dimacs, PATH)]), st.data())
def test_a_damaged_file_is_read_or_refused_with_a_line(case, data):
    read, text = case
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start] + data.draw(st.text("019.-e :\né", max_size=3)) + text[start + data.draw(st.integers(0, 9)) :]
    )
    try:
        assert read(file_of(damaged)).n >= 2
    except ValueError as error:
        assert str(error).startswith("a.txt, line ")
