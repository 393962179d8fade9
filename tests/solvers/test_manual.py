"""docs/solvers.md says what the code does."""

import re
from pathlib import Path

import pytest

from queensweep import solvers
from queensweep.solvers import toolkit

ROOT = Path(__file__).parents[2]


def manual():
    return (ROOT / "docs" / "solvers.md").read_text(encoding="utf-8")


def allowed(parameter):
    high = f"`{parameter.at_most}`" if parameter.at_most else parameter.high
    if parameter.kind is bool:
        return "true, false"
    span = f"{parameter.low} or more" if high is None else f"{parameter.low} to {high}"
    return ", ".join(parameter.choices or [span]) + (", none" if parameter.optional else "")


def parameter_table(solver):
    budget = solver.default_budget["max_iterations"]
    budget = f"{budget:,}" if isinstance(budget, int) else budget
    lines = [f"An iteration is {solver.iteration}. The default budget is {budget} iterations."]
    if solver.parameters:
        lines += ["", "| parameter | default | allowed | meaning |", "|---|---|---|---|"]
    lines += [f"| `{p.name}` | {str(p.default).lower()} | {allowed(p)} | {p.help} |" for p in solver.parameters]
    return "\n".join(lines)


@pytest.mark.parametrize("name", solvers.NAMES)
def test_each_solver_has_its_true_parameters(name):
    section = manual().split(f"### `{name}`\n")[1].split("\n#")[0]
    assert f"\n{parameter_table(solvers.get(name))}\n\n" in section


def test_the_example_is_the_tested_one():
    (shown,) = re.findall(r"```python\n(from queensweep.solvers import toolkit.*?)```", manual(), re.DOTALL)
    assert shown in (ROOT / "examples" / "compiled_solver.py").read_text(encoding="utf-8")


def test_the_whole_toolkit_is_described():
    section = manual().split("## Writing a compiled solver")[1]
    assert [name for name in toolkit.__all__ if not re.search(rf"`{name}\b", section)] == []


@pytest.mark.parametrize("name", solvers.NAMES)
def test_each_solver_is_listed_with_what_it_counts(name):
    (row,) = [line for line in manual().splitlines() if line.startswith(f"| [`{name}`]")]
    assert row.endswith(f"| {solvers.get(name).counts} |")
