from nearline.project.wheel import pack_running_nearline
from tests.support import Project


def test_a_checkout_its_wheel_and_a_git_url_all_make_the_same_project(reproduced, tmp_path):
    outside = Project(tmp_path)

    def init(name, site):
        outside.nearline("init", name, PYTHONPATH=str(site))
        return Project(tmp_path / name).run("git", "ls-tree", "-r", "HEAD").stdout

    def installed(requirement, site):
        offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
        outside.run("python", "-m", "pip", "install", *offline, "--target", site, requirement)
        return tmp_path / site

    expected = init("from_checkout", reproduced.folder)
    (wheel,) = tmp_path.glob("from_checkout/vendor/*")
    assert init("from_wheel", installed(wheel, "a")) == expected
    assert init("from_git", installed(f"git+{reproduced.folder.as_uri()}", "b")) == expected
    assert sorted(path.name.split("-")[0] for path in (tmp_path / "a").iterdir()) == [
        "bin",
        "nearline",
        "nearline",
    ]


def test_a_checkouts_own_settings_and_columns_do_not_travel(project, tmp_path):
    """They are for another table, and may be private."""
    project.set(data__target="salary", models__knn__k=3)
    (project / "stages/features.py").write_text("salary")
    project.nearline("init", tmp_path / "new", PYTHONPATH="")
    new = Project(tmp_path / "new")
    new.run("git", "grep", "-E", "salary|k: 3 ", status=1)
    (wheel,) = (new / "vendor").iterdir()
    assert wheel.read_bytes() == pack_running_nearline(tmp_path).read_bytes()
