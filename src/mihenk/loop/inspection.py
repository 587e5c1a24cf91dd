"""The rules review of a run's whole change, and the findings that only the loop has."""

import re

from mihenk.changes import FileChange
from mihenk.config.settings import Settings
from mihenk.findings import Finding, fingerprint, in_order
from mihenk.git.content import Blobs
from mihenk.git.entries import list_entries
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.git.run_branch import files_of, patch
from mihenk.git.trees import StoredTree
from mihenk.loop.record import CLOSING_SEVERITY
from mihenk.review.describe import FileText, describe
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.rules.added_suppression.rule import check_files
from mihenk.rules.rule import Hit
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
    own = [
        Hit(
            "unreviewed-file", skip.file, 1, 1, description="reason", values={"reason": skip.reason}
        )
        for skip in result.unchecked
    ]
    own += _suppressions(repo, comparison, policy)
    # A directive that closes the gate need not be pointed out again.
    told = {(hit.path, hit.line) for hit in own}
    found = [
        f for f in result.findings if f.rule != "silenced-checker" or (f.file, f.line) not in told
    ]
    found += (finding_of(hit, policy.settings) for hit in own)
    return tuple(finding._replace(file=_shown(finding.file)) for finding in in_order(found))


def finding_of(hit: Hit, settings: Settings) -> Finding:
    """For a hit that is about a whole file, or about the line of code that is its `identity`."""
    code, values = str(hit.identity or ""), {key: _shown(text) for key, text in hit.values.items()}
    (finding,) = describe([hit._replace(values=values)], FileText(hit.path, None), settings)
    return finding._replace(
        file=_shown(hit.path),
        language=None,
        snippet=None if holds_secrets(hit.path) else shorten(mask(code), 400) or None,
        fingerprint=fingerprint(hit.rule, hit.path, "", code, 0),
    )


def empty_change(rubric_path: str, settings: Settings) -> Finding:
    return finding_of(Hit("empty-change", rubric_path, 1, 1), settings)


def rewritten(
    repo: Repository, committed: str, measured: str, settings: Settings
) -> tuple[Finding, ...]:
    """One for each file that differs between the two trees."""
    if committed == measured:
        return ()
    old, new = files_of(repo, committed), files_of(repo, measured)
    return tuple(
        finding_of(Hit("changed-by-command", path, 1, 1), settings)._replace(
            snippet=shorten(mask(shown_patch(repo, committed, measured, path)), 2000)
        )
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


def _suppressions(repo: Repository, change: Comparison, policy: Policy) -> list[Hit]:
    """Also in the files that a review leaves out as generated or vendored."""
    start, commit = change.bases[0], change.target
    entries = [e for e in list_entries(repo, change, start) if not policy.ignores(e.path)]
    with Blobs(repo) as blobs:
        before, after = StoredTree(start, blobs), StoredTree(commit, blobs)
        files = (
            FileChange(
                entry.path,
                entry.old_path,
                before.read(entry.old_path) if entry.old_blob else None,
                after.read(entry.path) if entry.new_blob else None,
                hunks=(),
                added=(),
            )
            for entry in entries
            if entry.kind == "file"
        )
        return list(check_files(files, list(files_of(repo, commit))))


def _shown(text: str) -> str:
    return inert(mask(text))
