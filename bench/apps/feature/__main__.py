"""A scripted builder adds a feature to Django's admin through the loop. Exits 1 on a missed target.

python -m bench.apps.feature [--keep DIR]
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.apps.assertions import run_assertions
from bench.apps.django_admin import server
from bench.apps.feature import plain
from bench.apps.feature.builder import SIGNATURE
from bench.apps.score import report_targets
from bench.apps.servers import HOST

HERE = Path(__file__).parent
TASK = 'Add a "Show loans" button to the list of books, which leads to the books that are on loan'
IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
COMPILER_SAYS = ("SyntaxError", "admin.py", SIGNATURE)


def git(repo: Path, *words: str) -> None:
    subprocess.run(["git", *IDENTITY, *words], cwd=repo, check=True, capture_output=True)


def set_up(repo: Path) -> None:
    shutil.copytree(server.SITE, repo)
    shutil.copy(HERE / "rubric.md", repo)
    (repo / ".gitignore").write_text("__pycache__/\ndb.sqlite3\n")
    git(repo, "init")
    git(repo, "add", ".")
    git(repo, "commit", "--no-verify", "--no-gpg-sign", "-m", "Keep the books in the admin")


def run_loop(repo: Path, briefs: Path) -> dict:
    builder = shlex.join([sys.executable, str(HERE / "builder.py"), str(briefs)])
    command = [sys.executable, "-m", "mihenk", "loop", "rubric.md", "--task", TASK, "--json"]
    command += ["--builder-command", builder, "--checker", "none", "--max-rounds", "3"]
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(server.install()),
        "XDG_STATE_HOME": str(repo.parent / "state"),
    }
    done = subprocess.run(command, cwd=repo, env=env, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def works(site: Path, folder: Path) -> bool:
    """Whether plain Playwright finds the feature there."""
    with server.serve(folder, site) as running:
        verdicts = run_assertions(plain, f"http://{HOST}:{running.port}")
    for item, (status, reason) in sorted(verdicts.items()):
        print(f"plain Playwright, item {item}: {status}; {reason}")
    return all(verdict.status == "pass" for verdict in verdicts.values())


def play(folder: Path) -> bool:
    repo, briefs = folder / "library", folder / "briefs"
    set_up(repo)
    briefs.mkdir()
    run = run_loop(repo, briefs)
    if not run.get("rounds"):
        print(f"The loop built nothing: {run.get('message') or run}")
        return False
    verdicts = [each["verdict"] for each in run["rounds"]]
    print(f"{run['stop']} after {run['seconds']:.0f} s; rounds: {verdicts}; {run['message']}")
    second = briefs / "2.md"
    brief = second.read_text("utf-8") if second.exists() else ""
    at_start = {int(item["id"]): item["status"] for item in run["start"]["items"]}
    git(repo, "checkout", "--detach", run["branch"])
    return report_targets(
        {
            "the feature's items fail at the start": all(at_start[n] == "fail" for n in (1, 2, 3)),
            "the broken round goes back to the builder": verdicts[0] == "changes_requested",
            "the next brief holds the compiler's error": all(s in brief for s in COMPILER_SAYS),
            "the loop ends approved, in round 2": (run["stop"], len(verdicts)) == ("approved", 2),
            "plain Playwright finds the feature": works(repo, folder / "served"),
        }
    )


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.apps.feature")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder to work in")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if play(Path(keep or scratch).resolve()) else 1


if __name__ == "__main__":
    sys.exit(main())
