"""Both reports pass mihenk's own checks on a phone."""

from itertools import product
from pathlib import Path

import yaml

from tests.support.reports import audit_report, eventful_run

ITEMS = "1. Anyone can use it. `check: accessible`\n2. It fits. `check: no-overflow`\n"


def test_in_light_and_dark_with_their_details_shut_and_open(repo, standin, mihenk, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    run = eventful_run(repo, standin).json
    pages = {"audit": audit_report(site), "loop": Path(run["report"]).read_text()}
    pages |= {
        f"{name}-open": html.replace("<details", "<details open") for name, html in pages.items()
    }
    for name, html in pages.items():
        (site / f"{name}.html").write_text(html)
    scenarios = {
        f"{name} {scheme}": {"open": f"/{name}.html", "color_scheme": scheme}
        for name, scheme in product(pages, ("light", "dark"))
    }
    scenarios["enlarged"] = {"open": "/audit.html", "action": [{"click": "#item-1 .screen"}]}
    front = yaml.safe_dump({"serve": ".", "device": "Pixel 7", "scenarios": scenarios})
    (site / "rubric.md").write_text(f"---\n{front}---\n{ITEMS}")

    result = mihenk("audit", "--no-model", "--json", cwd=site)

    checks = [check for item in result.json["items"] for check in item["checks"]]
    assert [check for check in checks if check["outcome"] != "pass"] == []
    assert (result.code, len(checks)) == (0, 2 * len(scenarios))
