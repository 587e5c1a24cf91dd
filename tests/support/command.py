import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support import fork_server

MIHENK = str(Path(sys.executable).with_name("mihenk"))
PROJECT = Path(__file__).parents[2]


class Result(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def places(self):
        """The findings of a `--json` run, as (rule, file, line)."""
        return [(found["rule"], found["file"], found["line"]) for found in self.json["findings"]]


def run_mihenk(*args, cwd, env=None, stdin="", fresh=False):
    """With `fresh`, Python is started anew even where a fork would be quicker."""
    command, env = [MIHENK, *map(str, args)], {**os.environ, **(env or {})}
    if not fresh and _starts_as_usual(env):
        slow = _loads_slow_libraries(args, env)
        done = Result(*fork_server.run(command, cwd=cwd, env=env, stdin=stdin, libraries=slow))
    else:
        ran = subprocess.run(
            command, cwd=cwd, env=env, input=stdin, capture_output=True, encoding="utf-8"
        )
        done = Result(ran.returncode, ran.stdout, ran.stderr)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert "internal error" not in done.stderr, done.stderr
    return done


def _loads_slow_libraries(args, env):
    return args[:1] in (("audit",), ("loop",), ("runs",)) or "MIHENK_PROVIDER" in env


def _starts_as_usual(env):
    """Any other variable may be meant for Python or a library, which read it as they load."""
    usual = ("MIHENK_", "PYTEST_", "GIT", "PLAYWRIGHT_", "PATH", "HOME", "USERPROFILE", "TMPDIR")
    usual += ("VIRTUAL_ENV", "XDG_", "PRE_COMMIT", "CLAUDECODE", "GH_")
    secret = ("_KEY", "_TOKEN", "PASSWORD", "_SECRET")
    others = {
        name: value
        for name, value in env.items()
        if not (name.startswith(usual) or name.endswith(secret))
    }
    return sys.platform == "linux" and others == {"LANG": "C.UTF-8"}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true")
        time.sleep(0.02)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
