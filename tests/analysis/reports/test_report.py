import html
import json
import random
import re
import shutil

import matplotlib
import numpy as np
import pandas as pd
import pytest
from analysis.simulated import runs_of, three_solvers, together, traces_of
from matplotlib import pyplot

from queensweep import analysis
from queensweep.analysis.reports.folder import LEDGER, write_files

pytestmark = pytest.mark.filterwarnings("error")
HOSTILE = '<img src=x onerror="document.title=1">$\\bad{$'
UNSOLVED = runs_of([99] * 5, cap=10)


def words(page):
    body = re.sub(r"<(style|script)>.*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def stems(page, pattern):
    return {path.stem for path in page.parent.glob(pattern)}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    failed = runs_of([900, 800, 7], solver=HOSTILE, n=20, cap=100_000, status=["solved", "solved", "failed"])
    runs = together(three_solvers().query("solver != 'doubling'"), failed)
    failures = failed.tail(1).assign(error=f"ValueError: {HOSTILE}", traceback=f"Traceback\n  {HOSTILE}")
    return analysis.report(
        runs,
        tmp_path_factory.mktemp("report"),
        title=HOSTILE,
        traces=traces_of(runs),
        failures=failures,
        missing=1200,
        notes=["An older version was left out."],
        commands=["queensweep run study.toml"],
        versions={"numpy": "2.4"},
    )


def test_figures_and_tables_are_written_beside_the_page(page):
    figures = {"ert", "success", "ranking", "pairwise", "run-lengths", "iterations", "time", "convergence"}
    assert stems(page, "figures/*.png") == stems(page, "figures/*.pdf") == figures | {"parameters", "heatmap-1-tuned"}
    assert len(pd.read_csv(page.parent / "tables/summary.csv")) == 29
    assert all((page.parent / link).is_file() for link in re.findall(r'href="(\w+/[^"]+)"', page.read_text("utf-8")))


def test_what_is_missing_comes_before_the_findings(page):
    top, rest = words(page).split("Findings", 1)
    assert all(text in top for text in ("1,200 requested runs", "1 run failed", "older version"))
    assert all(text in rest for text in ("queensweep run study.toml", "numpy 2.4", "Traceback"))


def test_findings_state_what_was_simulated(page):
    text = words(page)
    assert "cubic wins at n = 12 and 16" in text
    assert re.search(r"cubic grows roughly as n to the power [23]\.\d+ \(", text)
    assert "size matters most: 10 costs" in text
    assert "no clear effect of idle" in text


def test_the_page_works_offline_in_a_browser(page, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    alone = tmp_path / "alone.html"
    shutil.copy(page, alone)
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=quiet) as browser,
    ):
        tab, requests, errors = browser.new_page(offline=True), [], []
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(alone.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert tab.title() == tab.inner_text("h1") == HOSTILE
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 10

        summary = pd.read_csv(page.parent / "tables/summary.csv").sort_values("ert_evaluations")
        for expected in (summary["n"].tolist(), summary["n"].tolist()[::-1]):
            tab.locator("#table-summary").get_by_role("button", name="ERT, evaluations").click()
            assert [int(n) for n in tab.locator("#table-summary td:nth-child(2)").all_inner_texts()] == expected
        for width in (1280, 390):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert errors == []


def test_one_configuration_gets_only_its_own_figures_and_the_caller_is_left_alone(tmp_path):
    def state():
        return (
            dict(matplotlib.rcParams.copy()),
            pyplot.get_fignums(),
            random.getstate(),
            np.random.get_state()[1].tolist(),
        )

    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "backend": matplotlib.get_backend()}):
        before = state()
        page = analysis.report(runs_of(np.arange(1, 41)), tmp_path)
        assert state() == before
    assert stems(page, "figures/*.png") == {"run-lengths", "iterations", "time"}
    assert "solved 40 of 40 runs" in words(page)

    (tmp_path / "figures/mine.png").write_text("mine")
    analysis.report(UNSOLVED, tmp_path)
    assert stems(page, "figures/*") == {"mine"}


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (UNSOLVED, "No run found a solution: 5 reached the budget."),
        (UNSOLVED.assign(waiting=True), "5 finished runs wait"),
        (UNSOLVED.iloc[:0], "No run has finished"),
    ],
)
def test_with_nothing_to_draw_the_page_says_why(tmp_path, runs, text):
    page = analysis.report(runs, tmp_path)
    assert text in words(page)
    assert not stems(page, "figures/*")


def test_single_runs_that_cost_nothing_are_reported(tmp_path):
    runs = together(runs_of([0], n=1, k=1), runs_of([0], n=1, k=2), runs_of([0], n=1, solver="b", machine="other"))
    assert "Every run was solved." in words(analysis.report(runs, tmp_path, traces=traces_of(runs)))


def test_somebody_elses_page_is_refused_and_kept(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FileExistsError, match=r"index\.html was not written by a queensweep report"):
        analysis.report(UNSOLVED, tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index.html", "mine")]


def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path):
    write_files(tmp_path, {"a": b"ours", "b": b"ours"})
    (tmp_path / "b").write_text("edited")
    with pytest.raises(FileExistsError, match="edited since"):
        write_files(tmp_path, {"a": b"new", "b": b"new"})
    assert (tmp_path / "a").read_text() == "ours"
    write_files(tmp_path, {"a": b"new"})
    assert (tmp_path / "b").read_text() == "edited"


def test_a_ledger_cannot_claim_files_outside_its_folder(tmp_path):
    out = tmp_path / "report"
    write_files(out, {"a": b"same"})
    (tmp_path / "a").write_text("same")
    (out / LEDGER).write_text(json.dumps({"../a": json.loads((out / LEDGER).read_text())["a"]}))
    write_files(out, {})
    assert (tmp_path / "a").exists()
