"""Remotes, and fetching single commits without moving a ref or touching a working tree."""

import contextlib
import tempfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

from mihenk.git.repository import Repository, discover, git_environment, run_git, with_settings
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
    address: str, commits: Sequence[str], *, server: str, token: str, data_dir: Path
) -> Iterator[Repository]:
    """A temporary repository with these commits, none of their history and no files checked out.

    The token goes to `server` alone. `data_dir` takes the place of the repository's own, so that
    what is cached there outlives it.
    """
    with tempfile.TemporaryDirectory(prefix="mihenk-pull-", ignore_cleanup_errors=True) as folder:
        env = git_environment(keep_location=False)
        run_git("init", "--quiet", "--template=", folder, cwd=folder, env=env)
        repo = discover(Path(folder))
        signed_in = repo._replace(env=_signed_in(env, server, token) if token else env)
        signed_in.run(*_QUIETLY, "--depth=1", "--", address, *dict.fromkeys(commits))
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
