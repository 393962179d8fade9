from queensweep import sweeps

SOURCE = """
import random, numba, numpy as np

@numba.njit
def draws():
    return np.random.random(), random.random()

def jitted(search):
    for name, value in zip("ab", draws()):
        search.record(name, value)
"""


def test_numbas_own_generators_are_seeded_for_each_run(tmp_path):
    (tmp_path / "jitted.py").write_text(SOURCE)
    sweep = {"solver": f"{tmp_path / 'jitted.py'}:jitted"}
    first = sweeps.run(sweep, seeds=4, out=tmp_path / "first", progress=False)[["a", "b"]]
    later = sweeps.run(sweep, seeds=[3], out=tmp_path / "later", progress=False)[["a", "b"]]
    assert later.values.tolist() == first.values[3:].tolist()
    assert len(set(first.values.ravel())) == 8
