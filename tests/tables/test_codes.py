import numpy as np
import pytest

from nearline import NearlineError
from nearline.tables.codes import suspected_code

RANDOM = np.random.default_rng(3)
NORMAL, SKEWED = RANDOM.normal(size=200).round(2), RANDOM.lognormal(5, 1, 200).round()


@pytest.mark.parametrize(
    ("rest", "code"),
    [
        (NORMAL, -9.99),
        (NORMAL, 99.9),
        (NORMAL, 1e20),
        (SKEWED, -200),
        (SKEWED, 99_999),
        (170 + 10 * NORMAL, -1),
        (np.arange(6000), 9999),
        ([1, 2, 3, 4, 5], -9),
        ([-8, 1, 2, 3, 4, 5], -9),
        ([0, 1], 99),
        ([*NORMAL, -998], -999),
    ],
)
def test_a_code_that_repeats_far_from_the_rest_is_noticed(rest, code):
    assert suspected_code(np.r_[rest, code, np.nan, code]) == code
    assert suspected_code(np.r_[rest, code]) is None


@pytest.mark.parametrize(
    "values",
    [
        [0, 0, 0, *(1000 + NORMAL)],
        [*SKEWED, 50_000, 50_000],
        np.minimum(SKEWED, 999),
        np.minimum(np.arange(120), 99),
        [-1, -1, 0, 1],
        [-1, -1, 1, 1],
        [*range(-9, 10)] * 2,
        [*range(-8, 1)] * 2,
        [-1, -1, *range(50)],
        [-200, -200, *(100 * NORMAL)],
        [9.99, 19.99, 29.99, 99.99, 99.99],
        [92, 95, 99, 99],
        [np.nan],
    ],
)
def test_zeros_heavy_tails_caps_and_prices_are_data(values):
    assert suspected_code(np.array(values, float)) is None


def test_the_stop_names_both_readings_and_their_settings(column):
    cells = [-200, *range(1, 20)]
    with pytest.raises(NearlineError, match=r"line 2: .*'-200'.*missing_values.*data\.numeric"):
        column(*cells)
    assert column(*cells, missing_values={"z": [-200]}).isna().sum() == 2
    assert column(*cells, numeric=["z"]).min() == column(*cells, exclude=["z"]).min() == -200
