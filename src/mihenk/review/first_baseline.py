"""A project's first baseline loosens nothing, if all that it lists was there before the change."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from mihenk.changes import Change, Tree
from mihenk.config.settings import BASELINE_FILE, Settings
from mihenk.errors import MihenkError
from mihenk.review import baseline
from mihenk.review.describe import FileText, describe
from mihenk.review.rule_pass import hits_in_file
from mihenk.rules.rule import Project


def adopts_old_findings(change: Change, settings: Settings) -> bool:
    """An entry's words could say anything, so its fingerprint is looked for."""
    with suppress(MihenkError):
        if not baseline.parse(change.before.read(BASELINE_FILE)):
            entries = baseline.parse(change.after.read(BASELINE_FILE))
            found = fingerprints_in(change.before, {str(e.get("file")) for e in entries}, settings)
            is_known = all(entry["fingerprint"] in found for entry in entries)
            return is_known or not change.before.glob("**")
    return False


def fingerprints_in(tree: Tree, paths: Iterable[str], settings: Settings) -> Collection[str]:
    project, found = Project(settings, tree), set()
    for path in paths:
        text = FileText(path, tree.read(path))
        hits, _unread = hits_in_file(text, project)
        found |= {finding.fingerprint for finding in describe(hits, text, settings)}
    return found
