import pytest

from nearline import NearlineError
from nearline.project import dvc_files

HEAD = "schema: '2.0'\nstages:\n"
CLEAN = """\
  clean:
    cmd: python -m stages.clean
    deps:
    - path: data/raw/a table with a name so long
        that DVC folds it.csv
      md5: 0a
    - path: https://example.invalid/table.csv
      etag: '"1"'
    params:
      params.yaml:
        data: {frozen: true, path: models/a/model.npz}
"""


def fit(name):
    return f"  fit@{name}:\n    outs:\n    - path: models/{name}/model.npz\n      md5: f{name}\n"


def test_hashes_come_from_the_entries_and_not_from_text_that_looks_like_one():
    lock = HEAD + CLEAN + fit("a")
    assert dvc_files.output_hashes(lock) == {"models/a/model.npz": "fa"}
    assert dvc_files.dependency_hashes(lock) == {
        "data/raw/a table with a name so long that DVC folds it.csv": "0a"
    }
    assert dvc_files.output_hashes("") == {}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_removing_stages_leaves_every_other_byte(line_end):
    lock = (HEAD + fit("a") + CLEAN + fit("b") + fit("c")).replace("\n", line_end)
    pruned = dvc_files.without_stages(lock, {"fit@a", "fit@c"}.__contains__)
    assert pruned == (HEAD + CLEAN + fit("b")).replace("\n", line_end)


def test_frozen_stages_in_any_spelling():
    pipeline = """
    stages:
      plain: {cmd: "echo frozen: true", frozen: false}
      flow: {cmd: a, "frozen": True}
      each:
        foreach: [1]
        do:
          frozen:
            true
    """
    assert dvc_files.frozen_stages(pipeline) == ["flow", "each"]


def test_a_merge_conflict_is_named():
    with pytest.raises(NearlineError, match=r"dvc\.lock is not valid YAML"):
        dvc_files.output_hashes(f"{HEAD}<<<<<<< HEAD\n{CLEAN}=======\n")
