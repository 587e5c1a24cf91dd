"""Questions about commits: what a push would add, and what a range's authors said of it."""

from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, Comparison, empty_tree
from mihenk.text import decode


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
    if len(starts) > 1:
        starts = repo.text("merge-base", "--independent", *starts).split()
    return Comparison(tuple(starts) or (empty_tree(repo),), commit)


def messages(repo: Repository, comparison: Comparison, most: int) -> list[str]:
    """The messages of the latest commits that the comparison covers, newest first, less merges."""
    tip = "HEAD" if comparison.target in (INDEX, WORKTREE) else comparison.target
    if INDEX in comparison.bases or not repo.resolve(f"{tip}^{{commit}}"):
        return []
    starts = [f"^{base}" for base in comparison.bases if repo.resolve(f"{base}^{{commit}}")]
    log = repo.run(
        *("rev-list", "--no-merges", f"--max-count={most}", "--encoding=UTF-8", "--no-color"),
        *("--format=%x00%B%x00", tip, *starts, "--", *comparison.pathspecs),
    )
    return [message.strip() for message in decode(log).split("\0")[1::2]]
