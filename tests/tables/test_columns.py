"""Kinds, states, bins and copies."""

import io

import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.tables import MISSING, binned, describe, from_frame, load_table, prepare, save_table
from orienteer.tables.numerals import parse_number

ROWS = 300
RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=ROWS)


def cycle(*cells):
    return [cells[row % len(cells)] for row in range(ROWS)]


def table_of(**columns):
    return from_frame(pd.DataFrame(columns))


def column_of(cells, name="x"):
    return table_of(**{name: cells}).columns[0]


def cells_of(column):
    return [None if code == MISSING else column.states[code] for code in column.values]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (cycle(1, 2, 3), "categorical"),
        (cycle(-1, 10**17, 10**17 + 1), "categorical"),
        (cycle(True, False), "categorical"),
        (cycle(0.5, 1.0, np.nan), "categorical"),
        ([f"state {n}" for n in RANDOM.integers(100, size=ROWS)], "categorical"),
        (pd.Categorical(cycle(*range(40))), "categorical"),
        ([f"{n:05}" for n in RANDOM.integers(50, size=ROWS)], "categorical"),
        (cycle(*range(40)), "numeric"),
        (NORMAL, "numeric"),
        (NORMAL.astype(np.float32), "numeric"),
        (NORMAL.astype(str), "numeric"),
        (pd.array(cycle(*range(40), None), "Int64"), "numeric"),
        (RANDOM.choice(10**6, ROWS, replace=False), "numeric"),
        (pd.to_timedelta(NORMAL, unit="h"), "numeric"),
        ([0.1, 0.7, 0.4, 0.9], "numeric"),
        (RANDOM.permutation(ROWS) + 1000, "identifier"),
        ([f"P-{n}" for n in range(ROWS)], "identifier"),
        ([f"P-{n}" for n in range(3000)], "identifier"),
        ([f"{n:06}" for n in range(3000)], "identifier"),
        ([f"pump {n} made a noise" for n in range(ROWS)], "text"),
        ([[n] for n in range(ROWS)], "text"),
        (pd.date_range("2020", periods=ROWS, tz="CET"), "date"),
        (pd.date_range("2020", periods=ROWS).strftime("%Y-%m-%d"), "date"),
        (pd.date_range("2020", periods=ROWS).strftime("%d.%m.%Y"), "date"),
        (pd.date_range("2020", periods=40).strftime("%b %d, %Y"), "date"),
        (cycle("same", " same ", None), "constant"),
        (cycle(7), "constant"),
        (cycle(None, "", "?"), "empty"),
        (cycle(np.nan), "empty"),
    ],
)
def test_each_kind_of_column_is_recognised(cells, kind):
    assert column_of(cells).kind == kind


def test_numbers_under_a_name_such_as_id_are_labels():
    assert column_of(cycle(*range(40)), "store_id").kind == "categorical"
    assert column_of(RANDOM.choice(10**6, ROWS, replace=False), "customerId").kind == "identifier"
    assert column_of(cycle(*range(40)), "paid").kind == "numeric"


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (["None", "Mild", "NA", None], ["None", "Mild", "NA", None]),
        (["None", "1", "2"], ["None", "1", "2"]),
        (["<7.5", ">=7.5", "a/b"], ["<7.5", ">=7.5", "a/b"]),
        (["01234", "1234"], ["01234", "1234"]),
        (["+", "-", "*"], ["+", "-", None]),
        (["*", "**", "***"], ["*", "**", "***"]),
        (["1", "2", "NA", "-"], ["1", "2", None, None]),
        (["TRUE", "FALSE", "NA"], ["TRUE", "FALSE", None]),
        (["Yes", " yes", "YES\xa0", "no"], ["Yes", "Yes", "Yes", "no"]),
        (["low", "low.", "\uff4c\uff4f\uff57", "high"], ["low", "low", "low", "high"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
    ],
)
def test_states_survive_and_missing_marks_do_not(cells, read, dtype):
    assert cells_of(column_of(pd.Series(cycle(*cells), dtype=dtype))) == cycle(*read)


def test_a_reading_beyond_a_limit_counts_as_the_limit_and_not_as_missing():
    column = column_of([*map(str, range(1, 20)), "<0.5", "20+", "None"])
    assert np.array_equal(column.values[-3:], [0.5, 20, np.nan], equal_nan=True)
    assert column.notes == ("Column 'x': read '<0.5', '20+' as the bound itself.",)


def test_states_are_in_natural_order_and_all_occur():
    cells = pd.Categorical(
        cycle("line 10", "line 2", "-1", "-5"), ["unused", "line 10", "line 2", "-1", "-5"]
    )
    assert column_of(cells).states == ("-5", "-1", "line 2", "line 10")


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1 234,5 €", ",", 1234.5),
        ("12,34,567", ".", 1234567),
        ("\u22127e-2", ".", -0.07),
        ("($12)", ".", -12),
        ("12.5%", ".", 0.125),
        (".5", ".", 0.5),
        ("1,5", ".", None),
        ("0,123", ".", None),
        ("1.2.3", ".", None),
        ("10-20", ".", None),
        ("<5", ".", None),
    ],
)
def test_numbers_are_read_as_people_write_them(text, mark, value):
    assert parse_number(text, mark) == value


def mixed_frame():
    return pd.DataFrame(
        {
            "serial": range(ROWS),
            "site": cycle("one"),
            "celsius": NORMAL,
            "fahrenheit": 32 + 1.8 * NORMAL,
            "coldness": -NORMAL,
            "grade": cycle(1, 2, 3, None),
            "letter": cycle("c", "a", "b", None),
            "nearly": [*cycle(1, 2, 3, None)[:-1], 1],
            "day": pd.date_range("1970-01-01", periods=ROWS),
        }
    )


def test_unusable_columns_are_set_aside_and_copies_marked_with_a_warning_for_each():
    table = prepare(from_frame(mixed_frame()))
    assert {column.name: column.copy_of for column in table.columns} == {
        "celsius": None,
        "coldness": "celsius",
        "fahrenheit": "celsius",
        "grade": None,
        "letter": "grade",
        "nearly": None,
    }
    named = [warning.split("'")[1] for warning in table.warnings]
    assert named == ["day", "serial", "site", "coldness", "fahrenheit", "letter"]


def test_the_order_of_rows_and_columns_changes_nothing():
    frame = mixed_frame()
    order = RANDOM.permutation(ROWS)
    first, second = prepare(from_frame(frame)), prepare(from_frame(frame.iloc[order, ::-1]))
    assert first.warnings == second.warnings
    for a, b in zip(first.columns, second.columns, strict=True):
        assert (a.name, a.states, a.copy_of) == (b.name, b.states, b.copy_of)
        assert np.array_equal(a.values[order], b.values)


def test_a_job_can_choose_columns_kinds_and_bins():
    table = prepare(
        from_frame(mixed_frame()),
        columns=["serial", "site", "grade", "day", "celsius", "letter"],
        kinds={"grade": "numeric", "day": "numeric"},
        bins={"celsius": [0], "serial": 2},
        keep=["site"],
    )
    celsius, day, grade, _, serial, site = table.columns
    assert cells_of(celsius) == ["<0" if value < 0 else ">=0" for value in NORMAL]
    assert day.values.tolist() == list(range(ROWS))
    assert np.array_equal(grade.values, cycle(1, 2, 3, np.nan), equal_nan=True)
    assert serial.states == ("<150", ">=150")
    assert (site.kind, site.states) == ("categorical", ("one",))
    assert len(prepare(table_of(x=cycle(*range(40))), kinds={"x": "categorical"}).columns[0].states) == 40


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["Celcius"]}, "Did you mean 'celsius'"),
        ({"kinds": {"letter": "numeric"}}, "'letter' cannot be numeric: it holds 'a'"),
        ({"kinds": {"celsius": "categorical"}}, "more than 254 values"),
        ({"bins": {"celsius": 1000}}, "between 2 and 254 bins"),
        ({"bins": {"celsius": [99]}}, "all its values in one bin"),
    ],
)
def test_an_impossible_choice_names_the_column(options, cause):
    with pytest.raises(InputError, match=cause):
        prepare(from_frame(mixed_frame()), **options)


def test_bins_hold_what_their_cuts_say_and_none_is_empty():
    for seed in range(60):
        random = np.random.default_rng(seed)
        values = (random.normal(size=ROWS) * 10.0 ** random.integers(-6, 9)).clip(
            *sorted(random.normal(size=2) * 99)
        )
        values[:20], values[20] = np.linspace(-1, 1, 20), np.nan
        column = binned(column_of(values), int(random.integers(2, 8)))
        present = ~np.isnan(values)
        assert np.array_equal(column.values[present], np.digitize(values[present], column.cuts))
        assert set(column.values) == {*range(len(column.states)), MISSING}
        assert len(column.states) > 1


def test_quantile_bins_are_equally_full_even_beside_a_heap_of_zeros():
    assert np.bincount(binned(column_of(NORMAL), 3).values).tolist() == [100, 100, 100]
    heaped = np.concatenate([np.zeros(200), 1 + NORMAL[:100] ** 2])
    assert np.bincount(binned(column_of(heaped), 3).values).tolist() == [200, 50, 50]


def test_a_heap_costs_one_bin_wherever_it_lies():
    for seed in range(40):
        random = np.random.default_rng(seed)
        values = random.gamma(2, 5, ROWS).round(seed % 2)
        values[: random.integers(250)] = np.quantile(values, random.choice([0, 0.4, 1]), method="lower")
        bins = int(random.integers(2, 8))
        assert [len(binned(column_of(sign * values), bins).states) for sign in (1, -1)] == [bins, bins]


def test_damage_to_a_stored_table_is_noticed():
    file = io.BytesIO()
    save_table(table_of(x=NORMAL), file)
    stored = file.getvalue()
    for end in (0, 30, -1):
        with pytest.raises(EOFError, match="cut short"):
            load_table(io.BytesIO(stored[:end]))
    for damaged in (stored[:-9] + bytes(9), stored.replace(b'"rows"', b'"rowz"')):
        with pytest.raises(ValueError, match="damaged"):
            load_table(io.BytesIO(damaged))


def test_the_callers_frame_is_left_alone():
    frame = pd.DataFrame({"x": [np.inf, *NORMAL], "y": ["a ", *cycle("b", "B", "a")]})
    before = frame.copy()
    assert len(describe(from_frame(frame))["warnings"]) == 2
    pd.testing.assert_frame_equal(frame, before)


def test_a_stored_table_comes_back_the_same():
    table = from_frame(mixed_frame().assign(remark=[f"remark {n}" for n in range(ROWS)]))
    file = io.BytesIO()
    save_table(table, file)
    loaded = load_table(io.BytesIO(file.getvalue()))
    assert describe(loaded) == describe(table)
    (letter,) = load_table(io.BytesIO(file.getvalue()), ["letter"]).columns
    assert cells_of(letter) == cycle("c", "a", "b", None)
    assert [column.values.tobytes() for column in loaded.columns] == [
        c.values.tobytes() for c in table.columns
    ]


def test_the_first_stored_format_still_opens():
    header = (
        b'{"version": 1, "rows": 3, "warnings": [], "source": {}, "columns": [{"name": "x",'
        b' "states": ["a", "b"], "kind": "categorical", "values": {"dtype": "|u1", "bytes": 3},'
        b' "cuts": [], "copy_of": null, "notes": []}]}'
    )
    assert cells_of(load_table(io.BytesIO(header + b"\n\x01\x00\xff")).columns[0]) == ["b", "a", None]
