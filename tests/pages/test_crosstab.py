import numpy as np
import pandas as pd
import pytest

from orienteer.cli import bakery
from orienteer.pages.crosstab import crosstab
from orienteer.tables import from_frame, prepare


def plot_of(frame):
    return crosstab(prepare(from_frame(frame), keep=list(frame)), *frame)


def test_shares_match_pandas_and_pairs_that_go_together_are_shaded():
    frame = bakery.batches()[["flour_protein", "mixing_time"]]
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    plot = plot_of(frame)
    expected = pd.crosstab(*(frame[name] for name in frame), normalize=True)
    assert (plot.row_states, plot.column_states) == (["low", "high"], ["short", "medium", "long"])
    assert np.array([[cell.share for cell in line] for line in plot.cells]) == pytest.approx(
        expected.loc[plot.row_states, plot.column_states].to_numpy()
    )
    assert [[cell.shade > 1 for cell in line] for line in plot.cells] == [[1, 0, 0], [0, 0, 1]]


def test_a_rare_value_or_pair_is_not_shown_but_counts_among_all_records():
    common = [("a", "x")] * 20 + [("b", "y")] * 17 + [("b", "x")] * 10
    plot = plot_of(pd.DataFrame([*common, ("a", "y"), ("rare", "x"), ("rare", "y")], columns=["p", "q"]))
    assert plot.row_states == ["a", "b"] and plot.partial and not plot.gaps
    assert [[cell.share for cell in line] for line in plot.cells] == [[0.4, None], [0.2, 0.34]]


def test_long_labels_stay_apart_and_get_a_key():
    start = "Customer said on the telephone that the parcel which we had sent them was"
    labels = [f"{start} {end}" for end in ("late", "damaged beyond all recognition", "lost")]
    plot = plot_of(pd.DataFrame({"p": ["x", "y"] * 30, "q": labels * 20}))
    assert sorted(plot.column_states) == ["… damaged beyond all recognition", "… late", "… lost"]
    assert plot.keyed


def test_numbers_are_shown_only_as_bins():
    values = np.random.default_rng(0).normal(size=400)
    plot = plot_of(pd.DataFrame({"p": values, "q": np.exp(values)}))
    assert len(plot.row_states) == len(plot.column_states) == 4
    assert [line[at].share for at, line in enumerate(plot.cells)] == [0.25] * 4


def test_a_tiny_table_gets_no_plot():
    assert plot_of(pd.DataFrame({"p": list("aabbab"), "q": list("xyxyxx")})) is None
