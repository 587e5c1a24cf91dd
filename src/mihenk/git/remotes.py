"""Remotes, and fetching single commits without moving a ref or touching a working tree."""

import contextlib
import itertools
import tempfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

from mihenk.git import history
from mihenk.git.repository import Repository, discover, git_environment, run_git, with_settings
from mihenk.git.revisions import Comparison
from mihenk.secrets import hide

_QUIETLY = (
    *("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"),
    *("--no-auto-gc", "--no-prune", "--refmap="),
)


def addresses(repo: Repository) -> list[tuple[str, str]]:
    """Each remote's name with its address, as written and after git's `insteadOf` rules."""
    written = repo.names("config", "-z", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
    found = []
    for key, _, address in (entry.partition("\n") for entry in written):
        name = key.removeprefix("remote.").removesuffix(".url")
        found += [(name, address), (name, repo.text("ls-remote", "--get-url", "--", name))]
    return list(dict.fromkeys(found))


def is_whole(repo: Repository) -> bool:
    """Whether a merge base found here can be trusted: a shallow clone may lack the true one."""
    return repo.text("rev-parse", "--is-shallow-repository") == "false"


def lacking(repo: Repository, commits: Sequence[str]) -> list[str]:
    return [commit for commit in commits if not repo.resolve(f"{commit}^{{commit}}")]


def fetch(repo: Repository, remote: str, commits: Sequence[str]) -> None:
    """The user asked for this fetch, so it goes by the repository's settings, as git's would."""
    run_git(
        *_QUIETLY, "--", remote, *commits, cwd=repo.root, env=git_environment(keep_location=True)
    )


@contextlib.contextmanager
def snapshots(
    address: str, change: Comparison, base: str, *, server: str, token: str, data_dir: Path
) -> Iterator[Repository]:
    """A temporary repository with a change's commits and `base`, little more, and no files.

    The token goes to `server` alone. `data_dir` takes the place of the repository's own, so that
    what is cached there outlives it.
    """
    with tempfile.TemporaryDirectory(prefix="mihenk-pull-", ignore_cleanup_errors=True) as folder:
        env = git_environment(keep_location=False)
        run_git("init", "--quiet", "--template=", folder, cwd=folder, env=env)
        repo = discover(Path(folder))
        signed_in = repo._replace(env=_signed_in(env, server, token) if token else env)
        commits = dict.fromkeys([change.target, *change.bases, base])
        for depth in (4**power for power in itertools.count(1)):
            earlier = history.cut_off(repo)
            signed_in.run(*_QUIETLY, f"--depth={depth}", "--", address, *commits)
            cut = history.cut_off(repo)
            # The server's own repository may be shallow.
            if cut == earlier or cut.isdisjoint(history.commits_in(repo, change)):
                break
        with contextlib.suppress(OSError):  # without it, replies are only not kept
            data_dir.mkdir(parents=True, exist_ok=True)
            repo.data_dir.symlink_to(data_dir)
        yield repo


def _signed_in(env: dict[str, str], server: str, token: str) -> dict[str, str]:
    basic = b64encode(f"x-access-token:{token}".encode()).decode()
    hide(basic)
    # The empty value drops a header from the user's own settings: a server refuses two.
    headers = ("", f"Authorization: Basic {basic}")
    return with_settings(env, [(f"http.{server}/.extraHeader", header) for header in headers])
