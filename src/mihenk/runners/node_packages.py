"""Which runner a JavaScript package uses, where it is started, and where it is installed."""

import json
import re
from pathlib import Path
from typing import Any

from mihenk.errors import MihenkError
from mihenk.runners import base
from mihenk.runners.scripts import Flags, Start, other_starts, starts_in
from mihenk.text import decode

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# By package: the word that starts it in a script, and that begins its settings file's name.
PROGRAMS = {"vitest": "vitest", "jest": "jest", "@playwright/test": "playwright"}
_IMPORTS = {"vitest": "vitest", "jest": "@jest/globals", "@playwright/test": "@playwright/test"}


def runner_of(file: str, root: Path) -> str | None:
    """The runner that the file imports, or else the one that its nearest package uses."""
    text = decode((root / file).read_bytes()) if (root / file).is_file() else ""
    for module, imported in _IMPORTS.items():
        if re.search(rf"""(from|require\()\s*["']{imported}["']""", text):
            return module
    for folder in base.folders_up(root, (root / file).parent):
        used = [module for module in PROGRAMS if _is_used(folder, module)]
        # Playwright's tests often import `test` from a file of fixtures; they never use a global.
        if "@playwright/test" in used and re.search(r"\btest\b[^;]*?\}\s*(from|= require)", text):
            return "@playwright/test"
        if used:
            # A package that has moved to another runner often keeps the old one for a while.
            return next((each for each in used if _started_by_test(folder, each, Flags())), used[0])
    return None


def home_of(file: str, module: str, root: Path) -> Path:
    """A monorepo may keep the runner's settings above the package, and a package below it."""
    folders = base.folders_up(root, (root / file).parent)
    package = base.nearest(root, file, "package.json") or root
    return next((each for each in folders if _is_set_up(each, module)), package)


def usual_starts(home: Path, module: str, flags: Flags) -> list[Start]:
    """Those of the `test` script. Other scripts may need a service, or cost money to run."""
    return _started_by_test(home, module, flags) or all_starts(home, module, flags)[:1]


def all_starts(home: Path, module: str, flags: Flags) -> list[Start]:
    others = other_starts(_scripts(home), PROGRAMS[module], flags)
    return list(dict.fromkeys([*_started_by_test(home, module, flags), *others]))


def program_of(module: str, package: Path) -> tuple[Path, tuple[int, ...]]:
    """The runner's script, and its major and minor version."""
    for folder in (package, *package.parents):
        if programs := _manifest(installed := folder / "node_modules" / module).get("bin"):
            name = programs if isinstance(programs, str) else programs[PROGRAMS[module]]
            version = re.findall(r"\d+", str(_manifest(installed).get("version")))[:2]
            return installed / str(name), tuple(map(int, version))
    raise MihenkError(
        f"{module} is not installed for {package}",
        "Install the package's dependencies, or name its runner with --command.",
    )


def _manifest(folder: Path) -> dict[str, Any]:
    file = folder / "package.json"
    try:
        return dict(json.loads(decode(file.read_bytes()))) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise MihenkError(f"{file} is not a valid package file: {error}", "Fix it.") from error


def _scripts(folder: Path) -> dict[str, str]:
    return dict(_manifest(folder).get("scripts") or {})


def _started_by_test(folder: Path, module: str, flags: Flags) -> list[Start]:
    return starts_in(_scripts(folder), "test", PROGRAMS[module], flags)


def _is_set_up(folder: Path, module: str) -> bool:
    """Whether this is where the runner is started: by its settings, or by a script."""
    word, scripts = PROGRAMS[module], _scripts(folder)
    for_tests = (name for name in scripts if name.startswith("test"))
    is_started = any(starts_in(scripts, name, word, Flags()) for name in for_tests)
    return is_started or any(folder.glob(f"{word}.config.*")) or word in _manifest(folder)


def _is_used(folder: Path, module: str) -> bool:
    manifest = _manifest(folder)
    needed = {*manifest.get("devDependencies", ()), *manifest.get("dependencies", ())}
    return module in needed or _is_set_up(folder, module)
