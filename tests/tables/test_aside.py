import pytest

from nearline import NearlineError

ROWS = "".join(f"{'ab'[i % 2]},{i}.5,{i % 4}\n" for i in range(12))
ANSWERS = "".join(f"r{i},{['bus', 'car'][i % 2]},{['no', 'yes'][i % 3 > 0]}\n" for i in range(12))


def test_each_row_that_is_set_aside_is_listed(load):
    content = f"g,x,y\n,kg,m\n{ROWS}# again\ng,x,y\n{ROWS}Total,144,36\nSource: us,,\n"
    assert load(content).set_aside == {
        "labels or units under the header": [2],
        "comment": [15],
        "repeated header": [16],
        "total or summary": [29],
        "note below the table": [30],
    }


@pytest.mark.parametrize("row", ["c,12kg,", "a,tbd,tbd", "c,tbd,1"])
def test_a_first_row_with_any_sign_of_data_stays_an_error(load, row):
    with pytest.raises(NearlineError, match="line 2: column 'x' holds"):
        load(f"g,x,y\n{row}\n{ROWS}")


@pytest.mark.parametrize("row", ["c,,", "c,NA,NA", ",,1", "#N/A,1,2"])
def test_a_sparse_first_row_is_data(load, row):
    assert len(load(f"g,x,y\n{row}\n{ROWS}").table) == 13


def test_labels_above_nothing_but_text_stop_the_run(load):
    content = f'id,q,y\nYour id,"How do\nyou go?",Again?\ni0,i1,i2\n{ANSWERS}'
    with pytest.raises(NearlineError, match=r"\[2, 3, 4\] to data\.skip_lines.*data\.categorical"):
        load(content)
    assert len(load(content, skip_lines=[2, 3, 4]).table) == 12
    assert len(load(content, categorical=["y"]).table) == 14
    assert len(load(f"id,q,y\n{ANSWERS}").table) == 12


def test_a_row_that_may_be_commented_out_stops_the_run(load):
    content = f"g,x,y\n{ROWS}#a,1.5,2\n{ROWS}"
    with pytest.raises(NearlineError, match=r"\[14\] to data\.skip_lines.*data\.categorical"):
        load(content)
    assert load(content, categorical=["g"]).table.g[14] == "#a"


@pytest.mark.parametrize(
    "last", [",not at all likely\n" * 4, ",only if it rains\n", ",Other: by bike\n", "7,\n"]
)
def test_answers_in_the_last_rows_are_no_notes(load, last):
    rows = "".join(f"{i},{['not at all likely', 'very likely'][i % 2]}\n" for i in range(12))
    assert load(f"x,y\n{rows}{last}").set_aside == {}


@pytest.mark.parametrize("comments", ["# one\n# two\n", "# one,,\n# two, or, three\n"])
def test_comments_may_outnumber_the_rows(load, comments):
    content = "g,x,y\n" + "".join(comments + row for row in ROWS.splitlines(keepends=True))
    assert list(load(content).table.x) == [i + 0.5 for i in range(12)]


def test_most_rows_behind_a_hash_stop_the_run_unless_they_are_tags(load):
    hashed = "".join(f"#{row}" for row in ROWS.splitlines(keepends=True)) * 2
    with pytest.raises(NearlineError, match="could be commented out"):
        load(f"g,x,y\n{ROWS}{hashed}")
    assert len(load(f"g,x,y\nnone,1,2\n{hashed}").table) == 25
