"""The order of a column's states."""

import io

import numpy as np
import pandas as pd
import pytest

from orienteer.tables import binned, from_frame, load_table, read_table


def column_of(labels, name="x", seed=0):
    cells = np.random.default_rng(seed).permutation(list(labels) * 20)
    return from_frame(pd.DataFrame({name: cells})).columns[0]


@pytest.mark.parametrize(
    "scale",
    [
        "Low|Medium|High",
        "none|very_low|low|med|high|vhigh",
        "Strongly disagree|Disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
        "Not at all likely|Not very likely|Somewhat likely|Very likely",
        "Never|Rarely|Sometimes|Often|Always",
        "poor|fair|good|very good|excellent",
        "None|Mild|Moderate|Severe",
        "XS|S|M|L|XL",
        "0|1-5|6-10|11-100|>100",
        "Under 18|18 to 24|25\u201364 years|65 and over",
        "Less than $9,999|$10,000 - $49,999|$50k-$99k|$100,000+",
        "(-inf, -2.5]|(-2.5, 3.0]|(3.0, 10.0]",
        "<30|30 to <65|>=65",
        "1|2|3|4+",
        "1. Unskilled|2. Skilled|10. Manager",
        "1st|2nd|3rd",
        "Stage I|Stage II|Stage IV|Stage IX",
        "5 mg|10 mg|20 mg",
        "-1|0|2.5|10",
        "Mon|Tue|Fri|Sun",
    ],
)
def test_a_scale_is_put_in_order_whatever_the_order_of_the_rows(scale):
    for seed in range(3):
        column = column_of(scale.split("|"), seed=seed)
        assert (column.states, column.ordered) == (tuple(scale.split("|")), True)


@pytest.mark.parametrize(
    "labels", ["red|green|blue", "low|high|broken", "1-5|3-8|9-12", "shop 1|shop 2|shop 3", "011|012|020"]
)
def test_other_labels_have_no_order(labels):
    assert not column_of(labels.split("|"), "rating").ordered


def test_an_ordered_category_keeps_its_order_in_a_frame_and_in_parquet():
    cuts = ["Fair", "Good", "Premium", "unused", "Ideal"]
    frame = pd.DataFrame(
        {"cut": pd.Categorical(["Ideal", "Fair", "Premium", "Good"] * 5, cuts, ordered=True)}
    )
    for table in (from_frame(frame), read_table(frame.to_parquet())):
        (column,) = table.columns
        assert (column.states, column.ordered) == (("Fair", "Good", "Premium", "Ideal"), True)
        assert [column.states[code] for code in column.values] == frame["cut"].tolist()


def test_bins_are_ordered():
    assert binned(column_of(np.linspace(0, 1, 30))).ordered


@pytest.mark.parametrize(("states", "ordered"), [(b'"1", "2", "3"', True), (b'"high", "low", "mid"', False)])
def test_a_table_of_the_first_format_keeps_its_states_as_stored(states, ordered):
    header = (
        b'{"version": 1, "rows": 3, "warnings": [], "source": {}, "columns": [{"name": "x", "states": [%s],'
        b' "kind": "categorical", "values": {"dtype": "|u1", "bytes": 3}}]}' % states
    )
    assert load_table(io.BytesIO(header + b"\n\x01\x00\x02")).columns[0].ordered is ordered
