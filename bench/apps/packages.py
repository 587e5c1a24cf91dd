"""Installs the apps' pinned packages into `.tools/`, which git ignores."""

import subprocess
import sys
from pathlib import Path

from tests.support.tools import installed


def from_pypi(name: str, *pinned: str) -> Path:
    """A folder to put on PYTHONPATH."""

    def install(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(folder)]
        subprocess.run([*pip, *pinned], check=True)

    return installed(f"app-{name}", " ".join(pinned), install)


def from_npm(name: str, *pinned: str) -> Path:
    """A `node_modules` folder. Install scripts are not run: no app needs them."""

    def install(folder: Path) -> None:
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
        subprocess.run([*npm, "--prefix", str(folder), *pinned], check=True)

    return installed(f"app-{name}", " ".join(pinned), install) / "node_modules"
