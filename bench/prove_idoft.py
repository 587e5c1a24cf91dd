"""`mihenk prove` on the known flaky tests of prove_idoft.csv, with its default budget.

    python bench/prove_idoft.py FOLDER

FOLDER holds each project as `<owner>+<name>`, at the listed commit, with pytest and the project
installed in its `.venv`. The tests and their categories are from the International Dataset of
Flaky Tests, https://github.com/TestingResearchIllinois/idoft.
"""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path


def prove(row: dict[str, str], checkout: Path) -> bool:
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True).strip()
    if head != row["commit"]:
        sys.exit(f"{checkout} is not at {row['commit']}")
    began = time.monotonic()
    command = [sys.executable, "-m", "mihenk", "prove", row["test"], "--json"]
    answer = json.loads(subprocess.run(command, cwd=checkout, capture_output=True).stdout)
    print(f"{row['project']} ({row['category']}), {time.monotonic() - began:.0f} s:")
    if "error" in answer:
        print(f"  {answer['error']['message']}", flush=True)
        return False
    (result,) = answer["results"]
    print(
        f"  {result['outcome']}, failed {result['failures']} of {result['runs']} runs", flush=True
    )
    if result["outcome"] == "flaky":
        print(f"  {result['stress']['description']}")
        print("  Its command failed {failures} of {runs} times.".format(**result["reproduced"]))
    return result["outcome"] == "flaky"


def main(folder: Path) -> None:
    rows = list(csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()))
    proven = sum(prove(row, folder / row["project"].replace("/", "+")) for row in rows)
    print(f"Proved {proven} of {len(rows)}.")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
