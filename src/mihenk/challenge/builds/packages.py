"""The packages of a project whose built output a test may run, and the script that builds each."""

import contextlib
import json
import os
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mihenk import process
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites import family_of
from mihenk.checkout.layout import Kind, Layout

_OUTPUT_FOLDERS = ("dist", "build", "out")
_ENTRIES = ("main", "module", "exports", "imports", "bin")
_NEEDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_SCRIPTS = ("build", "compile", "pretest")
# A copy shares the user's installed packages, which these would change.
_INSTALLS = r"\b(?:npm|pnpm|yarn|bun) (?:i|install|ci|add|rebuild)\b|patch-package|prisma generate"


@dataclass(eq=False)
class Package:
    family: str
    folder: str  # from the root, with a slash at its end unless it is the root
    name: str
    script: str = ""  # for a shell
    home: str = ""  # the folder in which the script runs
    refusal: str = "it has no build script"  # why there is no script
    variables: dict[str, str] = field(default_factory=dict)  # for the script
    entries: list[str] = field(default_factory=list)  # the built files that its manifest names
    programs: list[str] = field(default_factory=list)  # their names and paths
    needs: "list[Package]" = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # those that the user has


def in_order(packages: Iterable[Package], seen: set[Package] | None = None) -> list[Package]:
    """These and all that they need, in the order in which to build them."""
    seen, order = set() if seen is None else seen, []
    for each in packages:
        if each not in seen:
            seen.add(each)
            order += [*in_order(each.needs, seen), each]
    return order


def owner_of(path: str, packages: list[Package]) -> Package | None:
    around = (each for each in packages if path.startswith(each.folder))
    return max(around, key=lambda each: len(each.folder), default=None)


def packages_of(
    family: str, root: Path, layout: Layout, sides: Sides, is_test: Callable[[str], bool]
) -> list[Package]:
    if family not in ("node", "go"):
        return []
    known, start = set(sides.paths), f"{root}/"
    files = (str(path) for path, entry in layout.entries.items() if entry.kind is Kind.FILE)
    own = (path.removeprefix(start) for path in files if path.startswith(start))
    ignored = [path for path in own if path not in known and "node_modules/" not in path]
    if family == "go":
        return list(_go_modules(root, sides.paths, ignored))
    manifests = {
        path.removesuffix("package.json"): _manifest(sides.after.get(path), root / path)
        for path in sides.paths
        if posixpath.basename(path) == "package.json" and not re.search("fixture|node_mod", path)
    }
    packages = [_node_package(folder, manifests, known) for folder in manifests]
    by_name = {each.name: each for each in packages}
    for each in packages:
        named = (name for key in _NEEDS for name in manifests[each.folder].get(key) or ())
        each.needs = [by_name[name] for name in named if name in by_name]
    for path in (path for path in (*ignored, *sides.paths) if not is_test(path)):
        if family_of(path) == "node" or path.endswith(".tsbuildinfo"):
            if (package := owner_of(path, packages)) and _is_output(path, package, known):
                package.outputs.append(path)
            elif package and path in known:
                package.sources.append(path)
    return packages


def _manifest(data: bytes | None, file: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads(data or file.read_bytes()))
    return {}


def _node_package(folder: str, manifests: dict[str, dict[str, Any]], known: set[str]) -> Package:
    manifest = manifests[folder]
    package = Package("node", folder, str(manifest.get("name") or folder or "the package"))
    named = _paths_in([manifest.get(key) for key in _ENTRIES])
    paths = (posixpath.normpath(folder + each) for each in named)
    package.entries = [
        path
        for path in paths
        if path not in known and not any(f.startswith(path.partition("*")[0]) for f in known)
    ]
    package.programs = re.findall(r'"(?:\./)?([^"]+)"', json.dumps(manifest.get("bin")))
    for home in sorted(filter(folder.startswith, manifests), key=len, reverse=True):
        scripts = manifests[home].get("scripts") or {}
        if name := next(filter(scripts.get, _SCRIPTS), None):
            steps = [each for each in (f"pre{name}", name, f"post{name}") if scripts.get(each)]
            if found := re.search(_INSTALLS, _with_called(steps, scripts)):
                package.refusal = f"`{found[0]}` in its build would change your installed packages"
            else:
                package.script = " && ".join(f"({scripts[each]}\n)" for each in steps)
                package.home = home
                package.variables = {"npm_lifecycle_event": name} | {
                    f"npm_package_{key}": str(manifests[home].get(key, ""))
                    for key in ("name", "version")
                }
            break
    return package


def _paths_in(entry: object) -> list[str]:
    """`exports` nests them under subpaths and conditions."""
    inner = list(entry.values()) if isinstance(entry, dict) else entry
    if isinstance(inner, list):
        return [path for each in inner for path in _paths_in(each)]
    return [entry] if isinstance(entry, str) else []


def _with_called(names: list[str], scripts: dict[str, str]) -> str:
    """The text of these scripts, and of the others that they name, as `build:*` does."""
    found = list(names)
    for name in found:
        words = re.findall(r"[\w:*-]+", scripts[name])
        called = "|".join(word.replace("*", ".*") for word in words if word.strip("*"))
        found += [
            s for s in scripts if s not in found and re.fullmatch(f"(pre|post)?({called})", s)
        ]
    return "\n".join(scripts[name] for name in found)


def _is_output(path: str, package: Package, known: set[str]) -> bool:
    stem, ending = posixpath.splitext(path)
    # With its record of the last build, TypeScript would not write the missing files again.
    if ending not in (".js", ".mjs", ".cjs", ".tsbuildinfo"):
        return False
    top = path.removeprefix(package.folder).partition("/")[0]
    if path in known:
        return top == "dist" and bool(package.script)
    named = (entry.removeprefix(package.folder).partition("/")[0] for entry in package.entries)
    return ending == ".tsbuildinfo" or top in (*_OUTPUT_FOLDERS, *named) or f"{stem}.ts" in known


def _go_modules(root: Path, paths: list[str], ignored: list[str]) -> Iterator[Package]:
    """A Go program records the package that it was built from, and with which flags."""
    programs = [p for p in ignored if "." not in posixpath.basename(p)]
    programs = [p for p in programs if os.access(root / p, os.X_OK)]
    if not (programs and process.find_program("go")):
        return
    said = process.run(["go", "version", "-m", *(f"./{p}" for p in programs)], cwd=root, timeout=30)
    records = re.findall(
        r"(?m)^\./(.*): .*\n\tpath\t(\S+)\n\tmod\t(\S+)(.*(?:\n\t.*)*)", said.stdout
    )
    scripts: dict[str, dict[str, str]] = defaultdict(dict)
    for program, main, module, rest in records:
        flags = re.findall(r'(?m)\tbuild\t(-tags|-ldflags)="?(.*?)"?$', rest)
        scripts[module][program] = shlex.join([*map("=".join, flags), main])
    for path in (root / path for path in paths if posixpath.basename(path) == "go.mod"):
        named = path.is_file() and re.search(rb'(?m)^module\s+"?([^\s"]+)', path.read_bytes())
        if named and (own := scripts[named[1].decode()]):
            folder = path.relative_to(root).as_posix().removesuffix("go.mod")
            script = " && ".join(
                f"go build -o {shlex.quote(os.path.relpath(root / program, path.parent))} {rest}"
                for program, rest in own.items()
            )
            yield Package("go", folder, named[1].decode(), script, folder, outputs=list(own))
