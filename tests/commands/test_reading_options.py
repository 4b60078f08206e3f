from argparse import ArgumentParser

import pytest

from nearline import NearlineError
from nearline.commands.reading_options import add_reading_options, given_settings


def settings(line):
    add_reading_options(parser := ArgumentParser())
    return given_settings(parser.parse_args(line.split()))


def test_missing_values_are_given_for_all_columns_or_by_column():
    assert settings("--missing-values -200 n.d. --skip-lines 2 3") == {
        "missing_values": ["-200", "n.d."],
        "skip_lines": [2, 3],
    }
    assert settings("--missing-values a=-9.99 b=99 a=-1") == {
        "missing_values": {"a": ["-9.99", "-1"], "b": ["99"]}
    }
    with pytest.raises(NearlineError, match="'-200' names no column"):
        settings("--missing-values a=1 -200")
