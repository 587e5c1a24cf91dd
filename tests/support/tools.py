"""Pinned outside programs for the live tests, installed once into `.tools/`.

Call these from session fixtures, which run before the environment is emptied.
"""

import os
import shutil
import subprocess

from filelock import FileLock

from tests.support.command import PROJECT

TOOLS = PROJECT / ".tools"


def installed(name, version, install):
    """The folder `.tools/<name>`, which `install(folder)` fills whenever `version` changes."""
    folder = TOOLS / name
    stamp = TOOLS / f"{name}.version"
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if not stamp.exists() or stamp.read_text() != version:
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            stamp.write_text(version)
    return folder


def npm_packages(name, *pinned):
    """A folder whose `node_modules` holds these packages, each given as `name@version`."""

    def install(folder):
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}')
        subprocess.run(
            ["npm", "install", "--no-audit", "--no-fund", "--save-exact", *pinned],
            cwd=folder,
            # Otherwise lefthook's installer puts its hooks into this project's repository.
            env={**os.environ, "CI": "true"},
            check=True,
        )

    return installed(name, " ".join(pinned), install)


def conda_packages(name, *pinned):
    """A folder whose `bin` holds these conda-forge packages, each given as `name=version`."""
    manager = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if manager is None:
        raise RuntimeError(f"installing {', '.join(pinned)} needs micromamba, mamba or conda")

    def install(folder):
        create = [manager, "create", "--yes", "--quiet", "--prefix", str(folder)]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", *pinned], check=True)

    return installed(name, " ".join(pinned), install)
