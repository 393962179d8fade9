import re
import shutil
import subprocess

import numpy as np
import pytest
from analysis.simulated import geometric, runs_of, three_solvers, together, unsolved
from commands import queensweep

from queensweep import analysis, sweeps


def test_the_best_is_bold_with_those_that_cannot_be_told_from_it():
    rng = np.random.default_rng(0)
    means = {"a": 100, "b": 102, "c": 900}
    runs = together(*(runs_of(geometric(rng, mean, 200), solver=name, cap=2000) for name, mean in means.items()))
    for measure in ("ert", "time", "median"):
        lines = analysis.paper_table(runs, "markdown", measure=measure).splitlines()
        assert lines[0] == "| solver | n = 8 |"
        assert ["**" in line for line in lines[2:5]] == [True, True, False]


def test_costs_are_the_default_where_nothing_is_solved_and_take_a_deviation():
    runs = together(unsolved([1.0, 3.0] * 10), unsolved([7.0, 9.0] * 10, solver="b"))
    lines = analysis.paper_table(runs, "markdown", spread="deviation").splitlines()
    assert lines[2:4] == ["| a | **2** ± 1.026 |", "| b | 8 ± 1.026 |"]
    assert lines[-1].startswith("Mean best cost at equal evaluations, with the standard deviation")


def test_an_unknown_measure_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="no measure 'speed'; choose from ert, time"):
        analysis.paper_table(runs_of([1]), measure="speed")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_latex_tables_compile_and_fit_the_page(tmp_path):
    awkward = runs_of([5, 50], solver="[x]_&%$#{}~^\\" + "W" * 30, gene_mutation_rate=0.005)
    problems = [
        unsolved([-1234.5, -1200.0], problem=("knapsack", {"instance": k}), solver=s) for k in range(9) for s in "ab"
    ]
    sizes = three_solvers(seeds=20, sizes=range(8, 21, 2))
    tables = [analysis.paper_table(sizes, measure=measure) for measure in ("ert", "time", "success", "median")]
    tables += [analysis.paper_table(together(*problems)), analysis.paper_table(awkward)]
    tables += ["\\noindent" + analysis.format_summary(analysis.summarize(sizes.query("n == 20")), "latex")]
    body = "\n\n".join(tables)
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\n\\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert re.findall("Overfull.*", done.stdout) == []


def test_the_command_prints_a_papers_table_or_chosen_columns(tmp_path):
    sweeps.run({"solver": "row-climb,steepest", "n": "8,10", "seeds": 20}, out=tmp_path, progress=False)
    table = queensweep("summary", tmp_path, "--format", "markdown", "--measure", "success", "--spread", "none").stdout
    assert table.splitlines()[::2][:2] == ["| solver | n = 8 | n = 10 |", "| row-climb | **100%** | **100%** |"]
    assert queensweep("summary", tmp_path, "--format", "csv", "--columns", "n,runs").stdout.startswith("n,runs\n8,20")
    assert "did you mean 'runs'" in queensweep("summary", tmp_path, "--columns", "rns", status=2).stderr
