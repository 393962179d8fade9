from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from queensweep.solvers import Parameter
from queensweep.sweeps import BadInput, Sweep
from queensweep.sweeps.planning.blocks import Overrides
from queensweep.sweeps.planning.grammar import Given
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.space import Axis, SettingSpace, sobol_points


def axis(text, kind=float, **more):
    return Axis.parse(Given(text, "here"), Parameter("x", kind, None, optional=True, **more))


def plan(solver, *settings, sample=64, **flags):
    return make_plan(Sweep(solver=solver), Overrides(settings=settings, sample=sample, **flags))


def column(found, key):
    return [c.values[key] for c in found.requests]


SPACE = SettingSpace(
    {
        "linear": axis("0.9..1.0"),
        "narrow": axis("0.99999..1:log"),
        "log": axis("0.01..10:log"),
        "whole": axis("-3..7", int),
        "whole log": axis("4..400:log", int),
        "multiple": axis("0.5n..8n:log", int),
        "mixed": axis("none,1,100..1000:log", int),
        "choice": axis("a,c", str, choices=("a", "b", "c")),
    }
)


@given(st.lists(st.floats(0, 1), min_size=8, max_size=8))
def test_a_setting_maps_back_to_a_point_that_gives_it_again(point):
    setting = SPACE.setting_at(point)
    assert SPACE.setting_at(SPACE.point_of(setting)) == setting
    assert 0.9 <= setting["linear"] <= 1 and 0.99999 <= setting["narrow"] <= 1 and 0.01 <= setting["log"] <= 10
    assert setting["whole"] in range(-3, 8) and setting["whole log"] in range(4, 401)
    assert 0.5 <= setting["multiple"].factor <= 8


def test_a_value_outside_the_space_has_no_point():
    with pytest.raises(ValueError, match="not among"):
        SPACE.point_of({"linear": 0.5})


def test_each_whole_number_and_each_decade_has_an_equal_share():
    settings = SettingSpace({"whole": axis("1..4", int), "log": axis("0.001..10:log")}).sample(64)
    assert Counter(setting["whole"] for setting in settings) == dict.fromkeys([1, 2, 3, 4], 16)
    assert Counter(np.floor(np.log10(setting["log"])) for setting in settings) == dict.fromkeys([-3, -2, -1, 0], 16)


def test_points_fill_the_square_evenly():
    cells = (np.array(sobol_points(64, 2)) * 8).astype(int)
    assert len(np.unique(cells, axis=0)) == 64


def test_a_sample_never_changes_and_a_larger_one_holds_it():
    settings = "temperature=0.01..10:log", "cooling=0.9..1.0"
    few, many = plan("annealing", *settings, sample=3), plan("annealing", *reversed(settings))
    assert list(zip(column(few, "temperature"), column(few, "cooling"), strict=True)) == [
        (2.7, 0.91125),
        (0.08538, 0.96125),
        (0.01518, 0.93625),
    ]
    assert len(many.requests) == 64 and list(many.requests)[:3] == list(few.requests)


def test_every_setting_is_tried_at_every_size_on_every_instance():
    found = plan("steady-ga", "population=1n..8n", "instance=0..2", sample=8, problem="tsp", n="10,20")
    assert len(found.requests) == 8 * 3 * 2
    assert set(Counter(c.traits.multiples[0]["population"] for c in found.requests).values()) == {6}


def test_an_interval_of_a_problem_is_drawn_too():
    found = plan("one-plus-one", "threshold=0.1..0.3", sample=8, problem="four-peaks", n=40)
    assert len({c.problem_values["threshold"] for c in found.requests}) == 8


def test_invalid_corners_are_skipped():
    found = plan("steady-ga", "population=2..50:log", "tournament=2..50:log")
    assert 16 < len(found.requests) < 48 and found.notes[0].startswith("Skipped")
    assert all(c.values["tournament"] <= c.values["population"] for c in found.requests)


def test_an_idle_parameter_is_not_varied():
    found = plan("ga", "selection=tournament,rank", "tournament=3..50")
    assert [c.values["tournament"] for c in found.requests if c.values["selection"] == "rank"] == [2]
    assert len(found.requests) > 20
    assert len(plan("ga", "selection=rank", "tournament=3..50").requests) == 1


@pytest.mark.parametrize(
    ("setting", "sample", "message"),
    [
        ("cooling=0.9..1.0", None, r"needs a step, as in 0.9..1.0:0.02, or .* --sample"),
        ("temperature=0.01..10:log", None, r"as in 0.01..10:x2, or .* --sample"),
        ("temperature=0..10:log", 8, "a start above 0"),
        ("cooling=0.9..1.1", 8, "1.1 is out of range"),
        ("cooling=1..0.5", 8, "backwards"),
        ("cooling=0.9..1.0", 0, "--sample: 0 is out of range"),
        ("cooling=0.9..1.0", "4,8", "give one number"),
    ],
)
def test_mistakes(setting, sample, message):
    with pytest.raises(BadInput, match=message):
        plan("annealing", setting, sample=sample)
