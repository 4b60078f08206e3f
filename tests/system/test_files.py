import pytest

from nearline.system.files import user_output, write_csv


def test_csv_files_keep_text_as_text(tmp_path):
    write_csv(tmp_path / "t.csv", ["term", "value"], [["=A1", -1.5], ["@x", None], ["-2+3", 0.0]])
    assert (tmp_path / "t.csv").read_text() == "term,value\n'=A1,-1.5\n'@x,\n'-2+3,0.0\n"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with user_output(tmp_path / "out.csv") as file:
            file.write(b"half")
            raise OSError("disk full")

    (tmp_path / "out.csv").write_text("whole")
    with pytest.raises(OSError, match="disk full"):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
