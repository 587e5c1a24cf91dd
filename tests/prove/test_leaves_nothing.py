"""However `prove` ends, its processes and its copy go, and the project is as it was."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mihenk import process
from tests.support.command import MIHENK, is_gone, wait_until
from tests.support.proving import contents

MESSY = """
echo changed > data.txt; rm ignored.txt; touch new.txt "$TMPDIR/scratch"
sh -c 'trap "" TERM; sleep 3000' &
pwd > ~/draft; mv ~/draft ~/copy
sleep 3000
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_nothing_outlives_mihenk(repo, home, tmp_path, monkeypatch, ending):
    repo.commit({"check.sh": MESSY, "data.txt": "kept", ".gitignore": "ignored.txt"})
    repo.write({"ignored.txt": "kept"})
    before = contents(repo.path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # or another test's copy could take its place
    words = ["prove", "check.sh", "--command", "sh {test}", "--replay", "busy=3", "pause=300"]
    with subprocess.Popen([MIHENK, *words], cwd=repo.path) as mihenk:
        family = psutil.Process(mihenk.pid).children
        wait_until((home / "copy").exists)
        wait_until(lambda: len(busy(family(recursive=True))) == 3 * process.usable_cores())
        started = family(recursive=True)
        mihenk.send_signal(ending)
    wait_until(lambda: all(is_gone(each.pid) for each in started))
    assert not Path((home / "copy").read_text().strip()).exists()
    assert contents(repo.path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is no limit to take off")
@pytest.mark.parametrize("is_killed", [True, False])
def test_a_daemon_with_no_mark_goes_with_its_copy(repo, home, tmp_path, monkeypatch, is_killed):
    daemon = "bash -c 'ulimit -x unlimited; env -i setsid sleep 3000 & echo $!' > ~/draft"
    repo.commit({"check.sh": f"{daemon}; mv ~/draft ~/pid; until [ -e ~/go ]; do sleep 0.1; done"})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = ["prove", "check.sh", "--command", "sh {test}", "--replay", "seed=1"]
    with subprocess.Popen([MIHENK, *words], cwd=repo.path) as mihenk:
        wait_until((home / "pid").exists)
        left = psutil.Process(int((home / "pid").read_text()))
        wait_until(lambda: left.name() == "sleep")
        visitor = subprocess.Popen(["sleep", "3000"], cwd=left.cwd())
        mihenk.kill() if is_killed else (home / "go").touch()
    with visitor:
        wait_until(lambda: is_gone(left.pid))
        is_spared = visitor.poll() is None
        visitor.kill()
    assert is_spared


def busy(processes):
    return [each for each in processes if not is_gone(each.pid) and "-S" in each.cmdline()]
