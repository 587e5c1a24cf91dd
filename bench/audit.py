"""What one audit with no model costs, against a bare browser. Exits 1 on a missed target.

python bench/audit.py [RUBRIC PAGE]
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from commit import medians, report

from mihenk.browser.chromium import find_browser

EXAMPLE = Path(__file__).parents[1] / "examples/posters"
END_STATE = """---
serve: .
scenarios:
  switch:
    action: [click: "#region-is"]
---
1. The posters show. `check: visible .poster`
2. Nothing is too wide. `check: no-overflow`
3. The console is clean. `check: no-console-errors`
"""
BARE = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=sys.argv[1])
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(sys.argv[2])
    page.screenshot()
    browser.close()
"""


def peak_gigabytes(command: list[str]) -> float:
    """Of the whole tree of processes, with shared pages counted once."""
    peak, child = 0, psutil.Popen(command, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with contextlib.suppress(psutil.Error):
            sizes = (each.memory_full_info() for each in (child, *child.children(recursive=True)))
            peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
        time.sleep(0.1)
    return peak / 2**30


def audit_of(rubric: Path, out: Path) -> list[str]:
    return [sys.executable, "-m", "mihenk", "audit", str(rubric), "--no-model", "-o", str(out)]


def main(rubric: Path = EXAMPLE / "rubric.md", page: Path = EXAMPLE / "index.html") -> int:
    def bare(page: Path) -> list[str]:
        return [sys.executable, "-c", BARE, str(find_browser()), page.resolve().as_uri()]

    def times_bare(what: str, audit: list[str], page: Path, most: float) -> bool:
        short, long = medians(5, (bare(page), Path.cwd()), (audit, Path.cwd()))
        return report(
            f"{what}, times a bare load", long / short, most, f"{long:.1f} s, {short:.1f} s"
        )

    with tempfile.TemporaryDirectory() as name:
        site = shutil.copytree(EXAMPLE, Path(name, "site"))
        (site / "rubric.md").write_text(END_STATE)
        quick, audit = (audit_of(one, Path(name, "out")) for one in (site / "rubric.md", rubric))
        subprocess.run(quick, check=True, capture_output=True)  # or a quick failure would be timed
        met = [
            times_bare("an audit of the end state", quick, site / "index.html", 3),
            times_bare("an audit", audit, page, 8),
            report("an audit, gigabytes", peak_gigabytes(audit), 1.5, "peak of all its processes"),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
