"""Compile a project's Python extension modules from a copy, if the user's are of other code.

A Python in the copy runs this file as it imports such a module. It prints the folder to import
from, or nothing if the user's module will do.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from mihenk.checkout import folders
from mihenk.checkout.cloning import copy_file
from mihenk.checkout.packages import COMPILED_SOURCES
from mihenk.errors import MihenkError
from mihenk.git.listing import files_under
from mihenk.patterns import matcher
from mihenk.text import decode

_PROJECT_FILES = ("pyproject.toml", "setup.py")
_BUILD_FILES = (
    *(*_PROJECT_FILES, "setup.cfg", "Cargo.toml", "Cargo.lock"),
    *("meson.build", "CMakeLists.txt", "*.cmake"),
)
_BINARIES = (".so", ".pyd")


class Module(NamedTuple):
    """A compiled one of the user's."""

    name: str
    file: Path
    worktree: Path
    origin: Path  # where in the worktree it lies, or was installed from

    def with_neighbours(self) -> list[Path]:
        """All in its package, of which a build renews only some."""
        top = self.file.parents[max(0, self.name.count(".") - 1)]
        found = top.rglob("*") if "." in self.name else [self.file]
        return [self.file, *(each for each in found if each.suffix in _BINARIES and each.exists())]

    def project(self) -> Path:
        """The folder that builds it, from the worktree's root."""
        origin = self.origin.relative_to(self.worktree)
        for folder in (origin, *origin.parents):
            if any((self.worktree / folder / name).is_file() for name in _PROJECT_FILES):
                return folder
        raise MihenkError(
            "no pyproject.toml or setup.py says how to build it",
            "Build it first: in the rubric's `prepare`, or in your own folder.",
        )


def build_for(builds: Path, root: Path, python: str, module: Module) -> Path | None:
    own, users = _files(root), _files(module.worktree)
    modules = module.with_neighbours()
    # mypyc and Cython also compile plain Python.
    namesakes = {f"{each.name.partition('.')[0]}.py" for each in modules}
    is_source = matcher((*COMPILED_SOURCES, *namesakes))
    is_input = matcher((*COMPILED_SOURCES, *namesakes, *_BUILD_FILES))
    digest = _digest(root, list(filter(is_input, own)))
    if digest == _digest(module.worktree, list(filter(is_input, users))):
        is_committed = os.path.relpath(module.file, module.worktree) in users
        built = max(each.stat().st_mtime for each in modules)
        sources = (module.worktree / name for name in filter(is_source, users))
        if is_committed or all(each.lstat().st_mtime <= built for each in sources):
            return None
    project = module.project()
    home = builds / hashlib.sha256(bytes(project) + os.fsencode(python + digest)).hexdigest()[:16]
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        if not (home / "built").exists():
            _build(home, root, own, project, python)
    return home / "built"


def _files(root: Path) -> list[str]:
    """Those that git does not ignore, in submodules too."""
    names = files_under(root)
    listed = decode((root / ".gitmodules").read_bytes()) if ".gitmodules" in names else ""
    for inner in re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", listed):
        if ".." not in Path(inner).parts and (root / inner / ".git").exists():
            names += [f"{inner}/{name}" for name in files_under(root / inner)]
    return names


def _digest(root: Path, names: list[str]) -> str:
    digest = hashlib.sha256()
    for name in filter(lambda name: (root / name).is_file(), names):
        digest.update(os.fsencode(name) + hashlib.sha256((root / name).read_bytes()).digest())
    return digest.hexdigest()


def _build(home: Path, root: Path, names: list[str], project: Path, python: str) -> None:
    """Apart from the copy, whose files are being judged and may hold the user's old build."""
    source, target = home / "source", home / "unfinished"
    folders.remove(source)
    for name in names:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        if (root / name).is_symlink():
            (source / name).symlink_to(os.readlink(root / name))
        else:
            copy_file(root / name, source / name)
    if (root / ".git").exists():  # a build may take its version from there
        (source / ".git").symlink_to(root / ".git")
    env = os.environ | {"_MIHENK_BUILDING": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    env.pop("_MIHENK_CHECKOUT", None)  # or a stress of `prove` would apply to the compiler
    installers = [[python, "-m", "pip", "install"]]
    if shutil.which("uv"):  # its virtualenvs have no pip
        installers.append(["uv", "pip", "install", "--python", python])
    said = []
    # The build tools that are installed need no network.
    for command in (each + more for more in (["--no-build-isolation"], []) for each in installers):
        folders.remove(target)
        done = subprocess.run(
            [*command, "--no-deps", "--target", target, source / project],
            cwd=home,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if done.returncode == 0:
            folders.remove(source)
            target.rename(home / "built")
            return
        said.append(decode(done.stdout).replace(str(source), str(root))[-2000:])
    raise MihenkError("the build failed", "\n".join(dict.fromkeys(said)))


if __name__ == "__main__":
    _builds, _root, _python, _name, *_paths = sys.argv[1:]
    try:
        _built = build_for(Path(_builds), Path(_root), _python, Module(_name, *map(Path, _paths)))
    except MihenkError as error:
        sys.exit(f"{error.message}\n{error.hint}")
    sys.stdout.buffer.write(os.fsencode(_built or ""))
