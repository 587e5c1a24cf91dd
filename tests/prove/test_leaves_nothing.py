"""However `prove` ends, its processes and its copy go, and the project is as it was."""

import signal
import subprocess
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


def busy(processes):
    return [each for each in processes if not is_gone(each.pid) and "-S" in each.cmdline()]
