"""The manual's examples run. The pages on solvers are tested beside the solvers; `console` blocks are not run."""

import ast
import os
import re
import shlex
import signal
import subprocess
import sys
import threading

import nbformat
import pandas as pd
import pytest
import typer
from commands import QUEENSWEEP, ROOT, has_rows, wait_until
from nbclient import NotebookClient

from queensweep.analysis.published.verdicts import cells, tally
from queensweep.sweeps.commands import app
from queensweep.sweeps.planning.blocks import Overrides
from queensweep.sweeps.plugins import make_own_plan

PAGES = [ROOT / "README.md", ROOT / "results" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p) and "solvers" not in p.name], ids=lambda p: p.stem)
def test_examples(page, tmp_path):
    environment = os.environ | {"PATH": os.path.dirname(QUEENSWEEP) + os.pathsep + os.environ["PATH"]}
    for language, code in examples(page):
        if language == "toml" or re.match(r"# \w+\.py\n", code):
            (tmp_path / code.split()[1]).write_text(code, encoding="utf-8")
        else:
            command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.stem)
def test_the_commands_that_head_an_example_are_valid(script, monkeypatch):
    monkeypatch.chdir(ROOT)
    heading = ast.get_docstring(ast.parse(script.read_text(encoding="utf-8"))).replace("\\\n", "")
    for line in re.findall(r"queensweep run (.*)", heading):
        flags = typer.main.get_command(app).commands["run"].make_context("run", shlex.split(line)).params
        given = {key: flags[key] or () for key in ("solver", "problem", "settings")}
        overrides = Overrides(**given, n=flags["n"], max_evaluations=flags["max_evaluations"])
        assert make_own_plan(overrides.applied_to(flags["sweep"]), overrides).requests


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_verdicts_quoted_are_those_committed():
    table = pd.read_csv(ROOT / "results/published/report/tables/verdicts.csv")
    page = (ROOT / "docs" / "published-figures.md").read_text(encoding="utf-8")
    for row in table.to_dict("records"):
        row["published"] = row["published"] if row["kind"] in ("range", "growth") else float(row["published"])
        assert f"| {' | '.join(cells(row).values())} |" in page
    assert tally(table) in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_tutorial_runs_with_one_progress_bar_per_sweep(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "tutorial.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if output["output_type"] == "display_data"]
    assert sum("runs/s" in data["text/plain"] for data in shown) == 2
    assert sum("image/png" in data for data in shown) == 1
    assert [output["text"] for output in outputs if output["output_type"] == "stream"] == [
        "1,200 of 2,000 runs are already in results/tutorial.\n"
    ]
    assert "wander" in (tmp_path / "results/tutorial/report/index.html").read_text(encoding="utf-8")


def test_a_notebook_can_interrupt_an_endless_run_on_ray_and_go_on(tmp_path):
    endless = "sweeps.run({'solver': 'random-search', 'n': '4,99', 'seeds': 1, 'max_iterations': 'none'}"
    sources = [
        f"from queensweep import sweeps\n{endless}, out='out', engine='ray', workers=2)",
        "len(sweeps.run({'solver': 'row-climb', 'seeds': 100}, out='out', engine='ray', progress=False))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    client = NotebookClient(notebook, timeout=200, allow_errors=True, resources={"metadata": {"path": tmp_path}})

    def interrupt():
        wait_until(lambda: has_rows(tmp_path / "out"))
        os.kill(client.km.provisioner.pid, signal.SIGINT)

    threading.Thread(target=interrupt).start()
    (bar, error), (result,) = (cell["outputs"] for cell in client.execute().cells)
    assert "1/2 runs" in bar["data"]["text/plain"]
    assert "repeat the command to resume" in error["evalue"]
    assert result["data"]["text/plain"] == "100"
