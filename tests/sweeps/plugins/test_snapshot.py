"""Solvers named by text: what is found, what is frozen, and what makes a new version."""

import os
import pickle
import py_compile
import shutil
import sys

import pytest

from queensweep.sweeps import plugins
from queensweep.sweeps.errors import BadInput

PROJECT = {
    "mine.py": """
        import helper
        def solve(search):
            from tools.deep import inner
            import spaced.leaf
            search.record("sum", helper.A + inner.B + inner.shared.C + spaced.leaf.D)
            search.record("here", __file__.endswith("mine.py"))
    """,
    "helper.py": "import mine\nA = 1",
    "tools/__init__.py": "",
    "tools/shared.py": "C = 100",
    "tools/deep/__init__.py": "",
    "tools/deep/inner.py": "from .. import shared\nB = 10",
    "spaced/leaf.py": "D = 1000",
    "unrelated.py": "",
}


@pytest.fixture
def project(tmp_path, write):
    for name, text in PROJECT.items():
        write(f"project/{name}", text)
    return tmp_path / "project"


def test_a_solver_runs_without_its_files(project, run):
    solver = pickle.loads(pickle.dumps(plugins.load("mine.py:solve", project)))
    plugins.close()
    shutil.rmtree(project)
    assert run(solver).metrics == {"sum": [1111], "here": [1]}
    assert not {"mine", "helper", "tools"} & sys.modules.keys()


def test_only_an_edit_to_what_it_imports_makes_a_new_version(project):
    versions = [plugins.load("mine.py:solve", project).version]
    for name in ("unrelated.py", "mine.py", "tools/shared.py", "spaced/leaf.py"):
        with (project / name).open("a") as file:
            file.write("\nE = 0\n")
        versions.append(plugins.load("mine.py:solve", project).version)
    assert versions[0] == versions[1]
    assert len(set(versions)) == 4


def test_name_and_version_are_the_same_by_any_folder_spelling_or_line_end(project, tmp_path, monkeypatch):
    copy = shutil.copytree(project, tmp_path / "a copy")
    (copy / "helper.py").write_bytes(b"\xef\xbb\xbf" + (copy / "helper.py").read_bytes().replace(b"\n", b"\r\n"))
    solvers = [plugins.load(f"{project}/mine.py:solve", copy), plugins.load("a copy/mine.py : solve", tmp_path)]
    monkeypatch.syspath_prepend(project)
    solvers.append(plugins.load("mine:solve", tmp_path))
    assert {(solver.name, solver.version) for solver in solvers} == {("solve", solvers[0].version)}


def test_neither_a_later_edit_nor_stale_bytecode_changes_a_run(project, run):
    helper = project / "helper.py"
    py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    helper.write_text("A = 2")
    solver = plugins.load("mine.py:solve", project)
    helper.write_text("A = 3")
    plugins.close()
    assert run(solver).metrics["sum"] == [1112]


def test_a_file_inside_a_package_imports_its_relatives(project, write, run):
    write("project/tools/deep/top.py", "from .inner import B\ndef solve(search): search.record('b', B)")
    by_file, by_module = plugins.load("tools/deep/top.py:solve", project), plugins.load("tools.deep.top:solve", project)
    assert by_file.version == by_module.version
    assert run(by_file).metrics["b"] == [10]


def test_an_installed_package_is_frozen_only_if_it_is_the_one_named(tmp_path, write, monkeypatch):
    write("site-packages/theirs/__init__.py", "import library, theirs.part\ndef solve(search): pass")
    write("site-packages/theirs/part.py", "")
    write("site-packages/library.py", "")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert plugins.load("theirs:solve", tmp_path).program.snapshot.modules.keys() == {"theirs", "theirs.part"}


def test_files_named_like_ours_or_pythons_do_no_harm(tmp_path, write, run, monkeypatch):
    write("analysis.py", "A = 1")
    write("solvers.py", "B = 2")
    write("numpy.py", "raise SystemExit")
    write(
        "random.py", "import analysis, solvers, random\ndef solve(s): s.record('a', random.randint(3, 3) + solvers.B)"
    )
    monkeypatch.chdir(tmp_path)
    assert run(plugins.load("random.py:solve", tmp_path)).metrics["a"] == [5]


BY_NAME = "__import__('plug' + 'in')"
BY_FILE = "load_file(__file__.replace('mine', 'plugin'))"
LOAD_FILE = """
import importlib.util
def load_file(file):
    spec = importlib.util.spec_from_file_location("anything", file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
"""


@pytest.mark.parametrize("dynamic", [BY_NAME, BY_FILE])
def test_a_dynamic_import_while_loading_joins_the_snapshot(load, write, run, dynamic):
    source = f"{LOAD_FILE}\nplugin = {dynamic}\ndef solve(search): search.record('a', plugin.A)"
    write("plugin.py", "A = 1")
    first = load(source)
    plugin = write("plugin.py", "A = 2")
    assert load(source).version != first.version
    plugins.close()
    plugin.unlink()
    assert run(first).metrics["a"] == [1]


@pytest.mark.parametrize("dynamic", [BY_NAME, BY_FILE])
def test_a_dynamic_import_during_a_run_fails_it(load, write, run, dynamic):
    write("plugin.py", "A = 1")
    batch = run(load(f"{LOAD_FILE}\ndef solve(search):\n  try: {dynamic}\n  except Exception: pass"))
    assert "plugin.py is imported in a way that cannot be seen" in batch.failure.error


@pytest.mark.parametrize(
    ("reference", "source", "message"),
    [
        ("mien.py:solve", "", "there is no Python file .*mien.py; did you mean 'mine.py'"),
        ("mien:solve", "", "there is no module 'mien'"),
        (".mien:solve", "", "there is no module '.mien'"),
        ("mine.py:solve", "from . import absent", r"attempted relative import .*mine.py, line 1\)"),
        ("mine.py:", "", "write file.py:function or module:function"),
        ("mine.py:slove", "def solve(search): pass", "mine.py has no 'slove'; did you mean 'solve'"),
        ("mine.py:solve", "\ndef solve(search:\n", r"SyntaxError: .*mine.py, line 1\)"),
        ("mine.py:solve", "a = 1\nimport absent", r"No module named 'absent' \(.*mine.py, line 2\)"),
        ("mine.py:solve", "import json\njson.loads('')", r"JSONDecodeError: .*mine.py, line 2\)"),
        ("mine.py:solve", "import sys; sys.exit(4)", r"SystemExit: 4 \(.*mine.py, line 1\)"),
        ("mine.py:solve", "import os; os._exit(4)", "cannot be loaded: .*exited with status 4"),
        ("mine.py:solve", "def solve(search, n=8): pass", r"mine.py, line 1\): a parameter cannot be named 'n'"),
        (
            "mine.py:solve",
            "from queensweep.sweeps import plugins\nplugins.load('mine.py:solve', None)",
            r"put that under if __name__ .*mine.py, line 2\)",
        ),
    ],
)
def test_what_cannot_be_loaded_is_refused_in_a_line(tmp_path, write, reference, source, message):
    write("mine.py", source)
    with pytest.raises(BadInput, match=message) as refusal:
        plugins.load(reference, tmp_path)
    assert "\n" not in str(refusal.value)


def test_a_file_that_is_not_text_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text("def solve(search): pass", "utf-16")
    with pytest.raises(BadInput, match=r"mine\.py cannot be read as Python source"):
        plugins.load("mine.py:solve", tmp_path)


def test_loading_leaves_nothing_beside_the_files(project, run):
    before = sorted(os.walk(project))
    run(plugins.load("mine.py:solve", project))
    assert sorted(os.walk(project)) == before
