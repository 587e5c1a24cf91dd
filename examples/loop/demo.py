"""Plays a whole loop on the poster grid, with a real browser and a scripted builder."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).parent
IDENTITY = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
TASK = "Make switching region feel smooth"
FIRST_VERSION = """export async function switchRegion(grid, loading, loadPosters) {
  grid.innerHTML = await loadPosters();
}
"""


def set_up(repo: Path) -> None:
    shutil.copytree(HERE.parent / "posters", repo, ignore=shutil.ignore_patterns("*.md", "*.py"))
    shutil.copy(HERE / "rubric.md", repo)
    (repo / "switch.js").write_text(FIRST_VERSION)
    for words in (("init",), ("add", "."), ("commit", "-nm", "Show posters", "--no-gpg-sign")):
        subprocess.run(["git", *IDENTITY, *words], cwd=repo, check=True, capture_output=True)


def story(repo: Path, calls: Path) -> Iterator[tuple[str, list[str], int]]:
    """What happens, the words of the command that is then run, and its exit code."""
    calls.mkdir()
    builder = shlex.join([sys.executable, str(HERE / "builder.py"), str(calls)])
    start = ["loop", "rubric.md", "--task", TASK, "--builder-command", builder]
    yield "The builder is scripted. All that judges it is real.", [*start, "--checker", "none"], 3

    rubric = repo / "rubric.md"
    scroll = "    setup: [{scroll: 900}]\n    action:"
    rubric.write_text(rubric.read_text().replace("    action:", scroll))
    fixed = "The person adds the scroll step that the rubric lacked."
    yield fixed, ["loop", "--resume", "--accept-rubric"], 4
    yield "The usage limit has lifted.", ["loop", "--resume"], 0


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="mihenk-demo-"))  # kept, for the sake of the report
    set_up(folder / "posters")
    env = os.environ | {"XDG_STATE_HOME": str(folder / "state")}
    for event, words, expected in story(folder / "posters", folder / "calls"):
        print(f"\n{event}\n$ mihenk {shlex.join(words)}", flush=True)
        command = [sys.executable, "-m", "mihenk", *words]
        code = subprocess.run(command, cwd=folder / "posters", env=env).returncode
        if code != expected:
            print(f"That should have exited {expected}, not {code}.", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
