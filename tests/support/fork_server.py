"""Runs mihenk in forks of a process that has loaded it.

Loading takes longer than most commands, and up to four seconds with the slow libraries. Each
command still has a process, environment and streams of its own. Run as a script, this file is
the server.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path

LIBRARIES = (
    *("asyncio", "filelock", "jinja2", "markdown_it", "pathspec", "psutil", "rich.status", "yaml"),
    *("genai_prices.data", "httpx2", "pydantic_ai.direct", "pydantic_ai.models.anthropic"),
    *("numpy", "PIL.Image", "playwright.async_api"),
)
PACKAGES = (
    *("cli.main", "cli.diff", "cli.scan", "cli.review", "cli.prove", "cli.challenge", "cli.hook"),
    *("review.pipeline", "rules", "syntax", "secrets", "git", "config", "checkout"),
    *("output.cards", "output.json", "output.review_json", "process"),
)
SLOW_PACKAGES = ("audit", "browser", "loop", "output", "review", "cli.audit", "cli.loop")
TEMPLATES = ("audit", "loop", "output", "review.model")
STREAMS = ("stdin", "stdout", "stderr")


def run(command, *, cwd, env, stdin, libraries):
    """The exit code, stdout and stderr."""
    with tempfile.TemporaryDirectory() as folder:
        given, *printed = files = [Path(folder, name) for name in STREAMS]
        for file in files:
            file.write_text(stdin if file == given else "", encoding="utf-8")
        server = _server(libraries)
        try:
            request = json.dumps([command, cwd, env, files], default=os.fspath)
            print(request, file=server.stdin, flush=True)
            code = int(server.stdout.readline())
        except BaseException:  # such as the test's deadline: the late answer must reach no other
            _server.cache_clear()
            os.killpg(server.pid, signal.SIGKILL)
            raise
        stdout, stderr = (file.read_text(encoding="utf-8") for file in printed)
        return code, stdout, stderr


@cache
def _server(libraries):
    """It ends when its input does. One with no slow libraries is small, and so forks sooner."""
    return subprocess.Popen(
        [sys.executable, "-P", __file__, *["--libraries"] * libraries],
        env={"LANG": "C.UTF-8"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def _serve():
    gc.disable()
    _load(libraries="--libraries" in sys.argv)
    gc.freeze()
    gc.enable()
    for request in sys.stdin:
        if not (pid := os.fork()):
            return _become(*json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)  # noqa: T201
    return None


def _load(*, libraries):
    for name in LIBRARIES if libraries else ():
        importlib.import_module(name)
    for name in (*PACKAGES, *(SLOW_PACKAGES if libraries else ())):
        package = importlib.import_module(f"mihenk.{name}")
        for module in pkgutil.walk_packages(getattr(package, "__path__", ()), f"mihenk.{name}."):
            importlib.import_module(module.name)
    if not libraries:
        return
    sys.modules["mihenk.loop.store"]._adapter()
    for name in TEMPLATES:
        environment = sys.modules["mihenk.templates"]._environment(f"mihenk.{name}")
        for template in environment.list_templates():
            environment.get_template(template)


def _become(command, cwd, env, files):
    for descriptor, file in enumerate(files):
        opened = os.open(file, os.O_WRONLY | os.O_APPEND if descriptor else os.O_RDONLY)
        os.dup2(opened, descriptor)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    if process := sys.modules.get("mihenk.process"):  # or an earlier fork's watchdog ends its jobs
        process._MARK += uuid.uuid4().hex.upper()
    code = 1
    # After the script's own exit handlers, and before the libraries are slowly taken apart.
    atexit.register(lambda: os._exit(code))
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as done:
        code = done.code


if __name__ == "__main__":
    _serve()
