"""The compiled GA operators: worked examples, properties, and the textbook versions."""

from collections import Counter
from functools import partial
from itertools import permutations, product
from unittest.mock import patch

import numpy as np
import pytest
import twin_operators as twin
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from queensweep.solvers import native
from queensweep.solvers.native.primitives import blank
from queensweep.solvers.operators import crossover
from queensweep.solvers.operators.crossover import CROSSOVERS, cross
from queensweep.solvers.operators.mutation import MUTATIONS, invert, mutate
from queensweep.solvers.runtime.seed_loop import RUN
from queensweep.solvers.runtime.stream import seed_stream

GUARD = 222


@native.kernel
def seeded_cross(n, seed, kind, cuts, first, second, child, marks):
    run = blank(RUN)
    run.n, run.seed = n, seed
    seed_stream(run)
    cross(run, kind, cuts, first, second, child, marks)


@native.kernel
def seeded_mutate(seed, kind, genes, low, high):
    run = blank(RUN)
    run.seed = seed
    seed_stream(run)
    mutate(run, kind, genes, low, high)


def child_of(kind, first, second, cuts=(0, 0), seed=0, parent_type=np.uint8, child_type=np.uint8):
    n, parents = len(first), np.array([first, second], parent_type)
    child, marks = np.full(n + 2, GUARD, child_type), np.full(4 * n + 5, GUARD, child_type)
    native.call(seeded_cross, n, seed, CROSSOVERS.index(kind), cuts, *parents, child, marks)
    assert parents.tolist() == [list(first), list(second)]
    assert child[-1] == marks[-1] == GUARD
    return child[:n].tolist()


def mutant_of(kind, genes, low, high, seed=0):
    genes = np.array(genes, np.uint8)
    native.call(seeded_mutate, seed, MUTATIONS.index(kind), genes, low, high)
    return genes.tolist()


def digits(text):
    return [int(digit) for digit in text]


@pytest.mark.parametrize(
    ("kind", "cuts", "one", "other"),
    [
        ("cut-fill", (3, 0), "012867543", "826013457"),
        ("pmx", (3, 6), "821345607", "062715438"),
        ("order", (3, 6), "271345608", "236715480"),
        ("cycle", (0, 0), "026315478", "812745603"),
        ("none", (0, 0), "012345678", "826715403"),
    ],
)
def test_worked_crossovers(kind, cuts, one, other):
    first, second = digits("012345678"), digits("826715403")
    assert child_of(kind, first, second, cuts) == digits(one)
    assert child_of(kind, second, first, cuts) == digits(other)


@pytest.mark.parametrize(
    ("kind", "mutant"), [("swap", "042315678"), ("insert", "014235678"), ("inversion", "043215678")]
)
def test_worked_mutations(kind, mutant):
    assert mutant_of(kind, range(9), 1, 4) == digits(mutant)


@st.composite
def matings(draw):
    n = draw(st.integers(2, 12) | st.integers(23, 26) | st.integers(60, 70))
    low = draw(st.integers(0, n - 2))
    return draw(st.permutations(range(n))), draw(st.permutations(range(n))), low, draw(st.integers(low + 1, n - 1))


@pytest.mark.parametrize("kind", CROSSOVERS)
@given(matings(), st.integers(0, 99))
def test_a_child_is_a_permutation_and_equal_parents_breed_true(kind, mating, seed):
    first, second, low, high = mating
    cuts = (high, 0) if kind == "cut-fill" else (low, high)
    assert sorted(child_of(kind, first, second, cuts, seed)) == sorted(first)
    assert child_of(kind, first, first, cuts, seed) == first or kind == "order"


@pytest.mark.parametrize("types", [(np.uint8, np.uint8), (np.int32, np.int32), (np.int64, np.uint16)])
@given(matings())
def test_crossovers_are_the_textbook_ones(types, mating):
    first, second, low, high = mating
    parents = np.array(first), np.array(second)
    assert child_of("cut-fill", first, second, (high, 0), 0, *types) == twin.cut_fill(*parents, high).tolist()
    assert child_of("pmx", first, second, (low, high), 0, *types) == twin.pmx(*parents, low, high).tolist()
    assert child_of("order", first, second, (low, high), 0, *types) == twin.order(*parents, low, high).tolist()
    assert child_of("cycle", first, second) == twin.cycle(*parents).tolist()


@given(matings())
def test_cut_fills_own_loops_for_few_genes_are_right_too(mating):
    first, second, _, cut = mating
    parents, n = np.array([first, second]), len(first)
    child, scratch = np.zeros((2, 4 * n), np.int64)
    with patch.object(crossover, "has_vector_sieve", lambda: True):
        crossover.cut_fill(*parents, child, scratch, n, cut)
    assert child[:n].tolist() == twin.cut_fill(*parents, cut).tolist()


@pytest.mark.parametrize("kind", MUTATIONS)
@given(matings(), st.integers(0, 99))
def test_a_mutation_rearranges_only_its_segment(kind, mating, seed):
    genes, _, low, high = mating
    mutant = mutant_of(kind, genes, low, high, seed)
    assert sorted(mutant) == sorted(genes)
    assert mutant[:low] + mutant[high + 1 :] == genes[:low] + genes[high + 1 :]
    if kind != "scramble":
        expected = np.array(genes)
        twin.mutate(twin.MUTATIONS.index(kind), expected, low, high)
        assert mutant == expected.tolist()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32])
@pytest.mark.parametrize("call", [partial(native.call, invert), invert], ids=["compiled", "plain"])
def test_a_segment_of_any_length_is_reversed(call, dtype):
    for high in range(3, 80):
        genes = np.arange(100, dtype=dtype)
        call(genes, 3, high)
        assert genes.tolist() == [0, 1, 2, *range(high, 2, -1), *range(high + 1, 100)]


def assert_drawn_from(sample, equally_likely):
    seen, weights = Counter(map(tuple, sample)), Counter(map(tuple, equally_likely))
    assert set(seen) == set(weights)
    expected = [weight * len(sample) / weights.total() for weight in weights.values()]
    assert chisquare([seen[outcome] for outcome in weights], expected).pvalue > 1e-4


def merged(parents, coins):
    child = []
    for coin in coins:
        child.append(next(value for value in parents[coin] if value not in child))
    return child


def test_merge_tosses_a_fair_coin_for_each_gene():
    parents = digits("0123456"), digits("3062415")
    sample = [child_of("merge", *parents, seed=seed) for seed in range(4000)]
    assert_drawn_from(sample, [merged(parents, coins) for coins in product((0, 1), repeat=7)])


def test_the_worked_merge_can_happen():
    parents = digits("012345678"), digits("826715403")
    assert merged(parents, digits("011001101")) == digits("082136745")
    assert any(child_of("merge", *parents, seed=seed) == digits("082136745") for seed in range(3000))


def test_scramble_gives_every_order_alike():
    sample = [mutant_of("scramble", range(6), 1, 4, seed)[1:5] for seed in range(3000)]
    assert_drawn_from(sample, permutations(range(1, 5)))
