"""A file as people save it gives the same table as a clean one, or a message that says why not."""

import pytest

from nearline import NearlineError
from nearline.tables.formats import dialect
from tests.tables.sample import CLEAN, ROWS, SAVED, assert_is_the_table, text


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(load, form):
    assert_is_the_table(load(SAVED[form]).used)


def test_files_without_a_header(load):
    for content in (text(rows=ROWS[1:]), "A title\n" + text(rows=ROWS[1:]), CLEAN):
        assert_is_the_table(load(content, columns=ROWS[0]).used)
    for content in (text(rows=ROWS[1:]), "a,b,c,1.5\nd,e,f,2\n", "a,b\nc,d\na,d\n"):
        with pytest.raises(NearlineError, match=r"no header, name its columns in data\.columns"):
            load(content)


def test_sparse_first_rows_without_a_header_are_no_titles(load):
    rows = "".join(f"Ash,{i},{i % 3},{i}.5\n" for i in range(9))
    assert len(load(f"Ash,,,\nElm,,,4.1\n{rows}", columns=["tree", "a", "b", "y"]).table) == 11


def test_a_header_beside_data_columns_is_skipped_only_on_request(load):
    content = text(rows=[["a", "b", "c", "d"], *ROWS[1:]])
    with pytest.raises(NearlineError, match="line 1 of the file is a header"):
        load(content, columns=ROWS[0])
    assert_is_the_table(load(content, columns=ROWS[0], skip_lines=[1]).used)


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize(("name", "reason"), [("{}", "row numbers"), ("Mazda RX{}", "free text")])
def test_row_names_as_r_writes_them(load, separator, name, reason):
    rows = [ROWS[0], *([name.format(i), *row] for i, row in enumerate(ROWS[1:], 1))]
    loaded = load(text(separator, cell=lambda cell: f'"{cell}"', rows=rows))
    assert_is_the_table(loaded.used)
    assert loaded.left_out["unnamed column 1"].startswith(reason)


@pytest.mark.parametrize("row", ["n{i},{i},{j},7", '"n{j}",{i},{j},"late"'])
def test_an_extra_cell_in_every_row_shifts_no_column(load, row):
    rows = (row.format(i=i, j=i**2 % 7) for i in range(12))
    with pytest.raises(NearlineError, match="Give every column a name"):
        load("\n".join(['"name","x","y"', *rows]))


def test_a_trailing_separator_after_numbered_rows_shifts_no_column(load):
    table = load("x,z,y\n" + "".join(f"{i},{i % 2},{i % 3},\n" for i in range(9))).table
    assert table.iloc[5].to_dict() == {"x": 5, "z": 1, "y": 2}


@pytest.mark.parametrize("rows_before", [3, 500])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,a,2,9", "has 4 fields, but the table has 3"),
        ("1,a", "has 2 fields"),
        ("see below", "has 1 field"),
        ("12kg,a,2", "column 'x' holds '12kg', which is not a number"),
        ("-inf,a,2", "column 'x' holds '-inf', which is infinite"),
        ('1,a,"2', "opens a quote"),
        ('# a,"comment', "opens a quote"),
        ('"a note', "opens a quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_can_be_skipped(load, rows_before, line, message):
    good = "".join(f"{i}.5,{'ab'[i % 2]},{i % 5}\n" for i in range(rows_before))
    content, bad = f'title\nx,g,y\n7,"two\nlines",1\n\n{good}{line}\n{good}', rows_before + 6
    with pytest.raises(NearlineError, match=rf"line {bad}:? {message}"):
        load(content)
    loaded = load(content, skip_lines=[bad])
    assert list(loaded.table.index) == [3, *range(6, bad), *range(bad + 1, bad + 1 + rows_before)]
    assert loaded.set_aside == {"listed in data.skip_lines": [bad]}


def test_a_last_row_cut_short_is_no_note(load):
    with pytest.raises(NearlineError, match="line 4 has 2 fields"):
        load("g,x,y\na,1,2\nb,2,3\na,3")


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"a 5\" pipe, bent"', 'a 5" pipe, bent'),
        (r'"say \"hi\""', 'say "hi"'),
        ('"C:\\temp\\"', "C:\\temp\\"),
        (r'"{""a"":""\""b""}"', r'{"a":"\"b"}'),
    ],
)
def test_quotes_behind_backslashes(load, cell, meant):
    rows = "".join(f"{i},{cell if i == 250 else 'ok'},{i % 3}\n" for i in range(300))
    assert load(f"x,g,y\n{rows}").table.g[252] == meant


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(load, monkeypatch, encoding):
    monkeypatch.setattr(dialect, "_BLOCK_BYTES", 100)
    content = "city,y\n" + "Bern,1\nBasel,2\n" * 200 + "Zürich,3\n"
    assert load(content.encode(encoding)).table.city.iloc[-1] == "Zürich"


def test_other_encodings_have_a_setting(load):
    with pytest.raises(NearlineError, match=r"no column 'цена'.*set data\.encoding"):
        load(content := "город,цена\nа,1\nб,2\n".encode("cp1251"), target="цена")  # noqa: RUF001
    assert list(load(content, target="цена", encoding="cp1251").table) == ["город", "цена"]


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
        ("colour,x,y", "#ff000{j},{i},{j}", {}, (1, 1)),
    ],
)
def test_files_that_invite_a_wrong_guess(load, header, row, settings, first):
    rows = (row.format(i=i, j=i**2 % 7) for i in range(1, 13))
    table = load("\n".join([header, *rows]), **settings).table
    assert (len(table), table.x.iloc[0], table.y.iloc[0]) == (12, *first)


def test_a_row_of_missing_values_is_a_row_and_an_empty_one_is_not(load):
    rows = "".join(f"{i}.5,{i}.25\n" for i in range(30))
    assert list(load(f"x,y\nNA,NA\n\n,\n{rows}").table.index[:2]) == [2, 5]


@pytest.mark.parametrize("header", ["y,Size,,\n,a,b,c", "Size,,,y\na,b,c,", "#y,a,b,c"])
def test_headers_that_span_two_rows_or_hide_behind_a_hash(load, header):
    table = load(header + "\n" + "".join(f"{i},{i % 2},{i % 3},{i}\n" for i in range(9))).table
    assert (table.shape, list(table.y)) == ((9, 4), list(range(9)))


def test_a_class_named_like_its_column_is_no_header(load):
    rows = "".join(f"{i},{i * i}.5,{['spam', 'ham'][i % 2]}\n" for i in range(8))
    table = load(f",size,spam\n{rows}", target="spam").table
    assert list(table["size"]) == [i * i + 0.5 for i in range(8)]


def test_a_sparse_first_row_with_a_known_class_is_no_title(load):
    rows = "".join(f"elm,{i},{i}.5,{['no', 'yes'][i % 2]}\n" for i in range(6))
    assert len(load(f"ash,,,yes\n{rows}", columns=["tree", "a", "b", "y"]).table) == 7
