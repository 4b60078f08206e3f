import gzip
import io
import lzma
import tarfile

import pytest

from nearline import NearlineError
from nearline.tables.formats import packed
from tests.tables.sample import CLEAN, text, zipped


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"x,y\n", "a header but no rows"),
        (b"x,y\nx,y\n", "a header but no rows"),
        (b"x,x,y\n1,2,3\n2,1,4\n", "two columns are named 'x'"),
        (gzip.compress(CLEAN.encode())[:-20], "gzip file is damaged"),
        (lzma.compress(CLEAN.encode())[:-20], "xz file is damaged"),
        (b"PK\x03\x04 and nothing else", "zip file is damaged"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "must hold one table, and holds a.csv, b.csv"),
        (zipped({"xl/workbook.xml": "nothing"}), "not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "not a readable workbook"),
        (b"PAR1 and nothing else", "not readable Parquet"),
        (b"ARROW1\0\0 and nothing else", "not readable Feather"),
        (b"<stata_dta> and nothing else", "not readable Stata"),
        (b'{"y": 1}\n\n{"y": 2\n', "line 3 is not one JSON object"),
        (b'[{"y": 1}, {"y": 2}]', "Save the table as JSON Lines"),
        (bytes(range(256)) * 9, "cannot be read as text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files(load, content, message):
    with pytest.raises(NearlineError, match=message):
        load(content)


def test_a_tar_archive_is_named_as_one(load, save):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.add(save(CLEAN), "table.csv")
    with pytest.raises(NearlineError, match="it is a tar archive"):
        load(buffer.getvalue())


def test_oversized_input_is_refused(load, monkeypatch):
    with pytest.raises(NearlineError, match="columns: 10,001 is over the limit of 10,000"):
        load(text(rows=[[f"x{i}" for i in range(10_000)] + ["y"], ["1"] * 10_001]))
    far = {"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": '<dimension ref="A1:XFD1048576"/>'}
    with pytest.raises(NearlineError, match="cells in a sheet"):
        load(zipped(far))
    monkeypatch.setattr(packed, "MAX_UNPACKED_BYTES", 10**4)
    rows = b"1,2\n" * 10**4
    for content in (gzip.compress(rows), lzma.compress(rows), zipped({"t.csv": rows})):
        with pytest.raises(NearlineError, match=r"bytes when unpacked: .* over the limit"):
            load(content)


def test_json_keys_keep_their_digits_beside_a_null(load):
    keys = [10**18 + 1, 10**18 + 2, "null"]
    table = load("".join(f'{{"key": {key}, "y": 1.5}}\n' for key in keys)).table
    assert list(table.key) == [str(keys[0]), str(keys[1]), "(blank)"]
