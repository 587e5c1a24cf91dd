"""A scripted builder: it plays a model's attempts at the poster grid, one a call."""

import os
import sys
from pathlib import Path

POSTERS = Path(__file__).parents[1] / "posters"
GOOD = (POSTERS / "switch.js").read_text()
NO_RESET = GOOD.replace("  scrollTo(0, 0);\n", "")
WAIT = "  const posters = await loadPosters();\n"
SHOW = "  loading.hidden = false;\n"
SKELETONS = f"""export async function switchRegion(grid, loading, loadPosters) {{
{SHOW}  grid.innerHTML = '<div class="skeleton"></div>'.repeat(grid.children.length);
{WAIT}  grid.innerHTML = posters;
  loading.hidden = true;
}}
"""
ATTEMPTS = (
    ("I added skeleton cards, so the switch is smooth now.", SKELETONS),
    ("It cross-fades, and has a loading state.", NO_RESET.replace(SHOW + WAIT, WAIT + SHOW)),
    ("The loading state comes first now.", NO_RESET.replace(WAIT, WAIT + "  debugger;\n")),
    ("I removed the debugger statement.", NO_RESET),
    ("Usage limit reached.", None),
    ("The page returns to the top.", GOOD),
)
TRY_AGAIN_LATER = 75


def main(calls: Path) -> int:
    """`calls` is a folder that keeps each brief, and so counts the calls."""
    number = len(os.listdir(calls))
    (calls / f"{number}.md").write_text(sys.stdin.read())
    said, code = ATTEMPTS[number]
    print(said)
    if code is None:
        return TRY_AGAIN_LATER
    Path("switch.js").write_text(code)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
