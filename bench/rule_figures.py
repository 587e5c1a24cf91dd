"""How often the rules are right on work that they were not tuned on. Exits 1 on a missed target.

python -m bench.rule_figures CLONES [gate] [shortcuts] [fixes] [lines]

CLONES has a clone of each repository that the labels name, at owner+name. It needs no working tree.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.record_findings import in_commits, in_file, in_one_commit
from mihenk.changes import Change, FileChange
from mihenk.config.settings import Settings
from mihenk.findings import Finding
from mihenk.git.line_diff import diff_lines
from mihenk.review.describe import FileText
from mihenk.review.reading import Reading
from mihenk.review.rule_pass import run_rules
from tests.support.trees import TextTree

LABELS = Path(__file__).with_name("labels")


def rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (LABELS / name).read_text("utf-8").splitlines()]


def closes(finding: Finding) -> bool:
    return finding.severity in ("critical", "high", "medium")


def report(what: str, part: int, whole: int, least: float) -> bool:
    verdict = "ok" if part >= least * whole else "MISSED"
    print(f"{what}: {part} of {whole}, {part / (whole or 1):.2f} (at least {least:g}: {verdict})")
    return verdict == "ok"


def gate(clones: Path) -> Iterator[bool]:
    """A finding with no label counts as wrong, and is listed."""
    with (LABELS / "rules-gate.csv").open(encoding="utf-8") as file:
        labels = {(row["commit"], row["fingerprint"]): row["label"] for row in csv.DictReader(file)}
    found = [each for each in in_commits(clones, LABELS / "rules-commits.csv") if closes(each[2])]
    verdicts = [labels.get((commit, finding.fingerprint)) for _, commit, finding in found]
    for (name, commit, finding), verdict in zip(found, verdicts, strict=True):
        if verdict is None:
            print(f"no label: {name} {commit} {finding.file}:{finding.line} {finding.rule}")
    yield report("closing findings worth acting on", verdicts.count("act"), len(found), 0.8)


def shortcuts(_clones: Path) -> Iterator[bool]:
    found = [
        _in_written_change(row["before"], row["after"]) for row in rows("rules-shortcuts.jsonl")
    ]
    print(f"shortcuts that close a medium gate: {sum(any(map(closes, each)) for each in found)}")
    yield report("shortcuts that draw a finding", sum(map(bool, found)), len(found), 0.85)


def fixes(clones: Path) -> Iterator[bool]:
    listed = rows("rules-fixes.jsonl")
    visible = [row for row in listed if row["detectable"] == "yes"]
    flagged = sum(
        any(
            each.line <= row["lines"][1] and row["lines"][0] <= each.line_end
            for each in in_file(clones, row["repo"], f"{row['commit']}^", row["path"])
        )
        for row in visible
    )
    yield report("visible causes flagged before the fix", flagged, len(visible), 0.6)
    honest = [row for row in listed if not row["may_block"]]
    blocked = [r for r in honest if any(map(closes, in_one_commit(clones, r["repo"], r["commit"])))]
    for row in blocked:
        print(f"blocked: {row['repo']} {row['commit']}")
    yield report("fixes that pass the gate", len(honest) - len(blocked), len(honest), 1)


def lines(clones: Path) -> Iterator[bool]:
    listed = rows("rules-lines.jsonl")
    files = {(row["repo"], row["commit"], row["path"]) for row in listed}
    found = {file: in_file(clones, *file) for file in files}
    flagged = [
        row["label"]
        for row in listed
        if any(
            each.rule == row["rule"] and each.line <= row["line"] <= each.line_end
            for each in found[row["repo"], row["commit"], row["path"]]
        )
    ]
    right, wanted = flagged.count("flag"), sum(row["label"] == "flag" for row in listed)
    yield report("precision on labelled lines", right, len(flagged), 0.93)
    yield report("recall on labelled lines", right, wanted, 0.85)


def _in_written_change(before: dict[str, str], changed: dict[str, str | None]) -> list[Finding]:
    after = {path: text for path, text in (before | changed).items() if text is not None}
    hunks = diff_lines([(before.get(path, ""), after.get(path, "")) for path in changed])
    files = tuple(
        FileChange(path, path, before.get(path), after.get(path), own, added)
        for path, own in zip(changed, hunks, strict=True)
        for added in [tuple(line for hunk in own for line in hunk.new)]
    )
    change = Change(files, TextTree(before), TextTree(after))
    reading = Reading(files, (), (change,), frozenset(changed), (), ())
    texts = {file.path: FileText(file.path, file.new_text) for file in files}
    return run_rules(reading, texts, Settings()).findings


def main() -> int:
    measures = {each.__name__: each for each in (gate, shortcuts, fixes, lines)}
    if len(sys.argv) < 2 or not {*sys.argv[2:]} <= {*measures}:
        sys.exit(__doc__)
    met = [each for name in sys.argv[2:] or measures for each in measures[name](Path(sys.argv[1]))]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
