"""Installed outside the checkout, from a wheel and from a git URL.

Dependencies are borrowed from this environment, except Ray, which Python 3.15 has to do without.
"""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from commands import ROOT


def call(*command, cwd, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def borrow_all_but_ray(folder):
    folder.mkdir()
    for library in Path(pytest.__file__).parent.parent.iterdir():
        if library.name.partition("-")[0] not in ("ray", "queensweep"):
            (folder / library.name).symlink_to(library)


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX paths")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_without_ray_and_beside_the_users_own_modules(tmp_path, source):
    checkout, bin, work = tmp_path / "checkout", tmp_path / "env" / "bin", tmp_path / "work"
    for name in ("analysis", "solvers", "sweeps"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    venv.create(bin.parent, symlinks=True)
    borrow_all_but_ray(tmp_path / "borrowed")
    (next(bin.parent.glob("lib/*/site-packages")) / "borrowed.pth").write_text(str(tmp_path / "borrowed"))
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=checkout)
        (target,) = checkout.glob("dist/*.whl")
    else:
        for command in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m t"):
            call("git", *command.split(), cwd=checkout)
        target = f"git+{checkout.as_uri()}"
    pip = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(bin / "python", "-m", "pip", *pip, target, cwd=tmp_path)
    shutil.rmtree(checkout)

    work.mkdir()
    for name in ("analysis", "solvers", "sweeps"):
        (work / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    shutil.copy(ROOT / "examples" / "climb.py", work)
    assert str(bin.parent) in call(bin / "python", "-c", "import queensweep.sweeps as s; print(s.__file__)", cwd=work)
    flags = ["--solver", "row-climb,climb.py:climb", "--n", "6", "--seeds", "20"]
    assert "row-climb" in call(bin / "queensweep", "run", *flags, cwd=work)
    assert (work / "results" / "row-climb+climb" / "report" / "index.html").exists()
    assert "sosic-gu" in call(bin / "queensweep", "reproduce", "--list", cwd=work)
    assert "Ray is not installed" in call(bin / "queensweep", "run", "--engine", "ray", cwd=work, status=2)
