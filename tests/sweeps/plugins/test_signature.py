from functools import partial, wraps
from typing import Annotated, Literal, Optional

import numpy as np
import pytest

from queensweep.solvers.parameters import Parameter, PerQueen
from queensweep.sweeps.errors import BadInput
from queensweep.sweeps.plugins.freezing.names import TAKEN
from queensweep.sweeps.plugins.freezing.signature import describe_solver
from queensweep.sweeps.store.column_names import NEW_IN_FORMAT_2
from queensweep.sweeps.store.schema import RUNS

FIVE_N = PerQueen(5)
HALF = np.float64(0.5)


def test_parameters_come_from_the_signature():
    def solve(
        search: "NotImported",  # noqa: F821
        needed: float,
        whole: int = 1e4,
        rate: float = 1,
        flag=True,
        word="a",
        half=HALF,
        limit: int | None = 3,
        unset=None,
        old: Optional["float"] = None,
        quoted: "Literal['x', 'y'] | None" = "y",
        bounded: Annotated[float, (0, 1), "a share"] = 0.5,
        patience=FIVE_N,
        weights=(1, 2),
        *rest,
        key: list[int] | None = None,
        **more,
    ):
        """First line.

        Second."""

    description = describe_solver(solve)
    assert (description.name, description.source) == ("solve", "First line.")
    assert description.parameters == (
        Parameter("needed", float, None, required=True),
        Parameter("whole", int, 10_000),
        Parameter("rate", float, 1.0),
        Parameter("flag", bool, True),
        Parameter("word", str, "a"),
        Parameter("half", float, 0.5),
        Parameter("limit", int, 3, optional=True),
        Parameter("unset", int, None, optional=True),
        Parameter("old", float, None, optional=True),
        Parameter("quoted", str, "y", choices=("x", "y"), optional=True),
        Parameter("bounded", float, 0.5, "a share", low=0, high=1),
        Parameter("patience", int, FIVE_N),
    )
    assert [type(parameter.default) for parameter in description.parameters[1:3]] == [int, float]


def test_a_refused_value_or_keyword_can_be_explained():
    description = describe_solver(lambda search, heat=100, rate=0.5, sizes=(1, 2): None)
    assert list(description.hints) == ["heat"]
    assert "annotate it as float" in description.hints["heat"]
    assert "its type, tuple, cannot be swept" in description.unsweepable["sizes"]


def test_a_literal_number_reaches_the_solver_as_a_number(load, run):
    solver = load("""
        from __future__ import annotations
        def solve(search, k: Literal[1, 2, 4] = 2):
            search.record("twice", k * 2)
    """)
    assert solver.parameters == (Parameter("k", str, "2", choices=("1", "2", "4")),)
    assert run(solver, k="4").metrics["twice"] == [8]


def climb(search, patience: int = 5): ...


class Climber:
    def __call__(self, search, patience: int = 7): ...

    def method(self, search, patience: int = 8): ...


@wraps(climb)
def decorated(*arguments, **keywords): ...


@pytest.mark.parametrize(
    ("solver", "alias", "name", "default"),
    [
        (climb, "other", "climb", 5),
        (decorated, "", "climb", 5),
        (partial(climb, patience=6), "", "climb", 6),
        (partial(climb, patience=6), "quick", "quick", 6),
        (Climber(), "", "Climber", 7),
        (Climber().method, "", "method", 8),
        (lambda search, patience=9: None, "", "lambda", 9),
        (lambda search, patience=9: None, "short", "short", 9),
    ],
)
def test_any_callable_has_a_name_and_parameters(solver, alias, name, default):
    description = describe_solver(solver, alias)
    assert (description.name, description.parameters) == (name, (Parameter("patience", int, default),))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def solve(): pass", "takes `search` as its first argument"),
        ("def solve(*, search): pass", "takes `search` as its first argument"),
        ("def solve(search, k): pass", "'k' needs a default"),
        ("def solve(search, k: list): pass", "'k' needs a default"),
        ("def solve(search, k: int = 0.5): pass", "0.5, does not fit"),
        ("def solve(search, k: 'Literal[1]' = 2): pass", "2, does not fit"),
        ("def solve(search, k: 'Missing' = 2): pass", "Missing, cannot be read"),
        ("def solve(search): yield", "no yield"),
        ("async def solve(search): pass", "or async"),
        *[(f"def solve(search, {name}=1): pass", f"named '{name}'") for name in ("N", "seeds", "name", "max_seconds")],
    ],
)
def test_an_unusable_signature_is_refused_with_its_place(source, message):
    exec(compile("\n" + source, "mine.py", "exec"), namespace := {})
    with pytest.raises(BadInput, match=rf"^solve \(mine.py, line 2\): .*{message}"):
        describe_solver(namespace["solve"])


@pytest.mark.parametrize(("solver", "message"), [(Climber, "this is a class"), (3, "of type int")])
def test_what_is_no_function_is_refused(solver, message):
    with pytest.raises(BadInput, match=message):
        describe_solver(solver)


def test_every_stored_column_is_taken():
    assert set(RUNS.names) - set(NEW_IN_FORMAT_2) <= TAKEN.keys()
