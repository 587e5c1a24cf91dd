"""All that the model is given about one change, or may look up."""

from collections.abc import Sequence
from functools import cached_property

from mihenk.findings import Finding
from mihenk.git import history
from mihenk.git.entries import filtered_on_disk
from mihenk.git.repository import Repository
from mihenk.git.revisions import WORKTREE, Comparison
from mihenk.providers.revision import Revision
from mihenk.review.model import intent
from mihenk.review.model.house_rules import HouseRule, guidance_before, house_rules
from mihenk.review.policy import Policy
from mihenk.review.reading import Reading
from mihenk.review.selection import is_for_rules


class Material:
    def __init__(
        self,
        repo: Repository,
        comparison: Comparison,
        policy: Policy,
        reading: Reading,
        by_rules: Sequence[Finding],
        stated_intent: str,
    ) -> None:
        self.repo, self.settings = repo, policy.settings
        self.files, self.by_rules = reading.files, by_rules
        self._comparison, self._policy, self._stated = comparison, policy, stated_intent
        # Those outside the filters too.
        self._changed = reading.changes[0].files
        self.changed_paths = {file.path for file in self._changed}
        self.changed_paths |= {skip.file for skip in reading.skipped}

    # These are read when they are first needed, so that a failure is the model's alone.
    @cached_property
    def guidance(self) -> str:
        base = self._comparison.bases[0]
        return guidance_before(self.repo, base, self._policy, self.changed_paths)

    @cached_property
    def house_rules(self) -> list[HouseRule]:
        base = self._comparison.bases[0]
        return house_rules(self.repo, base, self._policy, self.files) if self.files else []

    @property
    def has_newer_guidance(self) -> bool:
        return self.guidance != self._policy.guidance

    def intent(self, tokens: int) -> str:
        if self._stated:
            return intent.text_within(self._stated, tokens)
        messages = history.messages(self.repo, self._comparison, intent.MOST_COMMITS)
        return intent.messages_within(messages, tokens)

    @cached_property
    def revision(self) -> Revision:
        """The project as it is after the change."""
        side = self._comparison.target
        withheld = {file.path for file in self._changed if file.is_withheld}
        if side == WORKTREE:  # a git filter may encrypt what stands on disk
            withheld.update(path for path in filtered_on_disk(self.repo) if not is_for_rules(path))
        return Revision(
            self.repo,
            side,
            hidden=lambda path: path in withheld or self._policy.ignores(path),
            shown=[file.path for file in self.files],
        )
