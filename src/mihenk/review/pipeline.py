"""The review of a change: read it, run the rules, ask the model, excuse, merge."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from mihenk.changes import FileChange, Skipped
from mihenk.config.settings import BASELINE_FILE, Settings
from mihenk.findings import Finding
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.review.describe import FileText, describe
from mihenk.review.excuses import Excuses, is_weakening
from mihenk.review.merge import merge
from mihenk.review.options import NewSuppressions, Options
from mihenk.review.policy import Policy
from mihenk.review.reading import Reading, read_change
from mihenk.review.result import Excused, Review
from mihenk.review.rule_pass import run_rules
from mihenk.review.suppressions import Suppression, Suppressions
from mihenk.rules.rule import Hit

if TYPE_CHECKING:
    from mihenk.providers.base import Request


def review(repo: Repository, comparison: Comparison, policy: Policy, options: Options) -> Review:
    began, settings = time.monotonic(), policy.settings
    with Blobs(repo) as blobs:
        reading, texts = _read(blobs, comparison, policy, options)
        rules = run_rules(reading, texts, settings)
        by_rules = _less_first_baseline(rules.findings, reading, settings)
        secrets, left_out = _search_left_out(blobs, reading, policy)
    result = Review(
        findings=(*by_rules, *secrets),
        files=len(reading.files) - len(rules.unread),
        # Tests come first, as a summary names only a few files.
        skipped=(*rules.unread, *left_out, *_withheld(reading)),
        lang=settings["lang"],
        fail_on=rules.fail_on,
        seconds=0.0,
        tolerates_model_error=settings["review.on_model_error"] == "warn",
    )
    if options.use_model and settings["provider"] != "none":
        from mihenk.review.model.ask import ask_model
        from mihenk.review.model.material import Material

        material = Material(repo, comparison, policy, reading, by_rules, options.intent)
        asked = ask_model(material, options)
        texts = {text.path: text for text in asked.texts} | texts
        result = result._replace(
            findings=(*result.findings, *asked.findings),
            model=asked.run,
            unread=asked.unread,
            notices=tuple(asked.notices),
        )
    result = excuse(result, reading, texts, policy, options)
    return result._replace(
        findings=tuple(merge(result.findings)),
        unmerged=tuple(finding for finding in result.findings if finding.source == "model"),
        seconds=time.monotonic() - began,
    )


def preview(
    repo: Repository, comparison: Comparison, policy: Policy, options: Options
) -> "list[Request]":
    """The requests that a review would begin with."""
    from mihenk.review.model.ask import requests_for
    from mihenk.review.model.material import Material

    with Blobs(repo) as blobs:
        reading, texts = _read(blobs, comparison, policy, options)
        by_rules = run_rules(reading, texts, policy.settings).findings
    return requests_for(Material(repo, comparison, policy, reading, by_rules, options.intent))


def _read(
    blobs: Blobs, comparison: Comparison, policy: Policy, options: Options
) -> tuple[Reading, dict[str, FileText]]:
    is_trusted = options.new_suppressions == "counted"
    reading = read_change(blobs, comparison, policy, options.wanted, trusts_new_marks=is_trusted)
    files = reading.changes[0].files
    return reading, {file.path: FileText(file.path, file.new_text) for file in files}


def _less_first_baseline(
    findings: list[Finding], reading: Reading, settings: Settings
) -> list[Finding]:
    others = [f for f in findings if (f.rule, f.file) != ("policy-changed", BASELINE_FILE)]
    if len(others) == len(findings):
        return findings
    from mihenk.review.first_baseline import adopts_old_findings

    return others if adopts_old_findings(reading.changes[0], settings) else findings


def _search_left_out(
    blobs: Blobs, reading: Reading, policy: Policy
) -> tuple[list[Finding], list[Skipped]]:
    """The new secrets in the files that are left out, and why each file is."""
    findings: list[Finding] = []
    skipped = {skip.file: skip for skip in reading.skipped}
    for entries in reading.unsearched:
        from mihenk.review.secret_search import search_change

        found, failure = search_change(blobs, entries, policy)
        findings += found
        if failure and not skipped[failure.file].unchecked:
            skipped[failure.file] = failure
    return findings, list(skipped.values())


def _withheld(reading: Reading) -> list[Skipped]:
    return [
        Skipped(file.path, "withheld: it may hold secrets")
        for file in reading.files
        if file.is_withheld
    ]


def excuse(
    result: Review, reading: Reading, texts: dict[str, FileText], policy: Policy, options: Options
) -> Review:
    excuses = Excuses(policy.baseline, options.accepted)
    changed = {file.path: file for file in reading.files}
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        by_path[finding.file].append(finding)

    kept, excused, added, notices = [], Excused(), 0, list(result.notices)
    disputed: list[Finding] = []
    for path in sorted({*changed, *by_path}):
        text = texts.get(path) or FileText(path, None)
        suppressions = Suppressions(text)
        if file := changed.get(path):
            new = suppressions.added_by(file)
            added += len(new)
            notices += suppressions.complaints(_near(file))
            by_path[path] += _shown(new, text, policy.settings, options.new_suppressions)
            if options.new_suppressions == "refused":
                suppressions.withdraw(new)
        if file and options.new_suppressions != "counted":
            remaining, left_out, secrets = excuses.sift_warily(by_path[path], suppressions, file)
            disputed += secrets
        else:
            remaining, left_out = excuses.sift(by_path[path], suppressions)
        kept += remaining
        excused = excused.plus(left_out)
    return result._replace(
        findings=tuple(kept),
        excused=excused,
        added_suppressions=added,
        notices=tuple(notices),
        acceptable=frozenset(f.fingerprint for f in (*filter(is_weakening, kept), *disputed)),
    )


def _near(file: FileChange) -> Callable[[int], bool]:
    return lambda line: file.adds_within(line, line + 1)


def _shown(
    added: list[Suppression], text: FileText, settings: Settings, mode: NewSuppressions
) -> list[Finding]:
    if mode == "counted":
        return []
    hits = [
        Hit(
            "added-suppression",
            text.path,
            suppression.line,
            suppression.line,
            description="named" if mode == "shown" else "refused",
            suggestion="default" if mode == "shown" else "refused",
            values={"rules": ", ".join(suppression.names), "reason": suppression.reason},
        )
        for suppression in added
    ]
    return describe(hits, text, settings)
