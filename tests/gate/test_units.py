import numpy as np
import pytest

from nearline.gate.units import Moments, is_in_another_unit

SOURCES = {
    "uniform": lambda rng, n: rng.uniform(1, 10, n),
    "offset": lambda rng, n: rng.normal(50, 5, n),
    "centred": lambda rng, n: rng.normal(0, 1, n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "heavy": lambda rng, n: rng.standard_t(2, n),
    "sparse": lambda rng, n: rng.exponential(1, n) * (rng.random(n) < 0.3),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("keeps_old_rows", [True, False])
def test_more_values_from_the_same_source_are_left_alone(source, keeps_old_rows, rng):
    alarms = 0
    for added in (1, 15, 60, 1000) * 50:
        old, new = SOURCES[source](rng, 200), SOURCES[source](rng, 200 + added)
        if keeps_old_rows:
            new[:200] = old
        alarms += is_in_another_unit(Moments.of(old), new)
    assert alarms <= 2


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("factor", [1000, 0.001])
def test_new_rows_at_either_end_in_thousands_are_noticed(source, factor, rng):
    old, added = SOURCES[source](rng, 300), factor * SOURCES[source](rng, 60)
    assert is_in_another_unit(Moments.of(old), np.r_[old, added])
    assert is_in_another_unit(Moments.of(old), np.r_[added, old])


@pytest.mark.parametrize("factor", [2.54, 1 / 2.2])
def test_new_rows_in_a_nearby_unit_are_noticed(factor, rng):
    old, added = (SOURCES["uniform"](rng, n) for n in (300, 60))
    assert is_in_another_unit(Moments.of(old), np.r_[old, factor * added])


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_values_in_thousands_are_noticed_anywhere_in_the_column(factor, rng):
    old, added = rng.normal(40, 10, 300), factor * rng.normal(40, 10, 30)
    assert is_in_another_unit(Moments.of(old), rng.permutation(np.r_[old, added]))


def test_a_whole_column_in_another_currency_or_in_celsius_is_noticed(rng):
    old = rng.normal(60, 15, 300)
    assert is_in_another_unit(Moments.of(old), 0.92 * old)
    assert is_in_another_unit(Moments.of(old), (0.92 * old).round(2))
    assert is_in_another_unit(Moments.of(old), (old - 32) / 1.8)


def test_a_counter_a_reordering_and_a_corrected_cell_are_left_alone(rng):
    old = np.arange(300.0)
    corrected = np.r_[old[:-1], 5]
    for new in (np.arange(330.0), np.arange(600.0), rng.permutation(old), old, corrected):
        assert not is_in_another_unit(Moments.of(old), new)
