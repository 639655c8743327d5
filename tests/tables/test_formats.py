"""Other kinds of table and of file, and the options of reading."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

from orienteer.errors import InputError
from orienteer.tables import (
    MISSING,
    as_parquet,
    describe,
    from_frame,
    key_of,
    load_table,
    read_table,
    save_table,
)

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "site": RANDOM.choice(["north", "Île"], 60),
        "income": np.append(RANDOM.normal(3000, 900, 59).round(2), np.nan),
        "rooms": RANDOM.integers(1, 4, 60),
    }
)
CSV = FRAME.to_csv(index=False)


def cells(table):
    def of(column):
        if column.states:
            return [None if code == MISSING else column.states[code] for code in column.values]
        return [None if cell != cell else cell for cell in column.values.tolist()]

    return {column.name: (column.kind, column.ordered, of(column)) for column in table.columns}


EXPECTED = cells(from_frame(FRAME))


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, pa.Table.from_pandas, lambda f: f.to_records(index=False)]
)
def test_other_tables_in_memory_read_like_a_dataframe(convert):
    assert cells(from_frame(convert(FRAME))) == cells(read_table(as_parquet(convert(FRAME)))) == EXPECTED


def test_a_plain_array_has_numbered_columns_and_other_things_are_refused():
    assert from_frame(RANDOM.normal(size=(30, 2))).names == ["column 1", "column 2"]
    for wrong in (np.zeros(5), "table.csv", pl.Series([1, 2])):
        with pytest.raises(InputError, match="table"):
            from_frame(wrong)


def test_awkward_columns_survive_packing_for_an_upload():
    frame = pd.DataFrame(
        {
            "band": pd.cut(FRAME.income, 3),
            "shop": pd.Categorical(np.arange(60) % 20),
            "mixed": [1, "a", 2.5, None] * 15,
            7: [b"hi", "é".encode()] * 30,
            "wait": pd.to_timedelta(FRAME.income, unit="s"),
            "day": pd.date_range("2030", periods=60),
        }
    )
    read = cells(read_table(as_parquet(frame)))
    assert read == cells(from_frame(frame))
    assert read["band"][1] and read["7"][2][:2] == ["hi", "é"]
    assert cells(read_table(frame[[7]].rename(columns=str).to_parquet()))["7"] == read["7"]
    sizes = pl.DataFrame({"size": ["z", "a", "k"]}, {"size": pl.Enum(["k", "z", "a"])})
    assert (
        from_frame(sizes).columns[0].states
        == read_table(as_parquet(sizes)).columns[0].states
        == ("k", "z", "a")
    )


def test_a_folder_of_partitions_is_one_table(tmp_path):
    FRAME.to_parquet(tmp_path, partition_cols=["site"])
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "site=west").mkdir()
    pd.DataFrame({"rooms": [2.0], "later": ["x"]}).to_parquet(tmp_path / "site=west" / "0.parquet")
    read = cells(read_table(tmp_path))
    assert cells(read_table(as_parquet(tmp_path))) == read
    rows = set(zip(*(read[name][2] for name in FRAME), strict=True))
    assert rows == {*zip(*(EXPECTED[name][2] for name in FRAME), strict=True), ("west", None, "2")}
    assert read["later"][2].count("x") == 1
    (tmp_path / "notes.csv").write_text(CSV)
    with pytest.raises(InputError, match=r"notes\.csv"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    "write",
    [
        pyreadstat.write_dta,
        lambda frame, path: frame.to_stata(path, write_index=False, version=114),
        pyreadstat.write_sav,
        lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
        pyreadstat.write_xport,
    ],
    ids=["stata", "old stata", "spss", "zsav", "sas transport"],
)
def test_the_files_of_statistics_packages(write, tmp_path):
    write(FRAME, tmp_path / "data")
    content = (tmp_path / "data").read_bytes()
    assert cells(read_table(content)) == EXPECTED
    with pytest.raises(InputError, match="cannot be read"):
        read_table(content[:200])


def test_labelled_codes_become_states_in_their_order(tmp_path):
    labels = {"rooms": {1: "studio", 2: "flat", 3: "house"}, "income": {float(FRAME.income[0]): "estimated"}}
    pyreadstat.write_sav(
        FRAME, tmp_path / "a", variable_value_labels=labels, variable_measure={"rooms": "ordinal"}
    )
    _, income, rooms = read_table(tmp_path / "a").columns
    assert (income.kind, rooms.states, rooms.ordered) == ("numeric", ("studio", "flat", "house"), True)
    assert np.array_equal(rooms.values + 1, FRAME.rooms)


def test_arff():
    head = "% a remark\n\n@RELATION r\n@attribute site {north, Île}\n"
    head += "@attribute income real\n@attribute rooms integer\n"
    body = FRAME.to_csv(index=False, header=False, na_rep="?")
    assert cells(read_table(f"{head}@data\n{body}".encode())) == EXPECTED
    dated = b'@relation r\n@attribute "a day" date "yyyy-MM-dd"\n@data\n1970-01-02\n1970-01-04\n'
    assert cells(read_table(dated)) == {"a day": ("date", False, [1, 3])}
    with pytest.raises(InputError, match="ARFF"):
        read_table(f"{head}@data\nsouth,1,2\n".encode())


def workbook(rows, *merged, top=0):
    book = openpyxl.Workbook()
    book.active.title = "data"
    for row in [[]] * top + rows:
        book.active.append(row)
    for cells_merged in merged:
        book.active.merge_cells(cells_merged)
    book.create_sheet("small").append(["only"])
    book["small"].append(["this"])
    book.save(file := io.BytesIO())
    return file.getvalue()


ROWS = FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()


def test_a_file_with_no_header_can_be_given_names():
    for content in (CSV.partition("\n")[2].encode(), workbook(ROWS, top=2)):
        with pytest.raises(InputError, match="give `names`"):
            read_table(content)
        assert cells(read_table(content, names=list(FRAME))) == EXPECTED
        assert read_table(content, header_row=0).names == ["column 1", "column 2", "column 3"]
        with pytest.raises(InputError, match="has 3 columns, but `names` has 2"):
            read_table(content, names=["a", "b"])
    assert read_table(CSV.encode(), names=list("abc"), header_row=1).rows == 60


@pytest.mark.parametrize("title", ["Survey,of homes,spring,,\n", "Survey,of,homes,in,spring\n\n"])
def test_a_title_spread_over_cells_is_not_the_header(title):
    table = read_table((title + FRAME.assign(a=1, b=2).to_csv(index=False)).encode())
    assert table.names == [*FRAME, "a", "b"]
    assert table.source["header_row"] == title.count("\n") + 1


def test_the_header_row_and_the_sheet_can_be_stated():
    title = ["Homes", "of", "spring"]
    assert cells(read_table(f"{','.join(title)}\n{CSV}".encode(), header_row=2)) == EXPECTED
    content = workbook([title, list(FRAME), *ROWS], top=3)
    assert cells(read_table(content, header_row=5)) == EXPECTED
    assert read_table(content, sheet="small").names == ["only"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CSV.encode(), {"header_row": 99}, "Row 99 is empty"),
        (CSV.encode(), {"encoding": "rot13"}, "Not a known encoding"),
        (CSV.encode("cp1252"), {"encoding": "utf-8"}, "not in the encoding 'utf-8'"),
        (CSV.encode(), {"kinds": {"site": "numeric"}}, "cannot be numeric"),
        (FRAME.to_parquet(), {"names": list("abc")}, "names its own columns"),
        (workbook(ROWS), {"sheet": "date"}, "Did you mean 'data'"),
    ],
    ids=range(6),
)
def test_an_option_that_does_not_fit_is_refused(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content, **options)


@pytest.mark.parametrize(
    ("word", "encoding"), [("Łódź", "cp1250"), ("東京", "shift_jis"), ("é", "UTF-8-sig")]
)
def test_a_named_encoding(word, encoding):
    table = read_table(f"{word},n\n{word} 1,1\nb,2\n".encode(encoding), encoding=encoding)
    assert table.names[0] == word and f"{word} 1" in table.columns[0].states


def test_corrections_are_kept_with_the_table():
    content = ("dose;age\n" + "0,5;31\n4,5;-999\nunknown;47\n1,5;0\n" * 5).encode()
    table = read_table(content, kinds={"dose": "numeric"}, missing={"age": [0]})
    dose, age = describe(table)["columns"]
    assert (dose["kind"], dose["min"], dose["max"], dose["missing"]) == ("numeric", 0.5, 4.5, 5)
    assert (age["states"], age["missing_codes"]) == (["31", "47"], ["0", "-999"])
    assert "-999" in describe(read_table(content, missing=[]))["columns"][1]["states"]
    assert cells(read_table(b"a;b\n1,234;x\n2,345;y\n", decimal=","))["a"][2] == ["1.234", "2.345"]


def test_merged_cells_stand_for_each_cell_that_they_cover_and_durations_are_seconds():
    hours = [datetime.timedelta(hours=11 * at) for at in range(1, 5)]
    rows = [["Shift report"], ["line", "early", "late", "stopped"]]
    rows += [["A", "x", "y", hours[0]], [None, "z", None, hours[1]], ["B", "x", "y", hours[2]]]
    rows += [[None, "y", "x", hours[3]], ["Checked by the lab"]]
    read = cells(read_table(workbook(rows, "A2:D2", "A4:A5", "B5:C5", "A6:A7", "A8:D8", top=1)))
    assert read["line"][2] == ["A", "A", "B", "B"]
    assert read["late"][2] == ["y", "z", "y", "x"]
    assert read["stopped"] == ("numeric", False, [each.total_seconds() for each in hours])


@pytest.mark.parametrize("rows", [30, 400, 3000])
def test_the_key_is_stored_as_written(rows):
    for keys in ([f"É-{at:05}" for at in range(rows)], [str(at + 7) for at in range(rows)]):
        save_table(from_frame(pd.DataFrame({"x": np.arange(rows) % 3, "key": keys})), file := io.BytesIO())
        assert key_of(load_table(io.BytesIO(file.getvalue()))) == ("key", keys)
    assert key_of(from_frame(FRAME)) is None


@pytest.mark.parametrize(
    ("step", "pattern"),
    [
        *[
            ("D", each)
            for each in ("%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%b %d, %Y", "%A, %d %B %Y", "%d-%b-%y")
        ],
        *[("MS", each) for each in ("%d/%m/%Y", "%m/%d/%Y", "%B %Y", "%Y-%m")],
        ("5h", "%m/%d/%Y %I:%M %p"),
        ("5h", "%d.%m.%Y %H:%M:%S +00:00"),
    ],
)
def test_dates_are_read_as_people_write_them(step, pattern):
    dates = pd.date_range("2029-12-01", periods=90, freq=step)
    written, true = from_frame(pd.DataFrame({"a": dates.strftime(pattern), "b": dates})).columns
    assert written.kind == "date"
    assert np.allclose(written.values, true.values, rtol=0, atol=1e-6)


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    (column,) = from_frame(
        pd.DataFrame({"a": ["01/02/2030", "03/07/2030", "11/04/2030", "05/06/2030"]})
    ).columns
    assert (column.kind, column.values.dtype) == ("date", np.uint8)


@pytest.mark.parametrize("step", ["D", "B", "W", "MS"])
@pytest.mark.parametrize("units", [1, 3])
def test_a_spreadsheets_dates_that_lost_their_format_are_dates(step, units):
    dates = pd.date_range("2029-12-03", periods=60, freq=step).repeat(units)
    serials = pd.DataFrame({"a": (dates - pd.Timestamp("1899-12-30")).days})
    (column,) = read_table(serials.to_csv(index=False).encode()).columns
    assert column.kind == "date" and "a spreadsheet's dates" in column.notes[0]
    assert np.array_equal(column.values, from_frame(pd.DataFrame({"a": dates})).columns[0].values)


def test_other_numbers_of_that_size_are_not_dates():
    salaries = np.random.default_rng(0).integers(41_200, 42_900, 9000)
    frame = pd.DataFrame({"invoice": 40_001 + np.arange(9000), "salary": salaries})
    assert [column.kind for column in from_frame(frame).columns] == ["identifier", "numeric"]
