"""A folder's files, tracked or not, less what git ignores."""

import os
import tempfile
from pathlib import Path

from mihenk.git.repository import (
    NoRepositoryError,
    Repository,
    discover_if_any,
    git_environment,
    run_git,
    split_names,
)

# Outside a repository nothing says that these are not the project's own.
_INSTALLED = ("node_modules", ".venv", "venv", ".tox", "__pycache__", ".git")


def files_under(folder: Path) -> list[str]:
    """Sorted paths from the folder. Links are listed, never followed.

    A folder that is in no repository, or that its repository ignores, is read as a project of
    its own: only the ignore files inside it count.
    """
    repo = discover_if_any(folder)
    if repo and not (repo.prefix and repo.run("check-ignore", f"./{repo.prefix}", ok=(0, 1))):
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        names = split_names(run_git(*listing, cwd=folder, env=repo.env))
    else:
        names = _without_repository(folder)
    return sorted(name for name in set(names) if _is_file_or_link(f"{folder}/{name}"))


def outside_sparse_checkout(repo: Repository) -> set[str]:
    """The tracked paths that git does not expect on disk."""
    return {name[2:] for name in repo.names("ls-files", "-z", "-t") if name.startswith("S ")}


def _without_repository(folder: Path) -> list[str]:
    env = git_environment(keep_location=False)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            run_git("init", "--quiet", "--bare", "--template=", scratch, cwd=folder, env=env)
        except NoRepositoryError:  # git is not installed
            return _walk(folder)
        listing = ("ls-files", "-z", "--others", "--exclude-standard")
        excluded = (f"--exclude={name}/" for name in _INSTALLED)
        location = (f"--git-dir={scratch}", "--work-tree=.")
        names = split_names(run_git(*location, *listing, *excluded, cwd=folder, env=env))
    # Git names a repository inside the folder, and does not enter it.
    nested = [name for name in names if name.endswith("/")]
    return names + [name + path for name in nested for path in files_under(folder / name)]


def _walk(folder: Path) -> list[str]:
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _INSTALLED]
        names += [Path(parent, name).relative_to(folder).as_posix() for name in files]
    return names


def _is_file_or_link(path: str) -> bool:
    return os.path.isfile(path) or os.path.islink(path)
