import datetime as dt
import zipfile

import openpyxl
import pandas as pd
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from nearline import NearlineError
from nearline.tables.new_rows import read_rows
from nearline.tables.schema import Schema
from tests.tables.sample import ROWS, assert_is_the_table, zipped

VALUES = [[float(cell) if cell[-1].isdigit() else cell for cell in row] for row in ROWS]


def workbook(rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for letter, number_format in formats.items():
        for cell in book.active[letter]:
            cell.number_format = number_format
    return book


def test_notes_a_title_and_an_offset(load):
    book = workbook([["Notes about y"]])
    sheet = book.create_sheet("data")
    sheet["B2"] = "A title"
    for row in VALUES:
        sheet.append([None, *row])
    table = load(book).used
    assert_is_the_table(table)
    assert list(table.index) == list(range(4, 16))
    assert list(load(book, skip_lines=[5, 99]).table.index[:2]) == [4, 6]
    book.copy_worksheet(sheet)
    with pytest.raises(NearlineError, match=r"Choose one with data\.sheet"):
        load(book)
    assert_is_the_table(load(book, sheet="data").used)


def test_ods(load, tmp_path):
    path = tmp_path / "t.ods"
    pd.DataFrame(VALUES[1:], columns=ROWS[0]).to_excel(path, index=False, engine="odf")
    assert zipfile.ZipFile(path).read("mimetype").endswith(b"opendocument.spreadsheet")
    assert_is_the_table(load(path).used)


def test_an_ods_sheet_s_percentages_durations_and_merged_cells_are_read_as_shown(load, tmp_path):
    def text(value, **spans):
        return TableCell(valuetype="string", stringvalue=value, **spans)

    def percent(value, **repeats):
        return TableCell(valuetype="percentage", value=value, **repeats)

    def add_row(sheet, *cells, **repeats):
        sheet.addElement(row := TableRow(**repeats))
        for cell in cells:
            row.addElement(cell)

    book, notes, sheet = OpenDocumentSpreadsheet(), Table(name="notes"), Table(name="data")
    add_row(notes, percent(0.5))
    add_row(sheet, TableCell(), numberrowsrepeated=2)
    add_row(sheet, *map(text, ["region", "a", "b", "took", "y"]))
    for name, share in (("north", 0.84), ("south", 0.07)):
        for first, y in ((text(name, numberrowsspanned=2), 1), (CoveredTableCell(), 2)):
            shares = percent(share, numbercolumnsrepeated=2)
            took = TableCell(valuetype="time", timevalue=f"PT{10**y * 2}H00M30.5S")
            add_row(sheet, first, shares, took, TableCell(valuetype="float", value=y))
    for one in (notes, sheet):
        book.spreadsheet.addElement(one)
    book.save(tmp_path / "t.ods")
    assert load(tmp_path / "t.ods").table.to_dict("list") == {
        "region": ["north", "north", "south", "south"],
        "a": [84, 84, 7, 7],
        "b": [84, 84, 7, 7],
        "took": [72_030.5, 720_030.5] * 2,
        "y": [1, 2, 1, 2],
    }


def test_xls(load):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate(VALUES):
        for position, value in enumerate(row):
            sheet.write(line, position, value)
    assert_is_the_table(load(book).used)


def test_true_numbers_keep_their_value_and_spelling(load):
    book = workbook([["dose", "x", "y"], *([1.125 + i % 2, f"{i},5", 1.001 + i] for i in range(8))])
    for settings in ({}, {"decimal": ","}):
        assert list(load(book, **settings).table.iloc[0]) == [1.125, 0.5, 1.001]
    table = load(book, categorical=["dose", "x"], decimal=".").table
    assert list(table.dose.cat.categories) == ["1.125", "2.125"]


def test_a_cell_merged_downwards_counts_for_each_of_its_rows(load):
    book = workbook([["region", "y"], *([["north", "south"][i // 4], i**2 % 5] for i in range(8))])
    for cells in ("A2:A5", "A6:A9"):
        book.active.merge_cells(cells)
    assert list(load(book).table.region) == ["north"] * 4 + ["south"] * 4


def test_a_sheet_and_its_csv_give_the_same_and_read_each_other(load, save):
    rows = [
        [
            (7 + 7 * i) / 100,
            5.0 + i,
            dt.time(1, i, 3),
            dt.timedelta(hours=30 + i),
            dt.time(8 + i % 2),
            i,
        ]
        for i in range(9)
    ]
    names = ["share", "literal", "time", "span", "shift", "y"]
    sheet = save(workbook([names, *rows], A="0%", B='0"%"'), "t.xlsx")
    lines = (
        f"{7 + 7 * i}%,{5 + i},1:0{i}:03,{30 + i}:00:00,{8 + i % 2}:00,{i}\n" for i in range(9)
    )
    csv = save(",".join(names) + "\n" + "".join(lines), "t.csv")
    for trained, other in ((sheet, csv), (csv, sheet)):
        loaded = load(trained)
        assert list(loaded.table.iloc[0, :4]) == [7, 5, 3603, 108_000]
        assert loaded.table["shift"].nunique() == 2
        rows = read_rows(other, loaded.schema, {}, names)
        pd.testing.assert_frame_equal(rows.applied.table, loaded.table)
        through_pandas = loaded.schema.apply(
            pd.read_excel(sheet, engine="openpyxl").set_axis(loaded.table.index)
        )
        pd.testing.assert_frame_equal(through_pandas.table, loaded.table)


def test_a_model_from_format_1_still_gets_percentages_as_stored(save):
    sheet = save(workbook([["a", "b"], [0.84, 0.84]], A="0%", B="0%"))
    schema = Schema.from_format_1({"units": {"b": "%"}}, {"a": "number", "b": "number"})
    assert list(read_rows(sheet, schema, {}, ["a", "b"]).applied.table.iloc[0]) == [0.84, 84]


def test_a_formula_without_a_value_stops_the_run_if_it_is_used(load):
    rows = [["x", "z", "y"], *([i, f"=A{i + 2}*2" if i > 5 else i, i % 3] for i in range(9))]
    with pytest.raises(NearlineError, match="line 8 has a formula without a stored value"):
        load(workbook(rows))
    assert len(load(workbook([*rows, ["Total", None, "=SUM(C2:C10)"]]), exclude=["z"]).table) == 9
    with pytest.raises(NearlineError, match="line 2 has a formula"):
        load(workbook([["x", "y"], ["=1", "=2"]]))


@pytest.mark.parametrize(
    ("stored", "is_computed"),
    [('t="str"><f>1</f><v></v>', True), ("><f>1</f><v>4</v>", True), ("><f>1</f><v>0</v>", False)],
)
def test_what_counts_as_a_stored_value(load, save, stored, is_computed):
    with zipfile.ZipFile(save(workbook([["x", "y"], [1, 2], [2, 3], ["=1", 4]]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"]
    start, end = sheet.index('<c r="A4"'), sheet.index('<c r="B4"')
    parts["xl/worksheets/sheet1.xml"] = f'{sheet[:start]}<c r="A4" {stored}</c>{sheet[end:]}'
    assert ("x" not in load(zipped(parts), exclude=["x"]).problems) == is_computed


def test_codes_money_and_clocks_match_the_csv_too(load, save):
    rows = [
        [1730 + i % 2, 1200.5 + i, dt.time(13, i, 5), dt.time(12 * (i % 2)), i] for i in range(6)
    ]
    names = ["zip", "price", "time", "shift", "y"]
    sheet = load(workbook([names, *rows], A="00000", B='"$"#,##0.00'))
    lines = (f'0173{i % 2},"$1,20{i}.50",1:0{i}:05 PM,12:00 {"AP"[i % 2]}M,{i}\n' for i in range(6))
    read = read_rows(save(",".join(names) + "\n" + "".join(lines)), sheet.schema, {}, names)
    pd.testing.assert_frame_equal(read.applied.table, sheet.table)
    assert list(sheet.table.iloc[0, :3]) == ["01730", 1200.5, 13 * 3600 + 5]


@pytest.mark.parametrize("number_format", ['0.0 "kg"', '0" kg"', r'#,##0.00\ "kg"'])
def test_a_sheet_with_a_unit_in_its_format_reads_its_csv(load, save, number_format):
    workbook = openpyxl.Workbook()
    for row in [["z", "y"], [12, 1], [30, 2]]:
        workbook.active.append(row)
    for cell in workbook.active["A"]:
        cell.number_format = number_format
    schema = load(workbook).schema
    for content in (workbook, "z,y\n12 kg,1\n30 kg,2\n"):
        assert list(read_rows(save(content), schema, {}, ["z"]).applied.table.z) == [12, 30]
