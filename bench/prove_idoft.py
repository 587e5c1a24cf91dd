"""`mihenk prove` on the known flaky tests of prove_idoft.csv, with its default budget.

    python bench/prove_idoft.py FOLDER [flaky | steady]

FOLDER holds each project as `<owner>+<name>`, at the listed commit, with pytest and the project
installed in its `.venv`. The tests and their categories are from the International Dataset of
Flaky Tests, https://github.com/TestingResearchIllinois/idoft. Each has a neighbour: the nearest
test that the dataset does not list, and that passes alone and in its file.

There are two samples of 20. The second is in the order of `random.Random(2).shuffle` on the sorted
addresses of py-data.csv at 4903dc9, less those that this listing held before. The same generator
then drew one of each project's sorted rows. Passed over were filestack-python and cloudnetpy, for
a missing data file, compilertools, for a missing commit, and a second address of an earlier
project. The first sample is from a shuffle too, but its order could not be reproduced.

debinterface imports its own folder as a package, so link its name here to a folder with no `+`.
"""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

COLUMNS = {"flaky": "test", "steady": "neighbour"}


def prove(test: str, checkout: Path) -> str:
    began = time.monotonic()
    command = [sys.executable, "-m", "mihenk", "prove", test, "--json"]
    answer = json.loads(subprocess.run(command, cwd=checkout, capture_output=True).stdout)
    print(f"  {test}, {time.monotonic() - began:.0f} s")
    if "error" in answer:
        print(f"    {answer['error']['message']}")
        return "unchecked"
    (result,) = answer["results"]
    print("    {outcome}, failed {failures} of {runs} runs".format(**result))
    if result["outcome"] == "flaky":
        print(f"    {result['stress']['description']}")
        print("    Its command failed {failures} of {runs} times.".format(**result["reproduced"]))
        print(f"    Plain command: {result['plain_command']}")
    elif result["not_covered"]:
        print(f"    Not covered: {'; '.join(result['not_covered'])}")
    return result["outcome"]


def main(folder: Path, kinds: list[str]) -> None:
    rows = list(csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()))
    for kind in kinds:
        outcomes = []
        for row in rows:
            checkout = folder / row["project"].replace("/", "+")
            head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True)
            if head.strip() != row["commit"]:
                sys.exit(f"{checkout} is not at {row['commit']}")
            if test := row[COLUMNS[kind]]:
                print(f"{row['project']} ({row['category']})", flush=True)
                outcomes.append(prove(test, checkout))
        counts = ", ".join(f"{outcomes.count(each)} {each}" for each in sorted(set(outcomes)))
        print(f"Of {len(outcomes)} {kind} tests: {counts}.", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(COLUMNS):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:] or list(COLUMNS))
