import html
import json
import random
import re
import shutil
import subprocess

import matplotlib
import numpy as np
import pandas as pd
import pytest
from analysis.simulated import runs_of, three_solvers, together, traces_of, unsolved
from matplotlib import pyplot

from queensweep import analysis
from queensweep.analysis.reports.folder import LEDGER, write_files
from queensweep.analysis.reports.listings import standings

pytestmark = pytest.mark.filterwarnings("error")
HOSTILE = '<img src=x onerror="document.title=1">$\\bad{$'
UNSOLVED = runs_of([99] * 5, cap=10).drop(columns="best_cost")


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
        drawing=analysis.Drawing("board", np.array([1, 3, 0, 2]), 0, solved=True),
        missing=1200,
        notes=["An older version was left out."],
        commands=["queensweep run study.toml"],
        versions={"numpy": "2.4"},
    )


def test_figures_and_tables_are_written_beside_the_page(page):
    figures = {"ert", "success", "ranking", "pairwise", "run-lengths", "iterations", "time", "convergence", "solution"}
    assert stems(page, "figures/*.png") == stems(page, "figures/*.pdf") == figures | {"parameters", "heatmap-1-tuned"}
    assert len(pd.read_csv(page.parent / "tables/summary.csv")) == 29


def test_every_link_leads_somewhere_on_the_page_and_every_finding_has_one(page):
    text = page.read_text("utf-8")
    assert {f"#{name}" for name in re.findall(r' id="([^"]+)"', text)} >= set(
        re.findall(r'href="(?!data:)([^"]+)"', text)
    )
    findings = re.findall(r"<dd>.*?</dd>", text[: text.index("</dl>")], flags=re.DOTALL)
    assert findings
    assert all('class="evidence"' in finding for finding in findings)


def test_a_term_is_explained_once_where_it_first_appears_and_tests_are_named_only_in_the_method(page):
    text = words(page).rsplit(" Method ", 1)[0]
    assert text.count("An evaluation is") == text.count("ERT, the expected running time") == 1
    assert text.index("An evaluation is") < text.index("Figure 1.")
    assert not re.search("Bonferroni|Friedman|Nemenyi|Gaffke|Wilson|Student|Kaplan", text)


def test_what_is_missing_comes_before_the_findings(page):
    top, rest = words(page).split("At n = ", 1)
    assert all(text in top for text in ("1,200 requested runs", "1 run failed", "older version"))
    assert all(text in rest for text in ("queensweep run study.toml", "numpy 2.4", "Traceback"))


def test_findings_state_what_was_simulated(page):
    text = words(page)
    assert "cubic wins at n = 12 and 16" in text
    assert re.search(r"cubic needs for a solution grow roughly as n to the power [23]\.\d+ \(", text)
    assert "size matters most. At 10, a solution takes" in text


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=quiet) as browser,
    ):
        yield browser


@pytest.fixture
def tab(browser, page, tmp_path):
    """The page, sent alone and opened offline."""
    alone = shutil.copy(page, tmp_path / "alone.html")
    tab, requests, errors = browser.new_page(offline=True), [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(alone.as_uri())
    yield tab
    tab.close()
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert errors == []


def test_the_lone_page_has_its_figures_and_downloads(tab, page):
    assert tab.title() == tab.inner_text("h1") == HOSTILE
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 11
    for name in ("figures/ert.png", "figures/ert.pdf", "tables/summary.csv"):
        with tab.expect_download() as download:
            tab.click(f"[download='{name.split('/')[1]}']")
        assert download.value.path().read_bytes() == (page.parent / name).read_bytes()


def test_tables_sort_as_numbers_and_filter(tab, page):
    table, summary = tab.locator("#table-summary"), pd.read_csv(page.parent / "tables/summary.csv")
    sizes = summary.sort_values("ert_evaluations")["n"].tolist()
    for expected in (sizes, sizes[::-1]):
        table.get_by_role("button", name="ERT, evaluations").click()
        assert [int(n) for n in table.locator("td:nth-child(2)").all_inner_texts()] == expected
    table.get_by_role("button", name="size").click()
    assert list(dict.fromkeys(table.locator("td:nth-child(4)").all_inner_texts())) == ["10", "20", "4n", ""]
    for typed, rows in [("tuned size=10 n = 8", 2), ("n=1", 0), ("", 29)]:
        table.get_by_role("searchbox").fill(typed)
        assert table.locator("tbody tr:visible").count() == rows


def test_on_a_phone_figures_stay_legible_and_row_names_in_view(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.wait_for_function("document.querySelector('#table-summary .wide') && document.images[0].naturalWidth === 680")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    inches = 8 / 72  # the height of the text
    shrunk = tab.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert min(shrunk) * 200 * inches >= 9.5
    name = tab.locator("#table-summary td").first
    tab.evaluate("document.querySelector('#table-summary .scroll').scrollLeft = 400")
    assert name.bounding_box()["x"] > 0
    assert "n=" in name.inner_text()


def test_the_printed_page_has_folded_tables_whole_and_repeats_their_headings(tab, tmp_path):
    if not (pdftotext := shutil.which("pdftotext")):
        pytest.skip("there is no pdftotext on PATH")
    tab.pdf(path=tmp_path / "page.pdf", width="210mm", height="120mm")
    sheets = subprocess.check_output([pdftotext, "-layout", tmp_path / "page.pdf", "-"], text=True).split("\f")
    ranked = [sheet for sheet in sheets if re.search(r"^ *tuned .* behind", sheet, flags=re.MULTILINE)]
    assert len(ranked) > 3
    assert all("verdict" in sheet for sheet in ranked)
    assert tab.locator("#table-ranking-evaluations").get_attribute("open") is None


def test_lower_bounds_sort_among_themselves_and_two_failures_have_no_chance_of_winning():
    frames = [runs_of([cap + 1] * 50, solver=f"s{cap}", cap=cap) for cap in (900, 80, 10_000)]
    study = analysis.Study(together(runs_of([5] * 2 + [999] * 48, cap=100), *frames))
    columns = next(standings.by_ert(study)).columns
    order = sorted(zip(columns["ERT"], columns["solver"], strict=True), key=lambda row: row[0].key)
    assert [name.text for _, name in order] == ["a", "s80", "s900", "s10000"]
    assert {cell.text for cell in columns["beats the leader"]} == {""}


def test_several_problems_get_an_overall_answer_and_a_section_each(tmp_path):
    frames = [
        unsolved([cost, cost + 1.0] * 5, solver=solver, problem=(problem, {"instance": instance}))
        for solver, cost in (("a", -9), ("b", -5))
        for problem in ("packing", "routing")
        for instance in range(4)
    ]
    page = analysis.report(together(*frames), tmp_path)
    assert "Over 8 instances, a wins: it comes first on 8" in words(page)
    assert stems(page, "figures/*.png") == {"overall", "1-packing-ranking", "2-routing-ranking"}


def test_runs_from_another_tool_need_no_times(tmp_path):
    runs = together(runs_of([5, 6] * 50), runs_of([50, 60] * 50, solver="b"))
    page = analysis.report(runs[["solver", "n", "seed", "solved", "evaluations"]], tmp_path)
    assert "a wins by evaluations" in words(page)


@pytest.mark.parametrize(
    "options", [{"figure_width": 1}, {"figure_width": np.nan}, {"font_size": 0}, {"font_size": 40}]
)
def test_a_figure_that_cannot_be_laid_out_is_refused_at_once(tmp_path, options):
    with pytest.raises(ValueError, match="must be"):
        analysis.report(UNSOLVED, tmp_path, **options)
    assert not list(tmp_path.iterdir())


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
