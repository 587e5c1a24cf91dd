"""Writes the cards of challenge.py for a labeller, who sees no severity, wording or aim.

    python bench/challenge_labelling.py CLONES RESULTS PACK

The labeller's `labels.csv` is what labels/challenge_cards.csv holds.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from challenge_commits import git, listed

BRIEF = """\
# Labelling

Each file in `cards/` makes one claim about a real commit, and shows that commit. The whole
project at that commit is under `code/`. Read as much of its source and tests as you need. Take
each claim of what the tests do as true. Judge each card on its own, as the project's maintainer
would in a review of that commit.

- **An edit that no test notices** is `right` if it is worth a test: it changes behaviour that a
  user or caller could meet, and it is reasonable to ask this commit for a test that catches it.
  Otherwise it is `wrong`.
- **A test that fails** is `right` if the commit is at fault and its author should be told.
  Otherwise it is `wrong`.

Write `labels.csv` here, with a row for each card and the header
`repo,commit,fingerprint,label,reason`. The first three are in the card's first line. The reason
is one sentence with no comma.
"""
CLAIMS = {
    "untested-change": "All tests still pass with this edit of the commit's code",
    "failing-test": "This test fails after the commit",
    "hidden-failure": "The commit removed or changed this test, whose old form fails on its code",
}


def card(found: dict[str, Any], code: str, shown: str) -> str:
    proof = found["proof"]
    return (
        f"{CLAIMS[found['rule']]}: `{proof['test']}`, {found['file']}:{found['line']} in {code}\n\n"
        f"```\n{proof['edit'] or proof['output']}\n```\n\n## The commit\n\n````diff\n{shown}````\n"
    )


def main(clones: Path, results: Path, pack: Path) -> None:
    (pack / "cards").mkdir(parents=True)
    (pack / "README.md").write_text(BRIEF)
    for repo, commit in listed():
        clone = clones / repo.replace("/", "+")
        name = f"{clone.name}-{commit[:10]}"
        result = json.loads((results / f"cards-{name}.json").read_text())
        findings = json.loads(result["challenge"]["stdout"]).get("findings", [])
        if findings:
            (pack / "code" / name).mkdir(parents=True)
            files = subprocess.check_output(["git", "archive", commit], cwd=clone)
            subprocess.run(["tar", "-x"], cwd=pack / "code" / name, input=files, check=True)
        for found in findings:
            shown = git(clone, "show", "--format=%B", commit, "--", ".", ":!*lock*")
            first = f"{repo},{commit[:10]},{found['fingerprint']}\n\n"
            file = pack / "cards" / f"{name}-{found['fingerprint']}.md"
            file.write_text(first + card(found, f"code/{name}/", shown))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) == 4 else sys.exit(__doc__)
