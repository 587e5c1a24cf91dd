"""Running under pre-commit.com, which says little about the kind of run that it is making."""

import os
import re
from collections.abc import Sequence

from mihenk.config.settings import POLICY_FILES
from mihenk.git.entries import list_entries
from mihenk.git.history import merging
from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, Comparison, from_words, staged
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.review.result import Review


def comparison_of(repo: Repository) -> Comparison:
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return from_words(repo, [f"{start}...{end}"]) if start and end else next_commit(repo)


def next_commit(repo: Repository) -> Comparison:
    """At `pre-merge-commit` git has no MERGE_HEAD yet, and names the heads in the environment."""
    heads = [name[8:] for name in os.environ if re.fullmatch(r"GITHEAD_[0-9a-fA-F]{40,64}", name)]
    return merging(repo, heads) if heads else staged(repo)


def check(
    repo: Repository, comparison: Comparison, files: Sequence[str], policy: Policy, options: Options
) -> Review:
    """A range or the staged change is reviewed; files that are in neither are scanned whole."""
    is_range = comparison.target != INDEX
    entries = list_entries(repo, comparison, comparison.bases[0])
    # `--all-files` and `--files` leave no sign but the names, and in CI nothing is staged.
    if not (is_range or _is_commit() or set(files) <= {entry.path for entry in entries}):
        from mihenk.review.scan import Target, scan

        return scan(Target(repo.root, repo, tuple(files)), policy, options)
    # The names honour the project's `exclude`, but a deleted file or a link is never among them.
    chosen = {*files, *POLICY_FILES, *(entry.path for entry in entries if entry.new_blob is None)}
    result = review(repo, comparison, policy, options._replace(wanted=chosen.__contains__))
    if not is_range:
        return result
    from mihenk.review.removed_secrets import with_removed_secrets

    # A changed file that is not named is excluded. Of one that came and went, nothing is known.
    excluded = {entry.path for entry in entries} - chosen
    options = options._replace(wanted=lambda path: path not in excluded)
    return with_removed_secrets(result, repo, comparison, policy, options)


def typed_command() -> str:
    if "PRE_COMMIT_REMOTE_NAME" in os.environ:
        return "git push"
    return "git commit" if _is_commit() else "pre-commit run ..."


def _is_commit() -> bool:
    return "GIT_INDEX_FILE" in os.environ
