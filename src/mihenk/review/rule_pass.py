"""Running the rules over a change."""

from collections import defaultdict
from typing import NamedTuple

from mihenk.changes import Change, Skipped
from mihenk.config.settings import REPO_FILE, Settings
from mihenk.errors import MihenkError
from mihenk.findings import SEVERITIES, Finding, Severity, highest
from mihenk.review.describe import FileText, describe
from mihenk.review.newness import Newness
from mihenk.review.reading import Reading
from mihenk.review.unread_tests import unread_in_change
from mihenk.rules.catalog import severity_of
from mihenk.rules.rule import Hit, Project
from mihenk.rules.run import check_change, check_tests
from mihenk.rules.secret import rule as secret
from mihenk.syntax import UnreadableError


class RulePass(NamedTuple):
    findings: list[Finding]
    unread: list[Skipped]  # one for each file that does not count as checked
    fail_on: Severity | None


def run_rules(reading: Reading, texts: dict[str, FileText], settings: Settings) -> RulePass:
    project = Project(settings, reading.changes[0].after)
    findings, unread = [], {skip.file: skip for skip in reading.partly_read}
    newness = Newness(reading.changes[0], project)
    for file in reading.files:
        # A file that has just become a test has never met the rules for tests.
        is_new_test = project.is_test(file.path) and not project.is_test(file.old_path)
        # A test that only loses lines may lose what kept an old one safe.
        if (
            file.added
            or is_new_test
            or (file.hunks and file.new_text and project.is_test(file.path))
        ):
            hits, skip = hits_in_file(texts[file.path], project)
            unread |= {file.path: skip} if skip and (file.added or is_new_test) else {}
            is_new = newness.test_for(hits, file, is_new_test=is_new_test)
            findings += describe(hits, texts[file.path], settings, is_new)

    by_path = weakening_hits(reading, project)
    if any(hit.rule == "policy-changed" for hits in by_path.values() for hit in hits):
        settings = _no_looser_than_before(settings, reading.changes[0], list(by_path))
    for path, hits in by_path.items():
        findings += describe(
            hits, texts.get(path) or FileText(path, project.tree.read(path)), settings
        )
    # Last, when the rules have parsed most of what this asks about.
    for file in reading.files:
        skip, earlier = unread_in_change(file, project), unread.get(file.path)
        if skip and not (earlier and earlier.unchecked):
            unread[file.path] = skip
    return RulePass(findings, sorted(unread.values()), gate_of(settings))


def hits_in_file(file: FileText, project: Project) -> tuple[list[Hit], Skipped | None]:
    """What the rules that need only one side find in a whole file."""
    hits = list(secret.check_file(file.path, file.text))
    if project.start_of_tests(file.path, file.text):
        try:
            hits += check_tests(file.path, file.text, project)
        except UnreadableError as error:
            return hits, Skipped(file.path, str(error), unchecked=True)
        except RecursionError:
            return hits, Skipped(file.path, "nested too deeply", unchecked=True)
    return hits, None


def gate_of(settings: Settings) -> Severity | None:
    return None if settings["review.fail_on"] == "none" else settings["review.fail_on"]


def weakening_hits(reading: Reading, project: Project) -> dict[str, list[Hit]]:
    hits, *against_other_parents = (check_change(c, project) for c in reading.changes)
    # What one side of a merge had already done is not the merge's doing.
    for others in against_other_parents:
        agreed = {(hit.rule, hit.path, hit.scope) for hit in others}
        hits = [hit for hit in hits if (hit.rule, hit.path, hit.scope) in agreed]
    reviewed = {file.path for file in reading.files}
    by_path = defaultdict(list)
    for hit in hits:
        may_be_left_out = hit.rule in ("policy-changed", "changed-expectation")
        if hit.path in (reading.chosen if may_be_left_out else reviewed):
            by_path[hit.path].append(hit)
    return by_path


def _no_looser_than_before(settings: Settings, change: Change, paths: list[str]) -> Settings:
    """A change cannot switch off `policy-changed`, nor open the gate that it would close."""
    try:
        before = settings.with_repo_file(change.before.read(REPO_FILE))
    except MihenkError:
        before = settings.with_repo_file(None)
    kept: dict[str, object] = {"rules.policy-changed.paths": {}}
    levels = [severity_of("policy-changed", path, s) for s in (before, settings) for path in paths]
    if any(levels):
        kept["rules.policy-changed.severity"] = highest(*filter(None, levels))
    else:
        kept["rules.policy-changed.severity"] = "off"
    if gates := list(filter(None, map(gate_of, (before, settings)))):
        kept["review.fail_on"] = max(gates, key=SEVERITIES.index)
    return settings.override("the settings before the change", kept)
