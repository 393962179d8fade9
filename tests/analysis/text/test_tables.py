import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import runs_of, three_solvers, together
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from queensweep import analysis
from queensweep.analysis import display, escape


def printed(summary, width):
    console = Console(file=io.StringIO(), width=width)
    console.print(analysis.summary_table(summary, width))
    return console.file.getvalue()


def test_json_is_strict_with_null_for_what_was_not_reached():
    text = analysis.format_summary(analysis.summarize(runs_of([99, 99], cap=10)), "json")
    (row,) = json.loads(text, parse_constant=pytest.fail)
    assert row["median_iterations"] is row["ert_evaluations"] is row["max_seconds"] is None
    assert (row["runs"], row["max_evaluations"]) == (2, 10)


def test_csv_keeps_every_number():
    summary = analysis.summarize(three_solvers(seeds=10))
    rows = csv.DictReader(io.StringIO(analysis.format_summary(summary, "csv")))
    assert [float(row["ert_seconds_high"]) for row in rows] == summary["ert_seconds_high"].tolist()


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+A1", "@SUM(A1)", " =1"])
def test_csv_disarms_formulas_but_not_negative_numbers(formula):
    text = analysis.format_table(pd.DataFrame({formula: [formula], "number": [-1.5]}), "csv")
    assert list(csv.reader(io.StringIO(text))) == [[f"'{formula}", "number"], [f"'{formula}", "-1.5"]]


@given(st.text("ab_*`[]()<>|\\&#~!$;:\n\x1b", min_size=1))
def test_markdown_renders_any_text_as_itself(name):
    tokens = (
        MarkdownIt()
        .enable(["table", "strikethrough"])
        .parse(analysis.format_table(pd.DataFrame({"x": [name]}), "markdown"))
    )
    _, cell = (token for token in tokens if token.type == "inline")
    assert [(part.type, part.content) for part in cell.children] == [("text", escape.terminal(name))]


def test_latex_escapes_commands():
    lines = analysis.format_table(pd.DataFrame({"a_b": [r"[\input{x}&5%"], "n": [8]}), "latex").splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[4].split() == [r"{[}\textbackslash{}input\{x\}\&5\%", "&", "8", r"\\"]


@pytest.mark.parametrize(
    ("format", "columns"), [("markdown", []), ("latex", ["median_iterations", "ert_evaluations", "budget"])]
)
def test_readable_summaries_show_bounds_and_the_budget(format, columns):
    runs = together(runs_of([99] * 10, cap=10), runs_of([1, 2], solver="b", cap=10))
    text = analysis.format_summary(analysis.summarize(runs), format, columns)
    assert all(part in text for part in ("not reached", " 22.7", "10 evaluations"))


def test_an_unknown_format_lists_the_known():
    with pytest.raises(ValueError, match="csv, json, markdown, latex"):
        analysis.format_table(pd.DataFrame(), "xml")


@pytest.mark.parametrize("width", [60, 80, 160])
def test_the_terminal_table_fits_with_every_name_and_budget(width):
    summary = analysis.summarize(three_solvers(seeds=10))
    text = printed(summary, width)
    assert max(map(len, text.splitlines())) <= width
    assert text.count("100k evals") == len(summary)
    assert all(label in text for label in summary["label"])
    assert "max_evaluations" not in text


def test_the_terminal_obeys_no_name():
    text = printed(analysis.summarize(together(runs_of([1], solver="[red]x[/]\x1b[2J:smile:"), runs_of([1]))), 80)
    assert r"[red]x[/]\x1b[2J:smile:" in text


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (display.number(999.6), "1k"),
        (display.number(72.17), "72.2"),
        (display.number(np.nan), "not reached"),
        (display.duration(0.0009996), "1 ms"),
        (display.percent(0.99999), ">99.9%"),
        (display.percent(1e-7), "<0.1%"),
        (display.span(1e-3, 2e-3, display.duration), "1–2 ms"),
        (display.budget({"max_evaluations": 1_234_567, "max_seconds": 0.5}), "1,234,567 evaluations or 0.5 s"),
        (display.listing("abcde", 3), "a, b and 3 more"),
    ],
)
def test_numbers_read_well(shown, expected):
    assert shown == expected
