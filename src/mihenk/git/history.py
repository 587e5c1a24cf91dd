"""Questions about commits: what a push or an agent adds, and what their authors said of it."""

import contextlib
import re
from collections.abc import Iterable

from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, Comparison, empty_tree
from mihenk.text import decode

# In the reflog, how HEAD came to a commit that was not made here.
_ONLY_MOVED = r"^(?:checkout|reset|clone)\b|: Fast-forward|\((?:start|finish|abort)\):"


def pushed(repo: Repository, local: str, remote: str) -> Comparison | None:
    """What pushing `local` over `remote` adds to all that the remotes are known to have.

    None when that is nothing, as for a deletion or a tag of a published commit.
    """
    commit = repo.resolve(f"{local}^{{commit}}")
    if commit is None:
        return None
    known = filter(None, [repo.resolve(f"{remote}^{{commit}}")])
    listed = repo.text("rev-list", "--boundary", commit, "--not", "--remotes", *known, "--").split()
    if not listed:
        return None
    # A branch that merged others starts from several commits, and none of theirs is its own work.
    starts = [name[1:] for name in listed if name.startswith("-")]
    return Comparison(_as_bases(repo, starts), commit)


def tips(repo: Repository) -> list[str]:
    """The commits of HEAD and of the branches, the remotes' too."""
    head = filter(None, [repo.resolve("HEAD")])
    return sorted({*head, *repo.text("rev-parse", "--branches", "--remotes").split()})


def before_own_commits(
    repo: Repository, earlier_tips: Iterable[str], tip: str = "HEAD"
) -> tuple[str, ...]:
    """Where the commits of `tip` that were made here since `earlier_tips` start; nowhere if none.

    One that a remote has may have been pulled or pushed, and the reflog says which.
    """
    if not repo.resolve(tip):
        return ()
    known = _excluding(earlier_tips)
    listing = ("rev-list", "--ignore-missing", "--stdin", "--topo-order", tip)
    rows = map(str.split, decode(repo.run(*listing, "--parents", "--", stdin=known)).splitlines())
    if not (parents := {commit: rest for commit, *rest in rows}):
        return ()
    own = set(decode(repo.run(*listing, "--not", "--remotes", "--", stdin=known)).split())
    if len(own) < len(parents):
        own |= _made_here(repo).intersection(parents)
    oldest_first = (commit for commit in reversed(parents) if commit in own)
    starts = [parent for commit in oldest_first for parent in parents[commit] if parent not in own]
    return _as_bases(repo, starts) if own else ()


def branches_left(repo: Repository, earlier_tips: Iterable[str]) -> dict[str, str]:
    """The branches, by commit, that end in work done here since `earlier_tips` which HEAD lacks.

    Each worktree has its own reflog, so what others commit meanwhile in theirs is not among them.
    """
    if not repo.resolve("HEAD"):
        return {}
    listing = ("rev-list", "--ignore-missing", "--stdin", "--branches", "--remotes", "--")
    new = decode(repo.run(*listing, stdin=_excluding([*earlier_tips, "HEAD"]))).split()
    own = _made_here(repo).intersection(new) if new else set()
    if not own:
        return {}
    refs = ("--sort=-refname", "refs/heads", "refs/remotes")  # the last, a local one, names it
    named = repo.text("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", *refs)
    rows = (line.partition(" ") for line in named.split("\n"))
    return {
        commit: name for commit, _, name in rows if commit in own and not name.endswith("/HEAD")
    }


def _excluding(commits: Iterable[str]) -> bytes:
    return "".join(f"^{commit}\n" for commit in commits).encode()


def _made_here(repo: Repository) -> set[str]:
    moves = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
    reflog = (line.partition(" ") for line in repo.text(*moves).split("\n"))
    return {commit for commit, _, how in reflog if not re.search(_ONLY_MOVED, how)}


def _as_bases(repo: Repository, starts: list[str]) -> tuple[str, ...]:
    if len(starts) > 1:
        latest = repo.text("merge-base", "--independent", *starts).split()
        starts = [start for start in dict.fromkeys(starts) if start in latest]
    return tuple(starts) or (empty_tree(repo),)


def merging(repo: Repository, heads: Iterable[str]) -> Comparison:
    """A merge about to be committed. What no remote has of the other `heads` may be unreviewed."""
    published = []
    for head in heads:
        listed = repo.text("rev-list", "--boundary", head, "--not", "--remotes", "HEAD", "--")
        published += [name[1:] for name in listed.split() if name[0] == "-"] if listed else [head]
    own = repo.text("rev-parse", "HEAD")
    others = _as_bases(repo, [own, *published])
    return Comparison((own, *(base for base in others if base != own)), INDEX)


def commits_in(repo: Repository, comparison: Comparison) -> list[str]:
    """Those that lead from its bases to its target, oldest first."""
    span = _range_of(repo, comparison)
    return repo.text("rev-list", "--topo-order", "--reverse", *span, "--").split() if span else []


def cut_off(repo: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    with contextlib.suppress(FileNotFoundError):
        return set((repo.common_dir / "shallow").read_text().split())
    return set()


def _range_of(repo: Repository, comparison: Comparison) -> list[str]:
    """None leads from the index or from a tree, unless that is the empty one."""
    tip = "HEAD" if comparison.target in (INDEX, WORKTREE) else comparison.target
    if INDEX in comparison.bases or not repo.resolve(f"{tip}^{{commit}}"):
        return []
    starts = [f"^{base}" for base in comparison.bases if repo.resolve(f"{base}^{{commit}}")]
    return [tip, *starts] if starts or comparison.bases == (empty_tree(repo),) else []


def messages(repo: Repository, comparison: Comparison, most: int) -> list[str]:
    """The messages of the latest commits that the comparison covers, newest first, less merges."""
    if not (span := _range_of(repo, comparison)):
        return []
    log = repo.run(
        *("rev-list", "--no-merges", f"--max-count={most}", "--encoding=UTF-8", "--no-color"),
        *("--format=%x00%B%x00", *span, "--", *comparison.pathspecs),
    )
    return [message.strip() for message in decode(log).split("\0")[1::2]]
