"""Small projects for the pinned test runners that `prove` is tried with.

A runner is installed when it is first asked for, so do that in a session fixture.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mihenk.browser.chromium import find_browser
from tests.support.tools import TOOLS, conda_packages, npm_packages

NODE_PACKAGES = {
    "jest": "jest@30.5.2",
    "vitest": "vitest@4.1.12",
    "playwright": "@playwright/test@1.66.1",
}
OLD_PACKAGES = {
    "vitest-1.0": "vitest@1.0.4",
    "vitest-1": "vitest@1.6.1",
    "vitest-2": "vitest@2.1.9",
}


class Runner(NamedTuple):
    file: str  # a name for a test file
    files: dict  # what else a project needs
    alone: list  # the runner's own command for one test, less the test's name
    env: dict
    node_modules: Path | None = None

    def create(self, folder, files):
        for name, text in (self.files | files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        if self.node_modules:
            (folder / "node_modules").symlink_to(self.node_modules)


@cache
def runner(name):
    if name == "pytest":
        env = {"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        alone = [sys.executable, "-m", "pytest", "-k"]
        return Runner("test_sample.py", {"pytest.ini": "[pytest]\n"}, alone, env)
    return {"go": _go, "cargo": _cargo}[name]() if name in ("go", "cargo") else _node(name)


def _cargo():
    if shutil.which("rustc"):
        # The toolchain itself, since rustup's stand-ins look for it in the home folder.
        tools = Path(subprocess.check_output(["rustc", "--print=sysroot"], text=True).strip())
    else:
        tools = conda_packages("rust", "rust")
    env = {"PATH": os.pathsep.join([str(tools / "bin"), os.environ["PATH"]])}
    files = {"Cargo.toml": '[package]\nname = "sample"\nversion = "1.0.0"\nedition = "2021"\n'}
    return Runner("src/lib.rs", files, [str(tools / "bin" / "cargo"), "test"], env)


def _go():
    go = shutil.which("go") or conda_packages("go", "go-nocgo=1.26.3") / "bin" / "go"
    env = {
        "PATH": os.pathsep.join([os.path.dirname(go), os.environ["PATH"]]),
        "GOCACHE": str(TOOLS / "go-cache"),
        "CGO_ENABLED": "0",
    }
    files = {"go.mod": "module sample\n\ngo 1.24\n"}
    return Runner("sample_test.go", files, [str(go), "test", "-count=1", "-run"], env)


def _node(name):
    if name in OLD_PACKAGES:
        folder, pinned, name = npm_packages(name, OLD_PACKAGES[name]), OLD_PACKAGES[name], "vitest"
    else:
        folder, pinned = npm_packages("runners", *NODE_PACKAGES.values()), NODE_PACKAGES[name]
    modules = folder / "node_modules"
    package, _, version = pinned.rpartition("@")
    files = {"package.json": json.dumps({"devDependencies": {package: version}})}
    if name == "playwright":
        files["playwright.config.js"] = playwright_settings()
    words = {"jest": ["-t"], "vitest": ["run", "-t"], "playwright": ["test", "-g"]}[name]
    return Runner("sample.test.js", files, [str(modules / ".bin" / name), *words], {}, modules)


def playwright_settings(**more):
    browser = str(find_browser(os.environ.get("MIHENK_AUDIT_BROWSER")))
    settings = {"use": {"launchOptions": {"executablePath": browser}}, **more}
    return f"module.exports = {json.dumps(settings)};\n"
