"""The review of a pull request, by the policy of its base."""

from typing import NamedTuple

from mihenk.findings import Finding, at_least
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.patterns import PathTest
from mihenk.review.options import Options
from mihenk.review.policy import Policy
from mihenk.review.removed_secrets import review_commits
from mihenk.review.result import Review
from mihenk.rules.catalog import RULES, severity_of
from mihenk.team.github.markers import Told
from mihenk.team.github.pull import Pull

_WHOLE = "/"


class Checked(NamedTuple):
    pull: Pull
    review: Review
    policy: Policy
    repo: Repository
    wanted: PathTest

    @property
    def shown(self) -> list[Finding]:
        least = self.policy.settings["review.min_severity"]
        return [finding for finding in self.review.findings if at_least(finding.severity, least)]

    def state_of(self, path: str, *, whole: bool) -> str:
        """What must change for a model's finding in this file to be fixed.

        That is the file or, for a finding outside the change, the `whole` project.
        """
        found = self.repo.resolve(f"{self.pull.head}:{'' if whole else path}") or ""
        return _WHOLE * whole + found[:12]

    def rules_out(self, told: Told) -> bool:
        """Whether this review looked for an earlier finding, and it is no longer there."""
        found = self.review
        unread = {skip.file for skip in (*found.skipped, *found.unread)}
        if told.file in unread or not self.wanted(told.file):
            return False
        if any(f.fingerprint == told.fingerprint for f in (*found.findings, *found.unmerged)):
            return False
        if told.rule is None:
            whole = told.blob.startswith(_WHOLE)
            # Any part of the change that went unread may be the one that it came from.
            was_read = found.model is not None and not (whole and found.unread)
            return was_read and self.state_of(told.file, whole=whole) != told.blob
        return told.rule in RULES and bool(severity_of(told.rule, told.file, self.policy.settings))


def check(
    pull: Pull, repo: Repository, comparison: Comparison, policy: Policy, options: Options
) -> Checked:
    options = options._replace(new_suppressions="shown", intent=pull.intent)
    result = review_commits(repo, comparison, policy, options)
    return Checked(pull, result, policy, repo, options.wanted)
