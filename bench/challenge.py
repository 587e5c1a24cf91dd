"""`mihenk challenge` on real commits: its cards, what hollow tests draw, and its time.

    python bench/challenge.py CLONES RESULTS [--parts cards plain]

CLONES holds each project of challenge_commits.py as `<owner>+<name>`. A Python project has a
`.venv` with itself, pytest and mutmut. A TypeScript project has Jest, or Vitest and Stryker's
runner for it, in its `node_modules`. Each measurement is kept in the folder RESULTS, and one that
is there is not repeated. Cards with no label in labels/challenge_cards.csv are printed.
"""

import argparse
import csv
import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import challenge_rivals
from challenge_commits import (
    EACH,
    LISTING,
    PROJECTS,
    PYTEST,
    VITEST,
    Project,
    changed,
    git,
    hollow,
    listed,
)
from challenge_survivors import false_cards

# On a busy machine the default budget would measure the machine.
CHALLENGE = (sys.executable, "-m", "mihenk", "challenge", "--json", "--max-time", "15m")


def timed(clone: Path, *command: str) -> dict[str, Any]:
    def processor_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.monotonic(), processor_seconds()
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    spent = {"wall": time.monotonic() - began, "cpu": processor_seconds() - used}
    return {**spent, "code": done.returncode, "stdout": done.stdout, "stderr": done.stderr}


def cards(clone: Path, commit: str, project: Project) -> dict[str, Any]:
    result = {"challenge": timed(clone, *CHALLENGE, f"{commit}^!")}
    return {**result, "false": false_cards(clone, commit, project, findings(result))}


def plain(clone: Path, commit: str, project: Project) -> dict[str, Any]:
    """In each of these projects, all tests import the changed source, and so are chosen."""
    # The run that the author would make. For Go, that compiles the commit and runs its package.
    files = [] if project.command[0] in ("go", "cargo") else changed(clone, commit, project.tests)
    return {"own": timed(clone, *project.command, *files), "chosen": timed(clone, *project.command)}


def hollowed(clone: Path, commit: str, project: Project) -> dict[str, Any]:
    hollow(clone, commit, project)
    return {"challenge": timed(clone, *CHALLENGE, f"{commit}^")}


def rival(clone: Path, commit: str, project: Project) -> dict[str, Any]:
    if project.command not in (PYTEST, VITEST):
        return {}
    command = challenge_rivals.prepare(clone, commit, project)
    return {"rival": timed(clone, *command)} if command else {}


PARTS = {"cards": cards, "plain": plain, "hollow": hollowed, "rival": rival}


def measure(args: argparse.Namespace) -> None:
    for repo, commit in listed(args.most):
        clone = args.clones / repo.replace("/", "+")
        for part in args.parts:
            if not (file := file_of(args, part, repo, commit)).exists():
                git(clone, "checkout", "--force", commit)
                git(clone, "clean", "--force", "-d")
                file.write_text(json.dumps(PARTS[part](clone, commit, PROJECTS[repo])))


def file_of(args: argparse.Namespace, part: str, repo: str, commit: str) -> Path:
    return args.results / f"{part}-{repo.replace('/', '+')}-{commit[:10]}.json"


def measured(args: argparse.Namespace, *parts: str) -> dict[tuple[str, str], dict[str, Any]]:
    """For each commit that has all of these parts."""
    results = {}
    for repo, commit in listed():
        files = [file_of(args, part, repo, commit) for part in parts]
        found = [json.loads(file.read_text()) if file.exists() else {} for file in files]
        if all(found):
            results[repo, commit[:10]] = {name: run for each in found for name, run in each.items()}
    return results


def findings(result: dict[str, Any], *severities: str) -> list[dict[str, Any]]:
    found = json.loads(result["challenge"]["stdout"]).get("findings", [])
    return [each for each in found if not severities or each["severity"] in severities]


def tried(result: dict[str, Any]) -> int:
    meta = json.loads(result["challenge"]["stdout"]).get("meta")  # an error has none
    return int(meta["challenge"]["tried"]) if meta else 0


def report_cards(results: dict[tuple[str, str], dict[str, Any]]) -> None:
    rows = csv.DictReader(LISTING.with_name("challenge_cards.csv").read_text().splitlines())
    labels = {(row["repo"], row["commit"], row["fingerprint"]): row["label"] for row in rows}
    by_kind: dict[str, list[str | None]] = {}
    for key, result in results.items():
        if result["challenge"]["code"] > 1:
            print(*key, "incomplete:", result["challenge"]["stderr"].splitlines()[-1])
        for found in findings(result):
            label = labels.get((*key, found["fingerprint"]))
            if found["fingerprint"] in result["false"]:
                label = "false"
                print(*key, found["fingerprint"], "is false: the project's own command catches it")
            by_kind.setdefault(f"{found['rule']}, {found['severity']}", []).append(label)
            if label is None:
                print(
                    *key,
                    found["fingerprint"],
                    found["severity"],
                    f"{found['file']}:{found['line']}",
                )
                print(
                    found["description"],
                    found["proof"]["edit"] or found["proof"]["output"],
                    sep="\n",
                )
    closed = sum(result["challenge"]["code"] == 1 for result in results.values())
    print(f"{len(results)} commits, of which {closed} close the gate")
    for kind, own in sorted(by_kind.items()):
        print(f"{kind}: {len(own)} cards, {own.count('right')} right, {own.count(None)} unlabelled")


def report_ratio(title: str, results: list[dict[str, Any]], other: str) -> None:
    for clock in ("wall", "cpu") if results else ():
        ratios = sorted(each["challenge"][clock] / each[other][clock] for each in results)
        print(
            f"{title}, {clock}: median {statistics.median(ratios):.2f}, from {ratios[0]:.2f} to "
            f"{ratios[-1]:.2f}, below 1 in {sum(ratio < 1 for ratio in ratios)} of {len(ratios)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--parts", choices=PARTS, nargs="*", default=list(PARTS))
    parser.add_argument("--most", type=int, default=EACH, help="commits to measure of each project")
    args = parser.parse_args()
    args.results.mkdir(exist_ok=True)
    measure(args)
    report_cards(measured(args, "cards"))
    for other in ("chosen", "own"):
        timings = list(measured(args, "cards", "plain").values())
        report_ratio(f"challenge / one run of the {other} tests", timings, other)
    # Where taking a case out has made a test fail, the tests are not hollow but broken.
    hollow_ones = {
        key: result
        for key, result in measured(args, "hollow").items()
        if all(each["rule"] != "failing-test" for each in findings(result))
    }
    missed = [" ".join(key) for key, result in hollow_ones.items() if not findings(result)]
    closed = sum(bool(findings(result, "medium", "high")) for result in hollow_ones.values())
    print(f"{len(hollow_ones)} hollowed: {closed} close the gate, and these draw nothing: {missed}")
    idle = [" ".join(key) for key, result in hollow_ones.items() if not tried(result)]
    print(f"These have no edit to try: {idle}")
    # With nothing to try, neither tool does the work that is to be compared.
    rivals = {key: each for key, each in measured(args, "cards", "rival").items() if tried(each)}
    for name, program in (("mutmut", ".venv"), ("Stryker", "node_modules")):
        own = [
            r for (repo, _), r in rivals.items() if PROJECTS[repo].command[0].startswith(program)
        ]
        print(f"{name} ran on {sum(not each['rival']['code'] for each in own)} of {len(own)}")
        report_ratio(f"challenge / {name}", [e for e in own if not e["rival"]["code"]], "rival")


if __name__ == "__main__":
    main()
