"""Leaving out the findings that were suppressed, baselined or accepted, and counting them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.findings import Finding
from mihenk.review.result import Excused
from mihenk.review.suppressions import UNSUPPRESSIBLE, Suppression, Suppressions
from mihenk.rules.catalog import RULES


class Excuses(NamedTuple):
    baseline: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()

    def sift(
        self, findings: Iterable[Finding], suppressions: Suppressions
    ) -> tuple[list[Finding], Excused]:
        """What remains of one file's findings."""
        kept = []
        causes: Counter[str] = Counter()
        for finding in findings:
            if suppressions.covers(finding):
                causes["suppressed"] += 1
            elif finding.fingerprint in self.baseline and finding.rule not in UNSUPPRESSIBLE:
                causes["baselined"] += 1
            elif finding.fingerprint in self.accepted:
                causes["accepted"] += 1
            else:
                kept.append(finding)
        return kept, Excused(**causes)

    def sift_warily(
        self, findings: list[Finding], suppressions: Suppressions, file: FileChange
    ) -> tuple[list[Finding], Excused, list[Finding]]:
        """The same where the change's own comments excuse no weakened test and no secret.

        Also gives the secrets that they would have excused.
        """
        secrets = [finding for finding in findings if finding.rule == "secret"]
        others = (f for f in findings if f.rule != "secret" and not is_weakening(f))
        kept, excused = self.sift(others, suppressions)
        disputed = list(filter(suppressions.covers, secrets))
        # A comment that is only moved could go from an old skip to a new one.
        steps = (
            (secrets, suppressions.added_by(file)),
            (list(filter(is_weakening, findings)), _on_new_lines(suppressions, file)),
        )
        for guarded, new in steps:
            suppressions.withdraw(new)
            remaining, left_out = self.sift(guarded, suppressions)
            kept, excused = kept + remaining, excused.plus(left_out)
        return kept, excused, [finding for finding in disputed if finding in kept]


def is_weakening(finding: Finding) -> bool:
    return finding.rule is not None and RULES[finding.rule].family == "weakened"


def _on_new_lines(suppressions: Suppressions, file: FileChange) -> list[Suppression]:
    found = suppressions.by_line.items()
    return [each for line, there in found if file.adds_within(line, line) for each in there]
