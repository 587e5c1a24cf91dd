"""Leaving out the findings that were suppressed, baselined or accepted, and counting them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mihenk.findings import Finding
from mihenk.review.result import Excused
from mihenk.review.suppressions import UNSUPPRESSIBLE, Suppressions
from mihenk.rules.catalog import RULES


class Excuses(NamedTuple):
    baseline: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()
    accepts_weakened: bool = False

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
            elif finding.fingerprint in self.accepted or self._is_waived(finding.rule):
                causes["accepted"] += 1
            else:
                kept.append(finding)
        return kept, Excused(**causes)

    def _is_waived(self, rule: str | None) -> bool:
        return self.accepts_weakened and rule is not None and RULES[rule].family == "weakened"
