import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from tests.support import clean, fit

N = 40


@pytest.fixture
def load(tmp_path, rng):
    base = {"x": rng.normal(size=N).round(3), "y": rng.normal(size=N).round(3)}

    def run(columns, **settings):
        pd.DataFrame(base | columns).to_csv(tmp_path / "table.csv", index=False)
        return clean(tmp_path / "table.csv", **settings)

    return run


def cycle(*values):
    return [values[i % len(values)] for i in range(N)]


def with_gaps(count, gap=""):
    return [gap] * count + [str(i % 9) for i in range(N - count)]


UNUSABLE = {
    "Id": range(N),
    "": range(1, N + 1),
    "nothing": [""] * N,
    "same": [3] * N,
    "when": pd.date_range("2024-01-01", periods=N),
    "remark": [f"remark {i} here" for i in range(N)],
}


def test_every_unusable_column_is_left_out_with_its_reason(load):
    _, summary = load({**UNUSABLE, "year": range(1980, 1980 + N), "z": cycle(1, 2)}, exclude=["z"])
    assert summary.features == ["x", "year"]
    reasons = [reason.split()[0] for reason in summary.dropped_columns.values()]
    assert reasons == ["row", "row", "empty", "constant", "dates;", "free", "listed"]


def test_a_listed_column_is_used_or_refused_by_name(load):
    listed = ["Id", "same", "remark"]
    assert load(UNUSABLE, features=listed)[1].features == listed
    for name in ("nothing", "when", "y", "absent"):
        with pytest.raises(NearlineError, match=f"'{name}'"):
            load(UNUSABLE, features=["x", name])


def test_na_none_and_blank_are_levels_and_cost_no_row(load):
    dataset, summary = load({"country": cycle("NA", "None", "", "DE")})
    assert dataset.sample.frame.categories["country"].levels == ["(blank)", "DE", "NA", "None"]
    assert summary.rows_used == N


def test_a_class_target_keeps_none_and_namibia_but_not_r_s_missing(load):
    assert load({"y": cycle("None", "mild", "NA", "")})[0].sample.classes == ["None", "mild"]
    assert load({"y": cycle("NA", "DE", "ZA")})[0].sample.classes == ["DE", "NA", "ZA"]


def test_the_task_follows_the_target_unless_forced(load):
    assert load({"y": cycle("TRUE", "False")})[0].sample.classes == ["false", "true"]
    assert list(load({"y": cycle(True, False)}, task="regression")[0].sample.target[:2]) == [1, 0]
    assert load({"y": cycle(10, 2, "2.0")}, task="classification")[0].sample.classes == ["2", "10"]
    with pytest.raises(NearlineError, match=r"data\.task is regression, but .* holds text"):
        load({"y": cycle("a", "b")}, task="regression")
    with pytest.raises(NearlineError, match="target 'y' is constant"):
        load({"y": [0.1] * N})


def test_codes_keep_their_spelling(load):
    columns = {"zip": cycle("01234", "1234", "1.10", "1.1"), "gene": cycle("AaBb", "aabb", "AABB")}
    categories = load(columns, categorical=["zip"])[0].sample.frame.categories
    assert [len(column.levels) for column in categories.values()] == [4, 3]


@pytest.mark.parametrize(
    ("gaps", "setting", "rows", "imputed"),
    [
        (2, "auto", 38, {}),
        (3, "auto", 40, {"z": 3}),
        (3, "drop", 37, {}),
        (1, "median", 40, {"z": 1}),
    ],
)
def test_missing_numbers(load, gaps, setting, rows, imputed):
    dataset, summary = load({"z": with_gaps(gaps, "?")}, cleaning={"missing": setting})
    assert (summary.rows_used, summary.imputed) == (rows, imputed)
    assert summary.rows_read == N
    terms = [row.term for row in fit(dataset, kind="ols").description.coefficients]
    assert terms == ["(Intercept)", "x", "z", *["missing(z)"] * len(imputed)]


def test_rows_without_a_target_and_duplicates_are_counted(load):
    columns = {"x": cycle(1, 2, 3, 4), "y": ["-200.0", "", *cycle(1, 2, 3)[2:]]}
    _, summary = load(columns, missing_values=[-200], cleaning={"duplicates": "drop"})
    assert summary.dropped_rows == {"missing target": 2, "duplicate": 26}


def test_a_stray_word_matters_only_in_a_column_that_is_used(load):
    with pytest.raises(NearlineError, match="line 2: column 'z' holds 'about 3'"):
        load({"z": with_gaps(1, "about 3")})
    assert load({"z": with_gaps(1, "about 3")}, exclude=["z"])[1].features == ["x"]
    assert load({"z": with_gaps(1, "n.d.")}, missing_values=["n.d."])[1].rows_used == N - 1


def test_a_number_can_name_a_column(load):
    assert load({"2014": cycle(1, 5, 2)}, target=2014)[1].target == "2014"


@pytest.mark.parametrize(
    "style",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%d %b %Y"),
        *("%B %d, %Y", "%Y年%m月%d日", "%d. %m. %Y", "%d%b%Y", "%d-%b-%y %I.%M.%S %p"),
    ],
)
def test_dates_in_common_styles(load, style):
    days = pd.date_range("2023-12-20", periods=N, freq="3D")
    dates = load({"d": days.strftime(style)})[0].sample.frame.dates["d"].checked()
    assert (dates.local == days.to_numpy()).all()


@pytest.mark.parametrize("style", ["%b-%y", "%m/%Y", "%Y-%m", "%B %Y"])
def test_months_in_common_styles(load, style):
    months = pd.date_range("1998-01-01", periods=N, freq="MS")
    dates = load({"d": months.strftime(style)})[0].sample.frame.dates["d"].checked()
    assert (dates.local == months.to_numpy()).all()


def test_time_zones_order_rows_but_leave_the_weekday(load):
    texts = cycle("2024-03-10T23:30:00-05:30", "2024-03-11T01:00:00Z", "2024-03-11 02:00+02")
    dates = load({"d": texts})[0].sample.frame.dates["d"]
    assert list(dates.local[:3].astype(str)) == [
        f"2024-03-{moment}:00.000000" for moment in ("10T23:30", "11T01:00", "11T02:00")
    ]
    assert list(np.argsort(dates.utc[:3])) == [2, 1, 0]


def test_a_date_that_could_be_swapped_is_an_error_once_it_is_used(load):
    columns = {"d": cycle("01/02/2024", "03/04/2024")}
    dataset, _ = load(columns)
    with pytest.raises(NearlineError, match=r"'01/02/2024', day and month .* data\.day_first"):
        fit(dataset, kind="ols", terms=["month(d)"])
    with pytest.raises(NearlineError, match=r"data\.day_first"):
        load(columns, split={"time": "d"})
    result = fit(load(columns, day_first=True)[0], kind="ols", terms=["month(d)"])
    assert result.description.coefficients[-1].term == "month(d)[Apr]"
    with pytest.raises(NearlineError, match="line 41: column 'd' holds '2024-02-30'"):
        load({"d": ["2024-01-05"] * (N - 1) + ["2024-02-30"]}, split={"time": "d"})


def test_too_many_levels_or_encoded_columns_are_refused(load):
    wide = {"x": range(2100), "y": range(2100), "a": [f"a{i}" for i in range(2100)]}
    wide |= {name: [f"v{i % step}" for i in range(2100)] for name, step in (("b", 150), ("c", 149))}
    with pytest.raises(NearlineError, match="levels of 'a': 2,100 is over the limit of 2,000"):
        load(wide, features=["a"])
    with pytest.raises(NearlineError, match=r"columns after encoding: .* over the limit of 10,000"):
        fit(load(wide)[0], kind="ols", terms=["b:c"])


def test_numbers_stay_numbers_however_common_the_stray_word(load):
    with pytest.raises(NearlineError, match="holds 'unknown', which is not a number"):
        load({"z": with_gaps(25, "unknown")})


def test_codes_and_labels_that_start_with_digits_are_text(load):
    tickets = [f"PC {i}" if i % 4 == 0 else str(i) for i in range(200)]
    columns = {
        "x": range(200),
        "y": range(200),
        "ticket": tickets,
        "deck": ["3rd", "3rd", "3rd", "1st"] * 50,
    }
    dataset, summary = load(columns)
    assert "identifiers" in summary.dropped_columns["ticket"]
    assert dataset.sample.frame.categories["deck"].levels == ["1st", "3rd"]


@pytest.mark.parametrize("row", [0, N - 1])
def test_an_infinite_value_at_the_edge_is_no_total(load, row):
    with pytest.raises(NearlineError, match=f"line {row + 2}: column 'z' holds 'inf'"):
        load({"z": [np.inf if i == row else i + 1 for i in range(N)]})


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (["978", *(f"{i}.6K" for i in range(1, N))], "978"),
        (["420", *(f"{i}.5 kg" for i in range(1, N))], "420"),
        (["tbd", *cycle("0%", "5%", "10%")[1:]], "tbd"),
        ([f"<{i % 5 + 1}" if i < 25 else f"{i}.5" for i in range(N)], "<1"),
    ],
)
def test_a_cell_on_another_scale_is_named(load, cells, stray):
    with pytest.raises(NearlineError, match=f"line 2: column 'z' holds '{stray}'"):
        load({"z": cells})


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ((" $-   ", " $2,319.57 ", " $(484.95)", "12"), [0, 2319.57, -484.95, 12]),
        (("- €", "5,50 €", "-3,25 €", "0"), [0, 5.5, -3.25, 0]),
        (("-   ", "2.5 ", "12.5", "7   "), [np.nan, 2.5, 12.5, 7]),
    ],
)
def test_an_accountant_s_dash_is_zero_and_an_aligned_one_is_missing(load, cells, values):
    found = load({"z": cycle(*cells)})[0].sample.frame.number("z")
    np.testing.assert_array_equal(found[:4], values)


def test_private_text_never_becomes_levels_or_classes(load):
    columns = {
        "comment": [f"Call patient {i} about the result" if i < 3 else "" for i in range(N)],
        "contact": [f"user{i % 8}@example.org" for i in range(N)],
    }
    _, summary = load(columns)
    assert summary.features == ["x"]
    assert "set split.group: contact" in " ".join(summary.split.warnings)
    with pytest.raises(NearlineError, match="'y' holds 40 different texts"):
        load({"y": UNUSABLE["remark"]})


def test_a_database_null_is_no_class(load):
    dataset, summary = load({"y": cycle("yes", "no", "NULL", r"\N")})
    assert (dataset.sample.classes, summary.rows_used) == (["no", "yes"], N // 2)


def test_row_numbers_as_programs_name_them(load):
    repeating, spread = [*range(N // 2)] * 2, [i**2 for i in range(N)]
    columns = {"...1": repeating, "__index_level_0__": repeating, "customerid": range(N)}
    assert load({**columns, "paid": spread})[1].features == ["x", "paid"]


def test_labels_that_resemble_money_months_or_an_index_stay_what_they_are(load):
    days = pd.date_range("2024-01-01", periods=N, freq="2D").strftime("%b-%d")
    columns = {"Unnamed: 0": cycle(2019, 2020), "room": cycle("RM1", "RM2", "RM3"), "day": days}
    frame = load(columns)[0].sample.frame
    assert (frame.names, list(frame.categories)) == (["x", "Unnamed: 0", "room"], ["room"])
