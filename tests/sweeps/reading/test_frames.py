import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from commands import queensweep

from queensweep import analysis, sweeps
from queensweep.sweeps.reading.frames import row_order, to_frame
from queensweep.sweeps.store import writer
from queensweep.sweeps.store.schema import labels


@pytest.mark.parametrize("count", [0, 1, 126, 127, 128, 129, 40_000])
def test_categories_are_the_texts_in_use_in_order(count):
    texts = [f"t{k}" for k in range(count)]
    chunks = [
        labels(np.arange(count)[::-1], [*texts, "unused"]),
        pa.array([None, *texts[:2]], pa.string()).dictionary_encode(),
    ]
    expected = pd.Series([*texts[::-1], None, *texts[:2]], dtype="str", name="text").astype("category")
    pd.testing.assert_series_equal(to_frame(pa.table({"text": pa.chunked_array(chunks)}))["text"], expected)


@pytest.mark.parametrize("length", [1, 3])
def test_rows_come_in_order(length):
    batches = [("a", 2), ("b", 1), ("a", 0), ("b", 0), ("a", 1)]
    table = pa.concat_tables(
        pa.table({"config": labels(np.zeros(length), [config]), "seed": k * length + np.arange(length)})
        for config, k in batches
    )
    assert table.take(row_order(table, ["b", "a"])).to_pydict() == {
        "config": ["b"] * 2 * length + ["a"] * 3 * length,
        "seed": [*range(2 * length), *range(3 * length)],
    }


def test_the_command_summarises_several_parts_as_the_api_does(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_ROWS", 10)
    for n, seeds in ((4, "120..135"), (30, "32760..32775"), (4, f"{10**18 - 15}..{10**18}")):
        sweeps.run({"solver": "row-climb", "n": n, "seeds": seeds}, out=tmp_path, progress=False)
    summary = analysis.summarize(sweeps.load(tmp_path))
    assert summary["runs"].tolist() == [32, 16]
    assert queensweep("summary", tmp_path, "--format", "csv").stdout == analysis.format_summary(summary, "csv")


def test_a_budget_may_be_a_keyword_and_a_folder_is_not_taken_for_runs(tmp_path):
    runs = sweeps.run(solver="random-search", n=30, seeds=2, max_evaluations=50, out=tmp_path, progress=False)
    assert runs["evaluations"].tolist() == [50, 50]
    with pytest.raises(ValueError, match=r"sweeps\.load"):
        analysis.rank(tmp_path)
