"""The rules review of a run's whole change, and the findings that only the loop has."""

import re

from mihenk.findings import Finding, fingerprint, in_order
from mihenk.git.content import Blobs
from mihenk.git.entries import list_entries
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.git.run_branch import files_of, patch
from mihenk.git.trees import StoredTree
from mihenk.loop import suppressions
from mihenk.loop.record import CLOSING_SEVERITY
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.secrets import holds_secrets, mask
from mihenk.text import inert, shorten


def review_change(repo: Repository, start: str, commit: str, policy: Policy) -> tuple[Finding, ...]:
    """Whatever the project's settings say of suppressions, one that is added closes the gate."""
    strict: dict[str, object] = {
        "review.strict_losses": True,
        "rules.added-suppression.severity": CLOSING_SEVERITY,
        "rules.added-suppression.paths": {},
    }
    policy = policy._replace(settings=policy.settings.override("the loop", strict))
    comparison = Comparison((start,), commit)
    result = review(repo, comparison, policy, Options(use_model=False, new_suppressions="refused"))
    unread = (_unreviewed(skip.file, skip.reason) for skip in result.unchecked)
    silencers = map(_silenced, _silencers(repo, comparison, policy))
    found = in_order([*result.findings, *unread, *silencers])
    return tuple(finding._replace(file=_shown(finding.file)) for finding in found)


def left_out(path: str, reason: str) -> Finding:
    return _finding(
        "protected-path",
        _shown(path),
        "The builder's edit was left out",
        f"{_shown(reason)} A round that edits it cannot be approved.",
        "Leave it as it is, and fix the code. Only a person changes the standard.",
    )


def empty_change(rubric_path: str) -> Finding:
    return _finding(
        "empty-change",
        rubric_path,
        "Nothing was changed",
        "The files are as they were at the start, so the task cannot have been done.",
        "Do the task, in files that git does not ignore.",
    )


def rewritten(repo: Repository, committed: str, measured: str) -> tuple[Finding, ...]:
    """One for each file that differs between the two trees."""
    if committed == measured:
        return ()
    old, new = files_of(repo, committed), files_of(repo, measured)
    return tuple(
        _finding(
            "changed-by-command",
            _shown(path),
            "A gate, a check or the app changed a committed file",
            "What was measured is therefore not the commit.",
            "Make that change yourself, or keep the command from writing to the file.",
        )._replace(snippet=shorten(mask(shown_patch(repo, committed, measured, path)), 2000))
        for path in old
        if old[path] != new.get(path)
    )


def shown_patch(repo: Repository, old: str, new: str, *paths: str) -> str:
    """Without the lines of files that hold secrets."""
    sections = by_file(patch(repo, old, new, *paths))
    headings = (section.partition("\n")[0] for section in sections)
    return "".join(
        f"{heading}\n(withheld)\n"
        if any(holds_secrets(name.rstrip('"')) for name in re.split(r' "?b/', heading))
        else section
        for heading, section in zip(headings, sections, strict=True)
    )


def by_file(diff: str) -> list[str]:
    return [section for section in re.split(r"(?m)^(?=diff --git )", diff) if section]


def _silencers(repo: Repository, change: Comparison, policy: Policy) -> list[suppressions.Silencer]:
    start, commit = change.bases[0], change.target
    entries = [e for e in list_entries(repo, change, start) if not policy.ignores(e.path)]
    with Blobs(repo) as blobs:
        sides = StoredTree(start, blobs), StoredTree(commit, blobs)
        hidden = suppressions.hidden_by_gitignore(entries, *sides, list(files_of(repo, commit)))
        return [*suppressions.added_markers(entries, *sides), *hidden]


def _silenced(found: suppressions.Silencer) -> Finding:
    finding = _finding(
        "added-suppression",
        found.path,
        "Suppression added",
        f"This change silences a linter with `{_shown(found.marker)}`, which excuses nothing here.",
        "Remove it and fix the code.",
        code=found.code,
    )
    snippet = None if holds_secrets(found.path) else shorten(mask(found.code), 400)
    return finding._replace(line=found.line, line_end=found.line, snippet=snippet)


def _unreviewed(path: str, reason: str) -> Finding:
    return _finding(
        "unreviewed-file",
        path,
        "The review could not read this file",
        f"What is not checked is not passed: {reason}.",
        "Make it plain UTF-8 source of an ordinary size, or remove it.",
    )


def _finding(rule: str, path: str, title: str, why: str, fix: str, code: str = "") -> Finding:
    identity = fingerprint(rule, path, "", code, 0)
    return Finding(CLOSING_SEVERITY, path, 1, 1, title, why, fix, "rule", identity, rule)


def _shown(text: str) -> str:
    return inert(mask(text))
