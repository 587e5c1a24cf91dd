"""Where a change meets `prove`: the tests that it touches, and proof for its findings.

Tests run as they are on disk, which need not be as they are in the revision under review.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mihenk.changes import FileChange
from mihenk.config.settings import Settings
from mihenk.findings import Finding, Proof, highest, in_order
from mihenk.git.content import Blobs
from mihenk.git.entries import list_entries
from mihenk.git.line_diff import diff_lines
from mihenk.git.repository import Repository, discover
from mihenk.git.revisions import WORKTREE, Comparison, staged
from mihenk.git.trees import FolderTree, tree_of
from mihenk.prove.describe import describe, describe_left_out, describe_reruns, stress_fields
from mihenk.prove.model import Report
from mihenk.prove.options import Options
from mihenk.prove.outline import Outline
from mihenk.prove.proving import prove
from mihenk.review.policy import policy_in_folder
from mihenk.review.reading import read_change
from mihenk.rules.catalog import RULES
from mihenk.rules.rule import Project

_DIFFERS = " It ran in the working copy, which differs from the revision under review."


def with_proof(
    findings: Sequence[Finding], root: Path, revision: str, settings: Settings, options: Options
) -> list[Finding]:
    """The findings, those of the flaky rules with proof. `revision` is a comparison's target."""
    flagged = [each for each in findings if each.rule and RULES[each.rule].family == "flaky"]
    if not flagged:
        return list(findings)
    on_disk = FolderTree(root, None)
    edits, differs = ({}, False) if revision == WORKTREE else _edits_since(revision, flagged)
    names = {
        each: f"{each.file}:{edits[each.file].nearest_line(each.line) if edits else each.line}"
        for each in flagged
    }
    report = prove(root, Project(settings, on_disk), list(dict.fromkeys(names.values())), options)

    def proven(finding: Finding) -> Finding:
        proof = _proof(names[finding], report, _DIFFERS if differs else "")
        severity = (
            highest(finding.severity, "high") if proof.outcome == "flaky" else finding.severity
        )
        return finding._replace(severity=severity, proof=proof)

    return in_order(proven(each) if each in names else each for each in findings)


def staged_tests(repo: Repository) -> Iterator[tuple[str, int]]:
    """The file and first line of each test that the staged change touches."""
    policy, on_disk = policy_in_folder(repo.root), FolderTree(repo.root, repo)
    with Blobs(repo) as blobs:
        files = read_change(blobs, staged(repo), policy).files
    for file in files:
        text = on_disk.read(file.path)
        if not (file.new_text and text and Project(policy.settings, on_disk).is_test(file.path)):
            continue
        outline, edit = Outline(file.path, file.new_text), _edit(file.path, file.new_text, text)
        cases = {case for line in file.added for case in outline.cases_at(line)}
        # Removed lines touch a test if they were in it, and did not take its first line with them.
        before = Outline(file.path, file.old_text or "")
        for old, new in file.hunks:
            if not new and set(before.cases_at(old.start - 1)) & set(before.cases_at(old.start)):
                cases.update(outline.cases_at(new.start - 1))
        yield from ((file.path, edit.nearest_line(first)) for first, _ in sorted(cases))


def _edits_since(revision: str, flagged: list[Finding]) -> tuple[dict[str, FileChange], bool]:
    """From each flagged file in the revision to that on disk, and whether any file differs."""
    repo = discover()
    with Blobs(repo) as blobs:
        then, now = tree_of(revision, blobs), tree_of(WORKTREE, blobs)
        files = {finding.file for finding in flagged}
        edits = {file: _edit(file, then.read(file) or "", now.read(file) or "") for file in files}
    return edits, bool(list_entries(repo, Comparison((revision,), WORKTREE), revision))


def _edit(path: str, old: str, new: str) -> FileChange:
    return FileChange(path, path, old, new, diff_lines([(old, new)])[0], ())


def _proof(name: str, report: Report, note: str) -> Proof:
    """A line in a fixture stands for several tests, and the worst of them speaks for it."""
    ids = report.chosen[name]
    note += f" {describe_left_out(report.left_out)}" if report.left_out else ""
    results = [result for result in report.results if result.test.id in ids]
    results.sort(key=lambda result: ("flaky", "broken", "stable").index(result.outcome))
    errors = [error for test, error in report.unchecked if test == name or test in ids]
    if errors and not (results and results[0].failures):
        return Proof(name, "unchecked", f"{errors[0].message.rstrip('.')}.{note}")
    result = results[0]
    reruns = f" {describe_reruns(result)}" if result.reproduction else ""
    return Proof(
        test=result.test.id,
        outcome=result.outcome,
        summary=describe(result) + note + reruns,
        runs=len(result.runs),
        failures=len(result.failures),
        stress=result.cause and stress_fields(result.cause),
        reproduce=result.reproduction and result.reproduction.command,
    )
