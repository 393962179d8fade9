from decimal import Decimal

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from queensweep.solvers import Parameter, PerQueen
from queensweep.sweeps import BadInput
from queensweep.sweeps.planning import grammar
from queensweep.sweeps.planning.seeds import Seeds, parse_seeds

COUNT = Parameter("population", int, 1, low=0, optional=True)
RATE = Parameter("rate", float, 0.5, low=0, high=1000)
CHOICE = Parameter("crossover", str, "none", choices=("cut-fill", "none"))
FLAG = Parameter("accept", bool, True)
TEXT = Parameter("label", str, "")
SIZE = Parameter("n", int, 8, low=1)
PATIENCE = Parameter("patience", int, PerQueen(1000), low=1)
BUDGET = Parameter("max_evaluations", int, None, low=1, optional=True)


def values(raw, parameter=COUNT, n=8):
    parsed = grammar.parse(grammar.Given(raw, "here"), parameter)
    return [grammar.resolve(value, n, parameter, "here") for value in parsed]


def seeds(raw):
    return parse_seeds(grammar.Given(raw, "here")).first(1000).tolist()


@pytest.mark.parametrize(
    ("raw", "parameter", "expected"),
    [
        ("8", COUNT, [8]),
        ("8,10,12", COUNT, [8, 10, 12]),
        ("50,100,200", COUNT, [50, 100, 200]),
        ("0,100", COUNT, [0, 100]),
        (" 8 .. 11 ", COUNT, [8, 9, 10, 11]),
        ("8..13:2", COUNT, [8, 10, 12]),
        ("8..64:x2", COUNT, [8, 16, 32, 64]),
        ("10..1000:X10", COUNT, [10, 100, 1000]),
        ("10..40:x1.5", COUNT, [10, 15, 22, 34]),
        ("4n, 4 N, n, 0.3n", COUNT, [32, 8, 2]),
        ("1n..4n:x2", COUNT, [8, 16, 32]),
        ("n..3n", COUNT, [8, 16, 24]),
        ("None,0", COUNT, [None, 0]),
        ("1e6, 1_000, 2.0", COUNT, [10**6, 1000, 2]),
        ("10,100,1000", BUDGET, [10, 100, 1000]),
        ("98..99,100..101", BUDGET, [98, 99, 100, 101]),
        ("1, 500", BUDGET, [1, 500]),
        ([8, "9..10", np.int64(11), Decimal("1e2")], COUNT, [8, 9, 10, 11, 100]),
        (range(4, 9, 2), COUNT, [4, 6, 8]),
        ("0.1..0.5:0.1", RATE, [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("0.80,.8,8e-1", RATE, [0.8]),
        (np.linspace(0.1, 0.9, 5), RATE, [0.1, 0.3, 0.5, 0.7, 0.9]),
        (["0.30000000000000004", 0.3, 1 / 3, 0.3000000000001], RATE, [0.3, 1 / 3, 0.3000000000001]),
        (np.geomspace(8, 64, 4), COUNT, [8, 16, 32, 64]),
        (10**17 + 1, COUNT, [10**17 + 1]),
        ("0,0.5,1", RATE, [0.0, 0.5, 1.0]),
        ("0, 1", RATE, [0.0, 1.0]),
        ("1e-3..1e-1:x10", RATE, [0.001, 0.01, 0.1]),
        ("Cut_Fill, none", CHOICE, ["cut-fill", "none"]),
        (["TRUE", False], FLAG, [True, False]),
        (["a, b", "none"], TEXT, ["a, b", "none"]),
        ("[swap,shift]", TEXT, ["swap", "shift"]),
        ("""['a, b', "c", d,]""", TEXT, ["a, b", "c", "d"]),
        ("f(x)", TEXT, ["f(x)"]),
        ("[8, 10..11, 4n]", COUNT, [8, 10, 11, 32]),
        ("[0,1]", RATE, [0.0, 1.0]),
        ("8,128", SIZE, [8, 128]),
        ("7, 500", PATIENCE, [7, 500]),
        (None, CHOICE, ["none"]),
    ],
)
def test_values(raw, parameter, expected):
    found = values(raw, parameter)
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected))


@pytest.mark.parametrize(
    ("raw", "parameter", "cause"),
    [
        ("0,8", RATE, "decimal takes a point"),
        ("0,2..0,8:0,2", RATE, "decimal takes a point"),
        ("1,000", COUNT, "thousands"),
        ("8..1,024", COUNT, "thousands"),
        ("250,500", BUDGET, "thousands"),
        ("10,500, 20,500", BUDGET, "thousands"),
        ("1..9,999", BUDGET, "thousands"),
        ("1.000..10.000:x10", COUNT, "thousands"),
        ("1.000", COUNT, "thousands"),
        ("8-30", COUNT, "8..30"),
        ("8–30", COUNT, "8..30"),
        ("30..8", COUNT, "backwards"),
        ("8...30", COUNT, "not a number"),
        ("8..", COUNT, "not a number"),
        ("8..30:0", COUNT, "step above 0"),
        ("0..30:x2", COUNT, "start above 0"),
        ("8..30:x1", COUNT, "factor above 1"),
        ("8..4n", COUNT, "mixes"),
        ("0.2..0.8", RATE, "needs a step"),
        ("8.5", COUNT, "not whole"),
        ("8,,9", COUNT, "empty"),
        ([], COUNT, "empty"),
        ("-1", COUNT, "from 0"),
        ("nan", RATE, "not a number"),
        (float("inf"), RATE, "not a number"),
        (True, COUNT, "not a number"),
        ("none", RATE, "not a number"),
        ("1e999", COUNT, "too large"),
        ("1..1e15", COUNT, "limit"),
        ("1..1000:x1.0000001", RATE, "limit"),
        ("cutfil", CHOICE, "did you mean 'cut-fill'"),
        ("2", FLAG, "true, false"),
        ("7,500", COUNT, "thousands"),
        ("12,500", PATIENCE, "thousands"),
        ("1,500", SIZE, "thousands"),
        ("[1,000]", COUNT, "thousands"),
        ("[8, [9]]", COUNT, "flat list"),
        ([8, [9]], COUNT, "flat list"),
        ("[]", COUNT, "empty"),
        ("[swap,shift", TEXT, "unmatched bracket"),
        ("choice(swap,shift)", TEXT, "write 'swap, shift'"),
        ("tune.choice(['cut-fill', 'none'])", CHOICE, "write 'cut-fill, none'"),
        ("{swap,shift}", TEXT, "write 'swap, shift'"),
        ("f(x,y)", TEXT, "split at its commas"),
        ("range(8,12)", SIZE, "write '8..11'"),
        ("np.logspace(-3,0,4)", RATE, "write '0.001, 0.01, 0.1, 1'"),
        ("uniform(0,1)", RATE, "a range 8..30"),
        ({"values": ["swap"]}, TEXT, "a table is not a value"),
        ([len], TEXT, "a function cannot be swept"),
    ],
)
def test_refusals_name_the_place_and_the_cause(raw, parameter, cause):
    with pytest.raises(BadInput, match=f"^here: .*{cause}"):
        values(raw, parameter)


@pytest.mark.parametrize("raw", [None, False, ["swap", None], object()])
def test_a_text_parameter_never_gets_the_printed_form_of_an_object(raw):
    with pytest.raises(BadInput, match="here takes text, not"):
        values(raw, TEXT)


@given(st.integers(0, 10**6), st.integers(0, 300), st.integers(1, 50))
def test_whole_ranges_are_pythons_with_the_end_included(first, length, step):
    assert values(f"{first}..{first + length}:{step}") == list(range(first, first + length + 1, step))


@given(st.integers(0, 999), st.integers(1, 99), st.integers(0, 40))
def test_decimal_ranges_are_exact(first, step, count):
    text = f"{first / 1000}..{(first + count * step) / 1000}:{step / 1000}"
    assert values(text, RATE) == [(first + k * step) / 1000 for k in range(count + 1)]


@given(st.integers(1, 99), st.integers(2, 10), st.integers(0, 12))
def test_geometric_ranges_reach_their_end(first, factor, count):
    assert values(f"{first}..{first * factor**count}:x{factor}") == [first * factor**k for k in range(count + 1)]


@example([11.999999999999886, 12.0])
@given(st.lists(st.floats(0, 1000), min_size=1, max_size=5))
def test_a_list_and_its_text_agree(numbers):
    """Both give each number, but for the noise of arithmetic, and nothing else."""
    found = values(numbers, RATE)
    assert found == values(", ".join(map(repr, numbers)), RATE) == values(repr(numbers), RATE)
    close = np.isclose(np.array(numbers)[:, None], found, rtol=1e-14, atol=0)
    assert close.any(axis=0).all() and close.any(axis=1).all()
    assert len(set(found)) == len(found)


@given(st.lists(st.text("ab ,[]'(=", min_size=1, max_size=6), min_size=1, max_size=4, unique=True))
def test_texts_survive_being_written_as_one_list(texts):
    assert values(grammar.as_list_text(texts), TEXT) == texts


@given(st.text("0123456789.,:xne-+_ *٣[]()", max_size=12) | st.text(max_size=8), st.sampled_from([COUNT, RATE, FLAG]))
def test_any_text_is_valid_values_or_bad_input(text, parameter):
    try:
        found = values(text, parameter)
    except BadInput as error:
        assert str(error).startswith("here: ")
    else:
        assert found
        assert all(value is None or (type(value) is parameter.kind and value >= 0) for value in found)


def test_a_number_counts_seeds_and_anything_else_names_them():
    assert seeds(3) == seeds("3") == seeds("0..2") == seeds(range(3)) == [0, 1, 2]
    assert seeds([3]) == seeds("[3]") == seeds("3..3") == [3]
    assert seeds("7, 1..2, 10..14:2") == [1, 2, 7, 10, 12, 14]
    assert parse_seeds(grammar.Given(range(10**9), "")).to_json() == [[0, 10**9]]
    for raw in (0, -1, "1,000", "2e9", "4n", "0..1e9:2"):
        with pytest.raises(BadInput):
            seeds(raw)


@given(st.sets(st.integers(0, 40)), st.sets(st.integers(0, 40)), st.integers(1, 20), st.integers(0, 40))
def test_seed_sets_behave_as_sets(one, other, count, start):
    a, b = Seeds.of(list(one)), Seeds.of(list(other))
    for found, expected in ((a | b, one | other), (a & b, one & other), (a - b, one - other)):
        assert found.edges.tolist() == Seeds.of(list(expected)).edges.tolist()
        assert len(found) == len(expected)
    assert a.first(count, start).tolist() == sorted(seed for seed in one if seed >= start)[:count]
    assert a.holds(np.arange(42)).tolist() == [seed in one for seed in range(42)]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 15)), min_size=1))
def test_seeds_that_are_named_twice_count_once(spans):
    intervals = [(first, first + size) for first, size in spans]
    every = sorted({seed for interval in intervals for seed in range(*interval)})
    assert len(Seeds.spanning(intervals)) == len(every)
    assert Seeds.spanning(intervals).first(100).tolist() == every
