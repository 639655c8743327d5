"""A table gives the same columns however it was saved."""

import gzip
import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.tables import describe, from_frame, limits, prepare, read_table


def survey(rows=60):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "région": random.choice(["North", "Île de France", "None", "NA"], rows),
            "zip": random.choice(["01234", "00501", "98101"], rows),
            "income": random.normal(3000, 2500, rows).round(2),
            "age": random.integers(18, 80, rows),
            "smoker": random.choice(["yes", "no"], rows),
            "dose": random.choice([0.5, 1, 1.5], rows),
        }
    )
    frame.loc[[3, 9], "income"] = np.nan
    frame.loc[5, "smoker"] = None
    return frame


FRAME = survey()
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *RECORDS = CSV.splitlines()


def lines(*rows):
    return "\n".join(rows).encode()


def with_income(spell, sep=","):
    return (
        FRAME.assign(income=FRAME.income.map(spell, na_action="ignore")).to_csv(index=False, sep=sep).encode()
    )


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def zipped(**members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def contents(table):
    return {
        column.name: (column.kind, [state.lower() for state in column.states], column.values.tobytes())
        for column in prepare(table).columns
    }


CELLS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
JSON_LINES = FRAME.to_json(orient="records", lines=True)
SAVED = {
    "plain": CSV.encode(),
    "tabs": FRAME.to_csv(index=False, sep="\t").encode(),
    "pipes": FRAME.to_csv(index=False, sep="|").encode(),
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="?").encode(),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=",").encode(),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=",").encode(),
    "stated separator": b"sep=;\n" + FRAME.to_csv(index=False, sep=";").encode(),
    "everything quoted": FRAME.to_csv(index=False, quoting=1).encode(),
    "row numbers": FRAME.to_csv().encode(),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r").encode(),
    "decomposed accents": CSV.replace("é", "e\u0301").encode(),
    "thousands": with_income("{:,.2f}".format),
    "german thousands": with_income(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")), ";"),
    "swiss thousands": with_income(lambda x: f"{x:,.2f}".replace(",", "'")),
    "a unit in each cell": with_income("{:.2f} kWh".format),
    "accounting": with_income(lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}"),
    "stars for missing": FRAME.to_csv(index=False, na_rep="*").encode(),
    "title": lines("Survey, spring wave", "Exported by:,the lab", "", HEADER, *RECORDS),
    "title with commas": lines("Survey, wave 2, spring, all sites", "", HEADER, *RECORDS),
    "padded title": lines("Survey,,,,,", ",,,,,", HEADER, *RECORDS),
    "comments": lines("# a, b, c, d; e", HEADER, *RECORDS[:9], "# checked", *RECORDS[9:]),
    "units": lines(HEADER, ",,EUR,years,,mg", *RECORDS),
    "empty rows": lines(HEADER, "", *RECORDS[:9], ",,,,,", "  ", *RECORDS[9:], "", ",,,,,"),
    "empty columns": lines(*(f",{row},," for row in (HEADER, *RECORDS))),
    "separator after each record": lines(HEADER, *(f"{row}," for row in RECORDS)),
    "repeated header": lines(HEADER, *RECORDS[:30], HEADER, *RECORDS[30:]),
    "total and source": lines(HEADER, *RECORDS, "Total,,180000,,,", "", "Source: the lab,,,,,", "(60 rows)"),
    "stray spaces": CSV.replace(",", " , ").encode(),
    "letter case": lines(HEADER, *(row.upper() for row in RECORDS[:20]), *RECORDS[20:]),
    "gzip": gzip.compress(CSV.encode("utf-16")),
    "zip": zipped(survey=CSV),
    "parquet": written(FRAME.to_parquet),
    "parquet of categories": written(FRAME.astype({"zip": "category"}).to_parquet),
    "json lines": JSON_LINES.encode(),
    "json lines of mixed types": JSON_LINES.replace('"dose":1.5', '"dose":"1.5"').encode(),
    "json": FRAME.to_json(orient="records").encode(),
    "workbook": workbook(data=CELLS),
    "workbook with a cover": workbook(
        cover=[["Read me"]], data=[["Survey"], [], *CELLS, [], ["Total", None, 1]]
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_table(way):
    assert contents(read_table(SAVED[way])) == contents(from_frame(FRAME))


def test_the_description_says_how_the_file_and_each_column_were_read(tmp_path):
    path = tmp_path / "survey.txt"
    path.write_bytes(b"Survey\n" + FRAME.to_csv(index=False, sep=";", decimal=",").encode("cp1252"))
    description = describe(read_table(path))
    columns = {column["name"]: column for column in description["columns"]}
    assert description["rows"] == 60
    assert description["source"] == {"format": "csv", "encoding": "cp1252", "separator": ";", "header_row": 2}
    assert description["warnings"][0] == "Skipped above the header: 'Survey'."
    assert columns["région"]["states"] == ["NA", "None", "North", "Île de France"]
    assert columns["zip"]["states"] == ["00501", "01234", "98101"]
    assert (columns["income"]["missing"], columns["income"]["max"]) == (2, FRAME.income.max())
    json.dumps(description, allow_nan=False)


def test_surprises_far_down_a_long_file_are_read_as_they_would_be_at_the_top():
    rows = [f"{number * 0.37:.2f},plain" for number in range(100_000)]
    text = "\n".join(["x,y", *rows, '"1,234.50",café', "broken,plain"])
    x, y = read_table(text.encode("cp1252")).columns
    assert x.values[-3:-1].tolist() == [36999.63, 1234.5]
    assert np.isnan(x.values[-1])
    assert "'broken'" in x.notes[0]
    assert y.states == ("café", "plain")


def test_half_a_character_in_json_does_not_spoil_the_table():
    assert read_table(b'[{"a": "x\\ud800"}, {"a": "y"}]').columns[0].states == ("x", "y")


def test_a_record_that_spells_the_header_is_kept():
    assert read_table(b"milk,bread\nmilk,\n,bread\nmilk,bread\n").rows == 3


def test_text_full_of_symbols_is_still_utf_8():
    table = read_table("é,b\n\x1b<±>,1\n§→,2\n".encode())
    assert table.names == ["é", "b"]


@pytest.mark.parametrize(("other", "value"), [("0,5", 1234), ("0.5", 1.234)])
def test_another_column_settles_what_a_point_means(other, value):
    rows = [f"{900 + number};{other}" for number in range(20)]
    assert read_table(lines("a;b", f"1.234;{other}", *rows)).columns[0].values[0] == value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"a,b\n", "no rows"),
        (b"a,b", "no rows"),
        (b"a,b,c\n1,2,3\n4,5\n", "Line 3 has 2 cells but the header has 3"),
        (b"a,b,c\n1,2\n3,4,5,6\n", "Line 2 has 2 cells"),
        (b"a,b\n1,2\n1,2,3,4\n3,4\n", "Line 3 has 4 cells"),
        (b"a,b\n1,2,3,4\n", "Line 2 has 4 cells"),
        (b"a,b\n1,2,3\n4,5,6\n", "Line 2 has 3 cells"),
        (b"a,b,c\nx,y,z\nsome words\nx,y,z\nx,y,w\nx,y\n", "Line 6"),
        (lines(HEADER, *RECORDS * 9, "North,1,2,3,4,5,6"), "Line 542 has 7 cells"),
        (b"a,b,c\n1,2,3\nx y;2;3\n4,5,6\n", "Line 3 has 1 cell"),
        (b'// note\n{"a": 1}\n', "Line 1 is not valid JSON"),
        (b'a,b\n1,"x\n2,y\n', "Line 2 opens a quotation mark"),
        (lines("a,b", *["1,x"] * 300, '1,"x', "2,y"), "Line 302 opens a quotation mark"),
        (b"a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        (lines(*RECORDS), "looks like data"),
        (b"a;b\n1,234;x\n987;y\n", "'1,234' could have a decimal mark or a thousands separator"),
        (b"a;b\n1.234;x\n987;y\n", "'1.234' could have"),
        (b'{"a": 1}\n{"a": \n', "Line 2 is not valid JSON"),
        (b'{"a": 1}\n[1]\n', "Record 2 must be a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not CSV"),
        (SAVED["gzip"][:-20], "damaged or cut short"),
        (SAVED["workbook"][:-200], "damaged or cut short"),
        (SAVED["parquet"][:-20], "Parquet file cannot be read"),
        (gzip.compress(SAVED["gzip"]), "compressed twice"),
        (zipped(a=CSV, b=CSV), "exactly one file"),
        (workbook(data=[]), "workbook is empty"),
        (workbook(data=[["a", "b"]]), "no rows"),
        (lines(",".join(f"c{n}" for n in range(limits.MAX_COLUMNS + 1))), "the limit is 5,000"),
        (b"a," * limits.MAX_LINE_LENGTH, "line is longer than the limit"),
        (gzip.compress(b"0" * 2**20) * 100, "larger than the limit of 64 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


@pytest.mark.parametrize(
    "way", ["plain", "title", "utf-16", "gzip", "zip", "parquet", "json lines", "workbook"]
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(way):
    random = np.random.default_rng(1)
    for _ in range(40):
        content = bytearray(SAVED[way])
        for at in random.integers(len(content), size=3):
            content[at] = random.choice([*b'",\n;\0{', random.integers(256)])
        with suppress(InputError):  # each damaged byte may split a row, or join or hide a few
            read = describe(read_table(bytes(content)))
            assert 54 <= read["rows"] <= 63 or "lines that look like rows" in read["warnings"][0]


def test_rows_that_two_stray_quotation_marks_swallow_are_reported():
    table = read_table(lines("a,b,c", "1,x,p", '2,"y,q', "3,x,p", "4,y,q", '5,x",p', "6,y,q"))
    assert (table.rows, "holds 4 lines that look like rows" in table.warnings[0]) == (3, True)
    assert not read_table(lines("a,b,c", '1,"Dear all,\nit rained.\nYours",p', "2,y,q")).warnings


def test_a_path_may_be_given_as_text(tmp_path):
    (tmp_path / "survey.csv").write_bytes(CSV.encode())
    assert contents(read_table(str(tmp_path / "survey.csv"))) == contents(from_frame(FRAME))
