import json
from fractions import Fraction

import numpy as np
import pytest

from nearline.maths.elimination import eliminate
from tests.support import ROOT, Project


def solve(*arguments, **options):
    return Project(ROOT).nearline("solve", *arguments, **options)


def test_one_solution_from_files(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"\xef\xbb\xbf1,2,1\r\n3,8,1\r\n0,4,1\r\n")
    (tmp_path / "b.txt").write_text("2\n12\n2\n")
    result = json.loads(solve(tmp_path / "a.csv", tmp_path / "b.txt", "--json").stdout)
    assert result["echelon"] == [["1", "2", "1"], ["0", "2", "-2"], ["0", "0", "5"]]
    assert (result["case"], result["x"], result["row_exchanges"]) == ("one", ["2", "1", "-2"], [])


def test_a_singular_matrix_states_when_it_is_solvable():
    text = solve("1 2 1; 3 8 1; 2 4 2", "1 5 2").stdout
    assert all(part in text for part in ("Rank: 2", "b3 = 2*b1", "Infinitely many", "(-3, 1, 1)"))
    text = solve("-1;1", "-1/2,3").stdout
    assert all(part in text for part in ("No solution", "x = (7/4)", "e = b - p = (5/4, 5/4)"))


@pytest.mark.parametrize("seed", range(40))
def test_random_systems_against_numpy(seed):
    rng = np.random.default_rng(seed)
    m, n, inner = rng.integers(1, 6, 3)
    A = rng.integers(-2, 3, (m, inner)) @ rng.integers(-1, 2, (inner, n))
    b = A @ rng.integers(-3, 4, n) if seed % 2 else rng.integers(-3, 4, m)
    result = eliminate(A.tolist(), [Fraction(int(value)) for value in b])
    rank, U = np.linalg.matrix_rank(A), np.array(result.echelon, float)
    solvable = np.linalg.matrix_rank(np.c_[A, b]) == rank
    assert result.case == ("none" if not solvable else "one" if rank == n else "infinite")
    np.testing.assert_allclose(np.array(result.x, float)[:, 0], np.linalg.pinv(A) @ b, atol=1e-10)
    assert not (A.T @ np.array(result.error)).any()
    assert [np.flatnonzero(row)[0] for row in U[:rank]] == result.pivot_columns
    assert not U[rank:].any()
    assert np.array(result.reduced_b)[rank:].any() != solvable
    assert len(result.null_space) == n - rank
    assert not any((A @ np.array(vector)).any() for vector in result.null_space)


def test_rows_are_exchanged_only_at_a_zero_pivot():
    assert eliminate([[Fraction(1, 1000), 1], [5, 1]], [1, 1]).exchanges == []
    assert eliminate([[0, 1], [Fraction(1, 2), 1], [1, 7]], [1, 1, 1]).exchanges == [(0, 1)]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("1 2; 3", "1 2", "row 2 has 1 entries"),
        ("1 2; 3 4", "1", "A has 2 rows"),
        ("1 x", "1", "'x' is no file or number"),
        ("1/0", "1", "'1/0' is no file or number"),
        ("1e999999", "1", "exponents up to 29"),
        ("1;" * 21, "1 " * 21, "21 is over the limit of 20"),
    ],
)
def test_bad_input(a, b, message):
    assert message in solve(a, b, status=2).stderr
