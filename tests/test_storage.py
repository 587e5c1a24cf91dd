"""Changing a user's file: no write is lost, and the file stays what it was."""

import stat
import subprocess

import pytest

from mihenk import storage
from tests.support.command import MIHENK
from tests.support.samples import SLEEPY_TEST

SET_IN_REPOSITORY = ("config", "set", "--repo", "lang", "tr")
UPDATE_BASELINE = ("scan", "--update-baseline")
# The command, the file, what another writer puts there, and what the command adds.
WRITERS = {
    "settings": (SET_IN_REPOSITORY, "mihenk.toml", "# theirs\n", "lang"),
    "baseline": (
        UPDATE_BASELINE,
        ".mihenk-baseline.json",
        '{"version": 1, "findings": [{"fingerprint": "theirs"}]}',
        "hard-sleep",
    ),
    "agent": (
        ("install-hook", "--agent", "claude"),
        ".claude/settings.json",
        '{"model": "theirs"}',
        "hook claude",
    ),
    "hook": (("install-hook",), ".git/hooks/pre-commit", "#!/bin/sh\n# theirs\n", "mihenk"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_writer_waits_for_another_and_keeps_its_write(repo, writer):
    words, name, theirs, ours = WRITERS[writer]
    repo.commit({"test_job.py": SLEEPY_TEST})
    file = repo.path / name
    with storage.locked(file.parent if writer == "hook" else file):
        child = subprocess.Popen([MIHENK, *words], cwd=repo.path, stdout=subprocess.DEVNULL)
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(1)
        repo.write({name: theirs})
        file.chmod(0o750)
    assert child.wait() == 0
    assert ("theirs" in file.read_text(), ours in file.read_text()) == (True, True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o750
    assert repo.git("ls-files", "--others").split() == ([] if writer == "hook" else [name])


@pytest.mark.parametrize("writer", ["settings", "baseline", "agent"])
def test_a_link_stays_a_link(repo, writer):
    words, name, theirs, ours = WRITERS[writer]
    repo.write({"test_job.py": SLEEPY_TEST, "shared/file": theirs, ".claude/other": ""})
    (repo.path / name).symlink_to(repo.path / "shared/file")
    assert repo.mihenk(*words).code == 0
    assert (repo.path / name).is_symlink()
    assert ours in (repo.path / "shared/file").read_text()


@pytest.mark.parametrize("writer", ["settings", "baseline"])
@pytest.mark.parametrize("target", ["../outside", ".git/inside"])
def test_a_repository_cannot_have_another_file_written(repo, writer, target):
    words, name, _, _ = WRITERS[writer]
    (repo.path / name).symlink_to(target)
    result = repo.mihenk(*words)
    assert (result.code, "not a file of the project" in result.stderr) == (2, True)
    assert not (repo.path / target).exists()


def test_the_users_settings_keep_their_mode_until_they_get_a_key(mihenk):
    file = storage.config_folder() / "config.toml"
    storage.write_atomically(file, "")
    modes = []
    for name, value in (("lang", "tr"), ("providers.openai.api_key", "made-up-key")):
        assert mihenk("config", "set", name, value).code == 0
        modes.append(stat.S_IMODE(file.stat().st_mode))
    assert modes == [0o644, 0o600]


def test_a_lock_needs_no_home_folder(repo):
    assert repo.mihenk(*UPDATE_BASELINE, env={"HOME": "/dev/null"}).code == 0
