from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from queensweep.analysis.data.series import ConfigurationInfo, Multiple, find_series


def sweep(sizes, **values):
    """The configurations of one block, where "4n" is a multiple of the size."""
    found = {}
    for n, chosen in product(sizes, product(*values.values())):
        asked = dict(zip(values, chosen, strict=True))
        factors = {key: int(value[:-1]) for key, value in asked.items() if str(value).endswith("n")}
        params = asked | {key: factor * n for key, factor in factors.items()}
        configuration = ConfigurationInfo(str((n, params)), "ga", "1", n, params, {"multiples": []})
        found.setdefault(configuration.config, configuration).traits["multiples"].append(factors)
    return list(found.values())


def sizes_by_label(configurations):
    return {series.label: [member.n for member in series.members] for series in find_series(configurations)}


@pytest.mark.parametrize(
    ("sizes", "populations"),
    [
        ([8, 25, 30], [50, 100, "4n"]),
        ([25, 50], [50, 100, "4n"]),
        ([8, 16], ["2n", "4n"]),
        ([8, 16, 32], [50, 100, 200]),
        ([8, 16], ["3n", None]),
    ],
)
def test_a_block_is_read_back_as_it_was_written(sizes, populations):
    expected = {f"ga (population={str(value).lower()})": sizes for value in populations}
    assert list(sizes_by_label(sweep(sizes, population=populations)).items()) == list(expected.items())


def test_proportional_defaults_make_one_unlabelled_series():
    (series,) = find_series(sweep([8, 10, 12], patience=["5n"], max_iterations=["100n"], rate=[0.5]))
    assert series.label == "ga"
    assert series.settings == {"patience": Multiple(5), "rate": 0.5, "max_iterations": Multiple(100)}


def test_constants_that_happen_to_be_proportional_are_not_taken_for_a_multiple():
    configurations = sweep([8], population=[32]) + sweep([16], population=[64])
    assert sizes_by_label(configurations) == {"ga (population=32)": [8], "ga (population=64)": [16]}


VALUES = st.lists(st.sampled_from([0, 8, 16, 32, 64, "1n", "2n", "4n", None, "text"]), min_size=1, max_size=4)


@given(st.sets(st.sampled_from([4, 8, 16, 32]), min_size=1), VALUES, VALUES, st.randoms(use_true_random=False))
def test_series_hold_every_configuration_truthfully(sizes, first, second, random):
    configurations = [each for each in sweep(sizes, a=first, b=second) if random.random() < 0.9]
    found = find_series(configurations)
    assert {member.config for series in found for member in series.members} == {each.config for each in configurations}
    assert len({series.label for series in found}) == len(found)
    for series in found:
        for member in series.members:
            rules = series.settings.items()
            assert member.params == {k: v.factor * member.n if isinstance(v, Multiple) else v for k, v in rules}
