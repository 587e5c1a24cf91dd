import os
import signal
import subprocess
import sys

import psutil
import pytest

from mihenk import process
from mihenk.errors import MihenkError
from tests.support.command import is_gone, wait_until

# Starts a child that leaves the process group and ignores a polite request to stop.
ESCAPING = (
    "import os, signal, subprocess, sys; signal.signal(signal.SIGTERM, signal.SIG_IGN);"
    "child = subprocess.Popen(['sleep', '600'], start_new_session=True);"
    "open('draft', 'w').write(f'{os.getpid()} {child.pid}'); os.rename('draft', 'pids');"
    "child.wait()"
)
only_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has the limit that marks a daemon"
)


def started_pids(folder):
    wait_until((folder / "pids").exists)
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def test_output_input_and_exit_code():
    done = process.run("cat; echo bad >&2; exit 3", stdin="çay", timeout=60)
    assert done[:3] == (3, "çay", "bad\n")


def test_a_deadline_keeps_no_exit_code():
    assert process.run(["sleep", "600"], timeout=0.1).code is None


def test_a_missing_program_is_named():
    with pytest.raises(MihenkError, match="cannot run no-such-program"):
        process.run(["no-such-program"], timeout=60)


def test_leaving_the_block_ends_the_whole_tree(tmp_path):
    with process.started([sys.executable, "-c", ESCAPING], cwd=tmp_path):
        pids = started_pids(tmp_path)
        assert not any(map(is_gone, pids))
    assert all(map(is_gone, pids))


def test_a_process_that_is_started_on_the_way_out_ends_too(tmp_path):
    script = (
        "import os, signal, subprocess\n"
        "def leave(*_):\n"
        "    child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        "    with open('pids', 'w') as file: file.write(str(child.pid))\n"
        "    os._exit(0)\n"
        "signal.signal(signal.SIGTERM, leave); open('ready', 'w').close()\n"
        "while True: pass"
    )
    with process.started([sys.executable, "-c", script], cwd=tmp_path):
        wait_until((tmp_path / "ready").exists)
    assert all(map(is_gone, started_pids(tmp_path)))


def test_the_tree_ends_when_mihenk_is_killed(tmp_path):
    script = "import sys; from mihenk import process; process.run(sys.argv[1:], timeout=600)"
    with subprocess.Popen(
        [sys.executable, "-c", script, sys.executable, "-c", ESCAPING], cwd=tmp_path
    ) as parent:
        pids = started_pids(tmp_path)
        os.kill(parent.pid, signal.SIGKILL)
    assert wait_until(lambda: all(map(is_gone, pids)))


@only_linux
def test_a_daemon_with_no_environment_ends_with_its_own_job(tmp_path):
    daemon = "env -i setsid sleep 600 & echo $! > draft; mv draft pids"
    with process.started(f"until [ -e go ]; do sleep 0.02; done; {daemon}", cwd=tmp_path):
        (tmp_path / "go").touch()
        (pid,) = started_pids(tmp_path)
        wait_until(lambda: psutil.Process(pid).name() == "sleep")
        process.run(["true"], timeout=60)
        assert not is_gone(pid)
    assert is_gone(pid)


@only_linux
def test_a_daemon_that_forks_before_mihenk_runs_again_ends_too(tmp_path, monkeypatch):
    class HeldUp(subprocess.Popen):
        """As on a busy machine, the child gets as far as it can before its parent goes on."""

        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            child = psutil.Process(self.pid)
            wait_until(lambda: child.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE))

    monkeypatch.setattr(subprocess, "Popen", HeldUp)
    daemon = "env -i setsid sleep 60 & echo $! > draft; mv draft pids"
    with process.started(daemon, cwd=tmp_path):
        (pid,) = started_pids(tmp_path)
        wait_until(lambda: psutil.Process(pid).name() == "sleep")
    assert is_gone(pid)


@only_linux
def test_a_daemon_whose_environment_cannot_be_read_ends_too(tmp_path, monkeypatch):
    def refuse(self):  # as the kernel does for ssh-agent, unless root asks
        raise psutil.AccessDenied(self.pid)

    monkeypatch.setattr(psutil.Process, "environ", refuse)
    with process.started("setsid sleep 60 & echo $! > draft; mv draft pids", cwd=tmp_path):
        (pid,) = started_pids(tmp_path)
        wait_until(lambda: psutil.Process(pid).name() == "sleep")
    assert is_gone(pid)


def test_a_program_gets_the_environment_that_was_given():
    given = {"PATH": os.defpath, "INPUT_A-B": "çay", "PYTHONHOME": "/nowhere"}
    lines = process.run(["env"], env=given, timeout=60).stdout.splitlines()
    assert dict(line.split("=") for line in lines if not line.startswith("_MIHENK")) == given


@only_linux
@pytest.mark.parametrize("command", ["grep -E 'Sig(Ign|Blk)' /proc/self/status", "ls /dev/fd/"])
def test_a_program_gets_the_usual_signals_and_open_files(command):
    plain = subprocess.check_output(command, shell=True, text=True)
    assert process.run(command, timeout=60).stdout == plain


def test_a_file_that_is_no_program_is_named(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(MihenkError, match=r"cannot run \./notes: Permission denied"):
        process.run(["./notes"], cwd=tmp_path, timeout=60)


def test_project_commands_get_no_model_key(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "MIHENK_PROVIDERS_OPENAI_API_KEY", "DATABASE_URL"):
        monkeypatch.setenv(name, "made-up")
    kept = [name for name, value in process.project_environment().items() if value == "made-up"]
    assert kept == ["DATABASE_URL"]
