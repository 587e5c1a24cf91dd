import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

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


def run_mihenk(*args, cwd, env=None, stdin=""):
    done = subprocess.run(
        [MIHENK, *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert "internal error" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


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
