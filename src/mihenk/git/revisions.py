"""From what the user typed to the two sides of a comparison."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from mihenk.git.repository import GitError, Repository, discover_with_head
from mihenk.text import decode

# The two sides that are not objects. No revision is spelt like these.
INDEX = "::index"
WORKTREE = "::worktree"

_DEEPEN = "This clone is shallow: run `git fetch --unshallow` (in CI, set fetch-depth: 0)."


class Comparison(NamedTuple):
    bases: tuple[str, ...]  # one for each parent of a merge
    target: str
    pathspecs: tuple[str, ...] = ()  # from the root
    untracked: bool = False
    ignored: tuple[str, ...] = ()  # untracked files that count although git ignores them


def staged(repo: Repository) -> Comparison:
    return Comparison(_parents_of_next_commit(repo, repo.resolve("HEAD")), INDEX)


def staged_here() -> tuple[Repository, Comparison]:
    """`discover`, then `staged`, with one call of git less."""
    repo, head = discover_with_head()
    return repo, Comparison(_parents_of_next_commit(repo, head), INDEX)


def unstaged() -> Comparison:
    return Comparison((INDEX,), WORKTREE)


def uncommitted(repo: Repository) -> Comparison:
    """All that is not committed, staged or not, with the files that git does not track yet."""
    return Comparison(_parents_of_next_commit(repo, repo.resolve("HEAD")), WORKTREE, untracked=True)


def from_words(
    repo: Repository,
    words: Sequence[str],
    paths: Sequence[str] = (),
    *,
    cached: bool = False,
    from_merge_base: bool = False,
) -> Comparison:
    """What `git diff [OPTIONS] WORDS [-- PATHS]` compares. WORDS alone may end in paths."""
    revisions, paths = (list(words), paths) if paths else _split_at_paths(repo, list(words))
    if from_merge_base:
        if len(revisions) not in (1, 2):
            raise GitError("--merge-base takes one or two commits", "Name a branch, such as main.")
        revisions[0] = merge_base(repo, revisions[0], [*revisions, "HEAD"][1])
    pathspecs = tuple(_from_root(repo, path) for path in paths)
    return _compare(repo, revisions, cached)._replace(pathspecs=pathspecs)


def commit_of(repo: Repository, revision: str) -> str:
    if commit := repo.resolve(f"{revision}^{{commit}}"):
        return commit
    raise _unknown(repo, revision)


def merge_base(repo: Repository, one: str, other: str) -> str:
    if base := repo.text("merge-base", commit_of(repo, one), commit_of(repo, other), ok=(0, 1)):
        return base
    raise GitError(
        f"{one} and {other} have no common ancestor",
        _DEEPEN if _is_shallow(repo) else f"Compare them directly: mihenk diff {one} {other}",
    )


def empty_tree(repo: Repository) -> str:
    return repo.text("hash-object", "-t", "tree", "--stdin")


def _compare(repo: Repository, revisions: list[str], cached: bool) -> Comparison:
    if not revisions:
        return staged(repo) if cached else unstaged()
    if len(revisions) == 1 and "..." in revisions[0] and not repo.resolve(revisions[0]):
        left, right = (side or "HEAD" for side in revisions[0].split("...", 1))
        return Comparison((merge_base(repo, left, right),), commit_of(repo, right))
    objects = [found for revision in revisions for found in _expand(repo, revision)]
    included = [found for found in objects if not found.startswith("^")]
    excluded = tuple(found[1:] for found in objects if found.startswith("^"))
    if len(included) == 1 and excluded:
        return Comparison(excluded, included[0])
    if excluded or not included:
        raise GitError(
            f"cannot compare {' '.join(revisions)}", "Give one range, or one or two revisions."
        )
    if len(included) == 2:
        return Comparison((included[0],), included[1])
    if len(included) > 2:  # git's form for a merge and its parents
        return Comparison(tuple(included[1:]), included[0])
    if revisions[0].endswith("^!"):
        return Comparison((_base_of_first_commit(repo, included[0]),), included[0])
    return Comparison((included[0],), INDEX if cached else WORKTREE)


def _expand(repo: Repository, revision: str) -> list[str]:
    """The objects that a revision or range names, the excluded ones behind `^`."""
    if revision.startswith("-"):
        raise _unknown(repo, revision)
    try:
        objects = repo.text("rev-parse", revision, "--").split()[:-1]
    except GitError:
        raise _unknown(repo, revision) from None
    # rev-parse accepts any full object id, present or not.
    if not all(repo.resolve(f"{found.removeprefix('^')}^{{tree}}") for found in objects):
        if repo.resolve(f"{objects[0]}^{{blob}}"):
            raise GitError(
                f"{revision} is a file, not a commit", "Give the path last: mihenk diff A B -- PATH"
            )
        raise _unknown(repo, revision)
    return objects


def _base_of_first_commit(repo: Repository, commit: str) -> str:
    # At the edge of a shallow clone a commit only seems to have no parent.
    header = decode(repo.run("cat-file", "commit", commit)).partition("\n\n")[0]
    if "\nparent " in header:
        raise GitError(f"the parent of {commit[:12]} is not in this clone", _DEEPEN)
    return empty_tree(repo)


def _parents_of_next_commit(repo: Repository, head: str | None) -> tuple[str, ...]:
    merging = repo.git_dir / "MERGE_HEAD"
    others = merging.read_text().split() if merging.exists() else []
    return (head or empty_tree(repo), *others)


def _split_at_paths(repo: Repository, words: list[str]) -> tuple[list[str], list[str]]:
    for index, word in enumerate(words):
        if word and (repo.root / repo.prefix / word).exists() and not repo.resolve(word):
            return words[:index], words[index:]
    return words, []


def _from_root(repo: Repository, pathspec: str) -> str:
    if pathspec.startswith((":!", ":^")):
        return ":!" + posixpath.normpath(posixpath.join(repo.prefix, pathspec[2:]))
    if pathspec.startswith(":"):
        return pathspec
    return posixpath.normpath(posixpath.join(repo.prefix, pathspec))


def _is_shallow(repo: Repository) -> bool:
    return (repo.common_dir / "shallow").exists()


def _unknown(repo: Repository, revision: str) -> GitError:
    return GitError(
        f"unknown revision {revision}",
        _DEEPEN if _is_shallow(repo) else "Check it against `git log --oneline`, or fetch it.",
    )
