"""Small, seeded runs of benchmarks/simulations/levels.py."""

import pytest

from benchmarks.simulations.levels import LAWS, measure
from nearline import OLS

TABLES = 100
MOST_FALSE_ALARMS = 0.14  # a true rate of 8% stays under this in 98% of such runs


@pytest.mark.parametrize(
    ("law", "kind", "least_power"),
    [
        ("plain, 500 rows", "classical", 0.7),
        ("a fifth of a is blank", "hc3", 0.9),
        ("AR(1) of 0.9", "serial", 0.5),
        ("AR(1) of 0.7, only a date column", "serial", 0.9),
        ("SD is lognormal x", "hc3", 0.7),
        ("SD is |x|", "hc3", 0.6),
        ("2 of 20 groups", "clustered", 0.03),
        ("30 groups at 30 times", "clustered and serial", 0.6),
        ("F: 5 levels over 40 groups", "clustered", 0.5),
    ],
)
def test_default_tests_keep_their_level(law, kind, least_power):
    level, power, kinds = measure(OLS(), LAWS[law], TABLES)
    assert level <= MOST_FALSE_ALARMS
    assert power >= least_power
    assert kinds[kind] >= 0.95 * TABLES
