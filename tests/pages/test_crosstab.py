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
    assert (plot.row_states, plot.column_states) == (["high", "low"], ["long", "medium", "short"])
    assert np.array([[cell.share for cell in line] for line in plot.cells]) == pytest.approx(
        expected.to_numpy()
    )
    assert [[cell.shade > 1 for cell in line] for line in plot.cells] == [[1, 0, 0], [0, 0, 1]]


def test_a_rare_value_or_pair_leaves_no_trace():
    common = [("a", "x")] * 20 + [("b", "y")] * 20 + [("b", "x")] * 10
    plain, with_rare = (
        plot_of(pd.DataFrame(rows, columns=["p", "q"]))
        for rows in (common, [*common, ("a", "y"), ("rare", "x"), ("rare", "y")])
    )
    assert with_rare.row_states == ["a", "b"] and with_rare.partial
    assert with_rare.cells == plain.cells
    assert with_rare.cells[0][1].share is None


def test_numbers_are_shown_only_as_bins():
    values = np.random.default_rng(0).normal(size=400)
    plot = plot_of(pd.DataFrame({"p": values, "q": np.exp(values)}))
    assert len(plot.row_states) == len(plot.column_states) == 4
    assert [line[at].share for at, line in enumerate(plot.cells)] == [0.25] * 4


def test_a_tiny_table_gets_no_plot():
    assert plot_of(pd.DataFrame({"p": list("aabbab"), "q": list("xyxyxx")})) is None
