from textwrap import dedent

import numpy as np
import pytest

from queensweep.solvers.contract import Batch
from queensweep.solvers.parameters import Budget
from queensweep.sweeps import plugins


@pytest.fixture(autouse=True)
def no_idle_workers():
    yield
    plugins.close()


@pytest.fixture
def write(tmp_path):
    """Writes a file of the user's."""

    def write(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text).lstrip("\n"))
        return file

    return write


@pytest.fixture
def load(tmp_path, write):
    """Loads the function `solve` from the given source."""

    def load(text):
        write("mine.py", text)
        return plugins.load("mine.py:solve", tmp_path)

    return load


@pytest.fixture
def run():
    """Runs a batch, with defaults for the parameters not given."""

    def run(solver, seeds=(0,), n=8, traced=0, live=None, seconds=float("inf"), **given):
        budget = Budget(**{name: given.pop(name) for name in Budget._fields if name in given})
        params = {parameter.name: parameter.default for parameter in solver.parameters} | given
        return solver.run(Batch(n, params, budget, np.array(seeds, np.int64), traced, seconds), live)

    return run
