import pytest

from nearline.system.files import digest_of, user_output, write_csv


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


def test_a_folder_s_digest_follows_its_files_and_not_its_place(tmp_path):
    for folder, text in (("a", "1"), ("b", "1"), ("c", "2")):
        (tmp_path / folder / "part").mkdir(parents=True)
        (tmp_path / folder / "part/0").write_text(text)
    assert digest_of(tmp_path / "a") == digest_of(tmp_path / "b") != digest_of(tmp_path / "c")
