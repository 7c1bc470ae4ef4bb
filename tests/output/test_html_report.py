"""The HTML report, read as markup and used in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from programs import BIG_FRAME, launching

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)

# Added to a copy of the page, it clicks as a user would and leaves what it saw in the title.
PROBE = """<script>
const column = (n) => [...table.tBodies[0].rows].map((row) => row.cells[n].textContent.trim());
const seen = {};
headings[3].querySelector("button").click();
seen.ascending = column(1);
headings[3].querySelector("button").click();
seen.descending = column(1);
const bar = (row) => table.tBodies[0].rows[row].querySelector(".bar span");
seen.bars = [0, 1].map((row) => bar(row).offsetWidth / bar(row).parentNode.offsetWidth);
seen.marksOnTheirCurves = [...document.querySelectorAll("circle.launch")].map((dot) => {
  const curve = document.querySelector(dot.parentNode.children[1].getAttribute("href"));
  const [x, y] = [dot.cx.baseVal.value, dot.cy.baseVal.value];
  return [...curve.points].some((point) => point.x === x && point.y === y);
});
filter.value = "B.cu t4";
filter.dispatchEvent(new Event("input"));
const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => !it.hidden);
seen.filtered = [visible("tbody tr").length, visible("section").map((it) => it.id)];
seen.headlines = visible(".headlines b").map((it) => parseInt(it.textContent));
document.title = JSON.stringify(seen);
</script>"""


@pytest.fixture
def page(cudalint, write):
    write("a.cu", BIG_FRAME)
    write("b.cu", launching(1024))
    return cudalint("report", "--format=html", "--gpu=t4", "--gpu=rtx-4090").stdout


def test_the_page_is_self_contained(page):
    assert page.isascii()
    assert re.findall(r'(?:src|href)="[^#]|url\(|@import', page) == []
    assert "29.3 GiB of 24 GiB" in page


@pytest.mark.skipif(os.name != "posix", reason="needs odd file names")
def test_names_are_escaped(cudalint, write):
    template = "template <class T> __global__ void fill(T *data) { data[threadIdx.x] = 1; }\n"
    write("<img src=x>.cu", launching(32, template))
    write("<b>.cu", bytes(range(256)))
    page = cudalint("report", "--format=html").stdout
    assert "fill&lt;float&gt;" in page
    assert "<code>&lt;b&gt;.cu</code> was not analysed" in page
    assert "<img" not in page


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_sorting_bars_and_marks_in_a_browser(page, write, tmp_path):
    path = write("report.html", page.replace("</body>", PROBE + "</body>"))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root
        flags.append("--no-sandbox")
    done = subprocess.run(
        [BROWSER, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", path.as_uri()],
        capture_output=True,
        timeout=120,
        check=True,
    )
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", done.stdout.decode())[1]))
    assert (seen["ascending"][2:], seen["descending"][:2]) == (
        ["t4", "rtx-4090"],
        ["rtx-4090", "t4"],
    )
    assert seen["bars"] == pytest.approx([1, 0.38], abs=0.02)
    assert seen["marksOnTheirCurves"] == [True] * 4
    assert seen["filtered"] == [1, ["kernel-2"]]
    assert seen["headlines"] == [1, 0, 1, 0]
