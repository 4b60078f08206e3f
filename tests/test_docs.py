import re

from tests.support import ROOT


def test_the_tutorial_s_commands_print_what_it_shows(project):
    text = (ROOT / "docs/tutorial.md").read_text("utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    output = " ".join(project.run("bash", "-ec", commands).stdout.split())
    shown = "".join(re.findall(r"```text\n(.*?)```", text, re.S)).splitlines()
    assert len(shown) > 5
    assert [line for line in shown if " ".join(line.split()) not in output] == []


def test_the_readme_shows_the_committed_scores(project):
    table = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    assert table in project.run("python", "-m", "stages.plot").stdout


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
