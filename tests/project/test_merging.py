from nearline.project.merging import merge_edits, merge_lines, merge_requirements


def test_their_rules_keep_their_side_of_ours():
    old, new = "# ours\n*.a\n*.b\n", "# ours, now\n*.b\n*.c\n"
    merged = merge_lines(f"early\n{old}!late.b\n", old, new)
    assert merged == f"early\n\n{new}\n!late.b\n"
    assert merge_lines(merged, new, new) == merged


def test_their_requirements_stay_and_win_over_ours():
    old, new = "a-b==1\ngone==1\nc==1\n", "a-b==2 ; os_name == 'nt'\na-b==3\nc==2\n"
    theirs = "A_B[fast]==1.5\ngone==1\nc==1\n# for the remote\ndvc-s3\n"
    merged, overruled = merge_requirements(theirs, old, new)
    assert merged.split("\n") == ["A_B[fast]==1.5", "# for the remote", "dvc-s3", "", "c==2", ""]
    assert overruled == new.splitlines()[:2]


def test_edits_merge_unless_they_touch_the_same_line():
    assert merge_edits("A\nb\nc\n", "a\nb\nc\n", "a\nb\nC\n") == "A\nb\nC\n"
    assert merge_edits("A\n", "a\n", "Z\n") == "<<<<<<< yours\nA\n=======\nZ\n>>>>>>> nearline\n"
