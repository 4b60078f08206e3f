import json
import os
import re
import shutil

import pytest

from tests.support import Project

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
FLAGS = [
    "headless",
    "disable-gpu",
    "disable-quic",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
    "allow-file-access-from-files",
    "dump-dom",
    "host-resolver-rules=MAP * ~NOTFOUND",
]
# The page's policy allows no script but its own, so this one looks in from outside.
FRAMES = """
<iframe src="houses.html" style="width: 1280px; height: 720px; border: 0"></iframe>
<iframe src="houses.html" style="width: 375px; border: 0"></iframe>
<iframe src="awkward.html" style="width: 1280px; border: 0"></iframe>
<iframe src="awkward.html" style="width: 375px; border: 0"></iframe>
<script>
onload = () => {
  const page = frames[0].document;
  const seen = {answersEnd: page.querySelector(".answers").getBoundingClientRect().bottom};

  const model = [...page.querySelectorAll("details.card")]
    .find(one => one.innerText.startsWith("ols"));
  model.open = true;
  const terms = model.querySelector("table");
  const names = () => [...terms.querySelectorAll("tbody tr")]
    .filter(row => row.offsetHeight).map(row => row.cells[0].textContent);
  seen.folded = names();
  terms.querySelector("summary").click();
  seen.opened = names();
  const estimate = [...terms.querySelectorAll("th button")]
    .find(one => one.textContent == "estimate");
  const estimates = () => [...terms.tBodies].map(body => body.rows[0].cells[2].textContent);
  estimate.click();
  seen.falling = estimates();
  estimate.click();
  seen.rising = estimates();

  seen.pages = Array.from(frames, frame => {
    const page = frame.document, root = page.documentElement;
    page.querySelectorAll("details").forEach(one => one.open = true);
    return {
      overflow: root.scrollWidth - root.clientWidth,
      narrowest: Math.min(...[...page.querySelectorAll(".inside")].map(one => one.offsetWidth)),
      addresses: [...page.querySelectorAll("[src], [href]")]
        .map(one => one.getAttribute("src") || one.getAttribute("href")),
      requests: frame.performance.getEntriesByType("resource").length,
    };
  });
  document.body.textContent = JSON.stringify(seen);
};
</script>"""

pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def seen(houses, awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    (folder / "houses.html").write_text(houses.page, "utf-8")
    (folder / "awkward.html").write_text(awkward.page, "utf-8")
    (folder / "frames.html").write_text(FRAMES)
    flags = [*FLAGS, f"user-data-dir={folder / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    command = [BROWSER, *(f"--{flag}" for flag in flags), (folder / "frames.html").as_uri()]
    return json.loads(re.search(r"<body>(\{.*\})", Project(folder).run(*command).stdout)[1])


def test_the_answers_fit_the_first_screen(seen):
    assert seen["answersEnd"] < 720


def test_the_page_fits_wide_and_narrow_screens_and_fetches_nothing(seen):
    assert len(seen["pages"]) == 4
    for page in seen["pages"]:
        assert (page["overflow"], page["requests"]) == (0, 0)
        assert page["narrowest"] > 100
        assert all(address.startswith(("#", "data:")) for address in page["addresses"])


def test_a_category_is_one_row_that_opens(seen):
    assert seen["folded"][:2] == ["area", "region (2 terms)"]
    assert len(seen["folded"]) == 5
    assert [name[:7] for name in seen["opened"][2:4]] == ["region[", "region["]


def test_a_table_sorts_by_number_with_blanks_last(seen):
    falling, rising = ([float(text) for text in seen[key][:-1]] for key in ("falling", "rising"))
    assert rising == sorted(rising) == falling[::-1]
    assert seen["falling"][-1] == seen["rising"][-1] == ""
