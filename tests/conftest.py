import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mihenk.browser.chromium import playwrights_folder
from mihenk.process import usable_cores
from tests.support.command import run_mihenk
from tests.support.model_standin import ModelStandIn
from tests.support.repo import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A suite that runs in the background ignores Ctrl-C, and so would every program that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A browser that Playwright installed is in the real home folder, which no test sees.
os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(playwrights_folder())

# Session fixtures that install tools run before `home`, so they still see the real environment.
KEPT_VARIABLES = ("PATH", "TMPDIR", "PYTEST_", "PLAYWRIGHT_BROWSERS_PATH", "MIHENK_AUDIT_BROWSER")
KEPT_VARIABLES += ("SYSTEMROOT", "COMSPEC", "TEMP", "TMP")  # Windows needs these


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a fifth of the time a test only waits."""
    return usable_cores() + 1


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home folder and environment: no test sees the developer's keys or settings."""
    # `mktemp` would list the folders of all earlier tests, to give this one the next number.
    folder = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    return folder


@pytest.fixture
def repo(tmp_path):
    """A real repository with no commits."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def standin():
    """A loopback server that plays the model."""
    with ModelStandIn() as server:
        yield server


@pytest.fixture
def mihenk(tmp_path):
    """Runs the installed command, by default in a folder that is no repository."""
    return lambda *args, cwd=tmp_path, **options: run_mihenk(*args, cwd=cwd, **options)
