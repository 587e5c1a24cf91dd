import gc
import os
import shutil
import signal
import sys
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

# Collecting would walk the libraries' millions of objects again and again.
gc.set_threshold(100_000)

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


def pytest_collection_modifyitems(items):
    """The longest test goes first, or the other workers would end up waiting for it."""
    items.sort(key=lambda item: item.name != "test_the_story")


@pytest.fixture(autouse=True, scope="module")
def _spare_the_collector():
    """What earlier tests have loaded is not walked by the collections of later ones."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def _plain_python(tmp_path_factory):
    """A folder for PATH. A version manager's `python` takes ten times as long to start."""
    folder = tmp_path_factory.mktemp("programs")
    for name in ("python", "python3") if sys.platform != "win32" else ():
        found = shutil.which(name)
        if found and Path(found).parent.name == "shims":
            (folder / name).symlink_to(os.path.realpath(sys.executable))
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, _plain_python):
    """An empty home folder and environment: no test sees the developer's keys or settings."""
    # `mktemp` would list the folders of all earlier tests, to give this one the next number.
    folder = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(_plain_python), prepend=os.pathsep)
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
