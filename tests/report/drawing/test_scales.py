import numpy as np
import pytest

from nearline.report.drawing.scales import Axis, Scale


@pytest.mark.parametrize(
    ("kind", "ends", "expected"),
    [
        ("number", (0, 1.4), ["0.0", "0.5", "1.0"]),
        ("number", (1, 3), ["1", "2", "3"]),
        ("number", (1900, 2030), ["1900", "1950", "2000"]),
        ("number", (0, 450_000), ["0", "100k", "200k", "300k", "400k"]),
        ("number", (1.7e9, 1.7e9 + 1400), ["1.7e+09", "1.7000005e+09", "1.700001e+09"]),
        ("number", (-1e-8, 1.85e-8), ["-1e-08", "0", "1e-08"]),
        ("share", (0, 1), ["0%", "20%", "40%", "60%", "80%", "100%"]),
        ("log", (1e-3, 1e3), ["0.01", "1", "100"]),
        ("date", (18_262, 19_400), ["2020", "2021", "2022", "2023"]),
    ],
)
def test_ticks_are_round_and_tell_each_other_apart(kind, ends, expected):
    assert [text for _, text in Scale(Axis(kind=kind), np.array(ends)).ticks()] == expected


@pytest.mark.parametrize("kind", ["number", "date"])
@pytest.mark.parametrize(
    "values", [[], [np.nan], [3.0], [-719_162, 2_932_896], [0.1, 0.1 + 1e-17], [0.3, 0.1 * 3]]
)
def test_values_that_span_nothing_or_the_whole_calendar_get_an_axis(values, kind):
    assert Scale(Axis(kind=kind), np.array(values)).ticks()


def test_a_tick_stands_where_its_value_is_drawn():
    scale = Scale(Axis(), np.array([-7.3, 12.9]))
    places, texts = zip(*scale.ticks(), strict=True)
    assert places == pytest.approx(scale.place(np.array(texts, float)))
    assert scale.place(np.array([-np.inf, 2.8, np.inf])) == pytest.approx([0, 0.5, 1])
