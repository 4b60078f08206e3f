"""A file as people save it gives the same table as a clean one, or a message that says why not."""

import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nearline import NearlineError
from nearline.tables import read
from tests.support import clean, fit

ROWS = [
    ["größe", "city", "price", "y"],
    *(
        [
            f"{i * 1.25 - 6:.2f}",
            ("Köln", "São Paulo", "Oslo")[i % 3],
            f"{1000 + 997.5 * i}",
            f"{i**2 % 7}",
        ]
        for i in range(12)
    ),
]


def text(separator=",", end="\n", cell=str, rows=ROWS):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def numbers(change):
    """Apply `change` to the numeric cells of the data rows."""
    return lambda cell: change(cell) if cell[-1].isdigit() else cell


def grouped(cell):
    return f"{float(cell):,.2f}"


CLEAN = text()
HEADER, FIRST, *OTHERS = CLEAN.splitlines(keepends=True)
SAVED = {
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "runs of spaces": text("  \t ", cell=lambda cell: f'"{cell}"' if " " in cell else cell),
    "decimal commas": text(";", cell=lambda cell: cell.replace(".", ",")),
    "quoted decimal commas": text(cell=lambda cell: '"' + cell.replace(".", ",") + '"'),
    "thousands commas": text(";", cell=numbers(grouped)),
    "thousands points": text(";", cell=numbers(lambda c: grouped(c).translate({44: ".", 46: ","}))),
    "thousands spaces": text(";", cell=numbers(lambda c: grouped(c).replace(",", "\xa0"))),
    "negatives in brackets": text(cell=lambda c: f"({c[1:]})" if c[0] == "-" else c),
    "minus signs": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "currency": text(rows=[ROWS[0], *([a, b, f"${c}", d] for a, b, c, d in ROWS[1:])]),
    "windows line ends": text(end="\r\n"),
    "old mac line ends": text(end="\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": text("\t", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(text(";").encode("cp1252")),
    "title rows": f"Prices, by city\nExported,2024-01-31\n\n{CLEAN}",
    "padded title": f"Prices,,,\n,,,\n{CLEAN}",
    "declared separator": "sep=;\n" + text(";"),
    "empty rows": f"{HEADER}\n{FIRST},,,\n  \n{''.join(OTHERS)}\n\n",
    "empty columns": text(rows=[["", *row[:2], "", *row[2:], ""] for row in ROWS]),
    "trailing separator in rows only": HEADER + text(end=",\n", rows=ROWS[1:]),
    "spaces around cells": text(" , "),
    "quotes after spaces": text(", ", cell=lambda cell: f'"{cell}"'),
    "header case": HEADER.title() + FIRST + "".join(OTHERS),
    "a word in another case": CLEAN.replace("Oslo", "OSLO", 1),
    "footnote": f"{CLEAN}\nSource: a survey\n",
    "padded footnote": f"{CLEAN},,,\nSource: a survey,,,\n",
    "totals above a footnote": f"{CLEAN}10.5,Total,77835,\nSource: a survey,,,\n",
    "totals first": f"{HEADER},All,77835,\n{FIRST}{''.join(OTHERS)}",
    "statistics": f"{CLEAN}\n10.5,Total,77835,\n0.88,Mean,6486.25,\n4.51,SD,3596.5,\n7.75,Max,,4\n",
    "subtotals": "".join(
        [HEADER, FIRST, *OTHERS[:3], ",A Total,9985,\n", *OTHERS[3:], ",B Total,67850,\n"]
    )
    + ",Grand Total,77835,\n",
    "psql": "".join([text(" | ", rows=ROWS[:1]), "---+---+---+---\n", text(" | ", rows=ROWS[1:])])
    + "(12 rows)\n",
    "a note beside the table": text(end=",,\n").replace("1,,\n", "1,,check\n", 1),
    "accounting": text(
        rows=[
            ROWS[0],
            *([f"$({a[1:]})" if "-" in a else f" ${a} ", *rest] for a, *rest in ROWS[1:]),
        ]
    ).replace(",0\n", ", -   \n"),
    "other currencies": text(
        rows=[ROWS[0], *([a, b, f"R$ {c}", f"Rs. {d}"] for a, b, c, d in ROWS[1:])]
    ),
    "header as a comment": f"# {CLEAN}",
    "units": text(";", rows=[ROWS[0], *([f"{a} m²", b, f"{c}kWh", d] for a, b, c, d in ROWS[1:])]),
    "totals": f"{CLEAN}10.5,Total,77835,{sum(i**2 % 7 for i in range(12))}\n",
}


@pytest.fixture
def load(tmp_path):
    def run(content, **settings):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return clean(path, **settings)

    return run


def assert_is_the_table(cleaned, load):
    dataset, summary = cleaned
    expected = np.array([[float(row[i]) for i in (0, 2, 3)] for row in ROWS[1:]])
    assert [name.lower() for name in summary.features] == ["größe", "city", "price"]
    assert_array_equal(np.c_[dataset.sample.frame.numbers, dataset.sample.target], expected)
    city = dataset.sample.frame.categories[summary.features[1]]
    assert [city.levels[code] for code in city.codes] == [row[1] for row in ROWS[1:]]
    assert summary.split.fingerprint == load(CLEAN)[1].split.fingerprint


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(load, form):
    assert_is_the_table(load(SAVED[form]), load)


def test_files_without_a_header(load):
    assert_is_the_table(load(text(rows=ROWS[1:]), columns=ROWS[0]), load)
    assert_is_the_table(load("A title\n" + text(rows=ROWS[1:]), columns=ROWS[0]), load)
    assert_is_the_table(load(CLEAN, columns=ROWS[0]), load)
    with pytest.raises(NearlineError, match=r"no header, name its columns in data\.columns"):
        load(text(rows=ROWS[1:]))


def test_parquet(load):
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    table = table.astype({"größe": "float32", "city": "category", "price": float, "y": int})
    assert_is_the_table(load(table.to_parquet()), load)


def test_xlsx_with_notes_a_title_and_an_offset(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about y"])
    sheet = book.create_sheet("data")
    sheet["B2"] = "A title"
    for row in ROWS:
        sheet.append([None, *(float(cell) if cell[-1].isdigit() else cell for cell in row)])
    book.save(tmp_path / "book.xlsx")
    cleaned = clean(tmp_path / "book.xlsx")
    assert_is_the_table(cleaned, load)
    assert list(cleaned[0].lines) == list(range(4, 16))
    book.copy_worksheet(sheet)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(NearlineError, match=r"Choose one with data\.sheet"):
        clean(tmp_path / "book.xlsx")
    assert_is_the_table(clean(tmp_path / "book.xlsx", sheet="data"), load)


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize(("name", "reason"), [("{}", "row numbers"), ("Mazda RX{}", "free text")])
def test_row_names_as_r_writes_them(load, separator, name, reason):
    rows = [ROWS[0], *([name.format(i), *row] for i, row in enumerate(ROWS[1:], 1))]
    dataset, summary = load(text(separator, cell=lambda cell: f'"{cell}"', rows=rows))
    assert summary.features == ROWS[0][:3]
    assert list(dataset.sample.target) == [float(row[3]) for row in ROWS[1:]]
    assert summary.dropped_columns["unnamed column 1"].startswith(reason)


@pytest.mark.parametrize("row", ["n{i},{i},{j},7", '"n{j}",{i},{j},"late"'])
def test_an_extra_cell_in_every_row_shifts_no_column(load, row):
    rows = (row.format(i=i, j=i**2 % 7) for i in range(12))
    with pytest.raises(NearlineError, match="Give every column a name"):
        load("\n".join(['"name","x","y"', *rows]))


def test_a_comma_that_could_mean_either_needs_the_setting(load):
    content = "x;y\n" + "".join(f"{i},234;{i % 4}\n" for i in range(1, 9))
    with pytest.raises(NearlineError, match=r"line 2: column 'x' holds '1,234'.*data\.decimal"):
        load(content)
    assert load(content, decimal=".")[0].sample.frame.number("x")[0] == 1234
    assert load(content, decimal=",")[0].sample.frame.number("x")[0] == 1.234


RENTS = [994, 1671, 757, 1280, 2037, 380, 1654, 3308]


def rents(mark, other):
    cells = (f"{rent:,}".replace(",", mark) for rent in RENTS)
    return "y;x\n" + "".join(f"{cell};{other[i % len(other)]}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("mark", "other"),
    [(".", ["1", "2"]), (".", ["1.5", "2"]), (",", ["1,3", "2"]), (",", ["3,1", "2"])],
)
def test_thousands_beside_plain_hundreds_never_become_fractions(load, mark, other):
    content = rents(mark, other)
    with pytest.raises(NearlineError, match=rf"line 3: column 'y' holds '1{mark}671'"):
        load(content, categorical=["x"])
    decimal = {".": ",", ",": "."}[mark]
    assert list(load(content, categorical=["x"], decimal=decimal)[0].sample.target) == RENTS


def test_thousands_are_noticed_far_below_the_first_rows(load):
    with pytest.raises(NearlineError, match=r"line 502: column 'y' holds '1\.671'"):
        load("x;y\n" + "".join(f"{i % 7};{400 + i}\n" for i in range(500)) + "1;1.671\n")


@pytest.mark.parametrize(
    "other", [["1,5", "2"], ["65,5 m²", "70,5 m²", "9,1 m²"], ["0,5%", "3,5%", "-1,0%"]]
)
def test_another_column_shows_the_decimal_mark(load, other):
    assert list(load(rents(".", other))[0].sample.target) == RENTS


def test_three_decimals_throughout_are_decimals(load):
    values = [12.345, 250.0, 1.671, 994.5, 7.25, 3.001]
    content = "x,y\n" + "".join(f"{i},{value:.3f}\n" for i, value in enumerate(values))
    assert list(load(content)[0].sample.target) == values


def test_ticked_choices_are_no_decimals(load):
    content = "x,y\n" + "".join(f'"{["1,3", "2", "2,3"][i % 3]}",{i}.5\n' for i in range(9))
    with pytest.raises(NearlineError, match=r"'1,3', which could be .* a list of choices"):
        load(content)
    assert load(content, decimal=".")[0].sample.frame.categories["x"].levels == ["1,3", "2", "2,3"]


def test_true_numbers_in_a_workbook_keep_their_value_and_spelling(tmp_path):
    book = openpyxl.Workbook()
    for row in [["dose", "x", "y"], *([1.125 + i % 2, f"{i},5", 1.001 + i] for i in range(8))]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for settings in ({}, {"decimal": ","}):
        sample = clean(tmp_path / "book.xlsx", **settings)[0].sample
        assert list(sample.frame.numbers[0]) == [1.125, 0.5]
    sample = clean(tmp_path / "book.xlsx", categorical=["dose", "x"], decimal=".")[0].sample
    assert sample.frame.categories["dose"].levels == ["1.125", "2.125"]


def test_a_word_like_total_or_max_can_be_data(load):
    names = ["Average", "Ann", "Total Recall", *["Ann", "Total Gym"] * 4, "Bob"]
    content = "name,id,y\n" + "".join(f"{name},{i},{i}\n" for i, name in enumerate(names, 1))
    assert load(content.replace("Bob,12,12", "Max,11,11"))[1].rows_used == len(names)
    for summaries in ("Total,,78\nMean,,6.5\n", "Mean,13,6.5\n"):
        assert load(content + summaries)[1].rows_used == len(names)
    with pytest.raises(NearlineError, match=r"line 14: .* looks like a total"):
        load(f"{content}Total,,99\nMean,,6.5\n")


@pytest.mark.parametrize("other", ["see 2,1", "1.6 TDI", "7.5"])
def test_words_elsewhere_and_a_round_hundred_leave_decimals_alone(load, other):
    values = [7.525, 90.509, 1.671, 12.003, 3.141, 100 if other == "7.5" else 2.718]
    content = "other;y\n" + "".join(f"{[other, 1][i % 2]};{y}\n" for i, y in enumerate(values))
    assert list(load(content, categorical=["other"])[0].sample.target) == values


def test_a_missing_column_comes_with_the_encoding_that_was_assumed(load):
    with pytest.raises(NearlineError, match=r"no column 'цена'.*set data\.encoding"):
        load("город,цена\nа,1\nб,2\n".encode("cp1251"), target="цена")  # noqa: RUF001


@pytest.mark.parametrize("rows_before", [3, 5000])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,a,2,9", "has 4 fields, but the table has 3"),
        ("1,a", "has 2 fields"),
        ("12kg,a,2", "column 'x' holds '12kg', which is not a number"),
        ("-inf,a,2", "column 'x' holds '-inf', which is infinite"),
        ('1,a,"2', "opens a quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(load, rows_before, line, message):
    good = "".join(f"{i}.5,{'ab'[i % 2]},{i % 5}\n" for i in range(rows_before))
    with pytest.raises(NearlineError, match=rf"line {rows_before + 6}:? {message}"):
        load(f'title\nx,g,y\n7,"two\nlines",1\n\n{good}{line}\n{good}')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"x,y\n", "a header but no rows"),
        (b"x,x,y\n1,2,3\n2,1,4\n", "two columns are named 'x'"),
        (gzip.compress(CLEAN.encode())[:-20], "gzip file is damaged"),
        (b"PAR1 and nothing else", "not readable Parquet"),
        (b"PK\x03\x04 and nothing else", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", r"old \.xls file"),
        (bytes(range(256)) * 9, "cannot be read as text"),
    ],
)
def test_unreadable_files(load, content, message):
    with pytest.raises(NearlineError, match=message):
        load(content)


def test_other_encodings_have_a_setting(load):
    content = (
        CLEAN.replace("größe", "東京").replace("Köln", "大阪").replace("ã", "a").encode("cp932")
    )
    assert load(content, encoding="cp932")[1].features[0] == "東京"


def test_oversized_input_is_refused(load, monkeypatch, tmp_path):
    with pytest.raises(NearlineError, match="columns: 10,001 is over the limit of 10,000"):
        load(text(rows=[[f"x{i}" for i in range(10_000)] + ["y"], ["1"] * 10_001]))
    with zipfile.ZipFile(tmp_path / "far.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:XFD1048576"/>')
    with pytest.raises(NearlineError, match="cells in a sheet"):
        clean(tmp_path / "far.xlsx")
    monkeypatch.setattr(read, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(NearlineError, match=r"bytes when unpacked: .* over the limit"):
        load(gzip.compress(b"1,2\n" * 10**6))


def test_published_tables_give_the_results_of_r(reference):
    cases = json.loads((reference / "tables/expected.json").read_text())
    assert len(cases) == 7
    for name, case in cases.items():
        dataset, summary = clean(reference / "tables" / name, split={"repeats": 1}, **case["data"])
        assert (summary.features, summary.rows_used) == (case["features_used"], case["rows"]), name
        result = fit(dataset, kind="ols")
        expected = {"rmse": case["rmse"], "r2": case["r2"]}
        assert result.validation.train == pytest.approx(expected, rel=1e-10), name
        assert list(result.description.statistics["aliased"]) == case["aliased"], name


@pytest.mark.parametrize(
    ("header", "row", "settings", "first"),
    [
        ("", "{i} {j},58", {"columns": ["x", "y"]}, (1, 1.58)),
        ("x,g,y", "{i} months,N,{j} kg", {}, (1, 1)),
        ("x;y", "{i},5 €;1{j}0.000,5 €", {}, (1.5, 110000.5)),
        ("x;y", "{i},4%;{j},2%", {}, (1.4, 1.2)),
        ("", "{i},y,{j}.5", {"columns": ["x", "g", "y"]}, (1, 1.5)),
        ("x,Notes,Notes,y", "{i},a,b,{j}", {"features": ["x"]}, (1, 1)),
        ("x,review,y", '{i},"Nice.\nCheap, fast, good.\nRed, green, blue.",{j}', {}, (1, 1)),
    ],
)
def test_files_that_invite_a_wrong_guess(load, header, row, settings, first):
    rows = (row.format(i=i, j=i**2 % 7) for i in range(1, 13))
    sample = load("\n".join([header, *rows]), **settings)[0].sample
    assert (len(sample.target), sample.frame.number("x")[0], sample.target[0]) == (12, *first)


def test_every_row_with_content_is_counted(load):
    rows = "".join(f"{2**i},{2**i * 8}\n" for i in range(16))
    _, summary = load(f"x,y\nNA,NA\n\n,\n{rows}")
    assert (summary.rows_read, summary.dropped_rows) == (17, {"missing target": 1})


def test_a_cell_merged_downwards_counts_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["region", "y"], *([["north", "south"][i // 4], i**2 % 5] for i in range(8))]:
        book.active.append(row)
    for cells in ("A2:A5", "A6:A9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    region = clean(tmp_path / "book.xlsx")[0].sample.frame.categories["region"]
    assert (region.levels, list(region.counts())) == (["north", "south"], [4, 4])
