"""The files that a rubric's commands consist of. A gate is not pinned unless its script is."""

import json
import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from mihenk.audit.rubric import Rubric
from mihenk.changes import Tree
from mihenk.languages import is_test_path

_INTERPRETER = r"(?:ba|da|z)?sh|python[\d.]*|node|tsx|ts-node|ruby|perl|php|pwsh"
_WRAPPER = r"\w+=.*|env|exec|time|npx|uv|poetry|pipenv|bundle|run|timeout|nice|-\w+|\d+[smh]?|[({!]"
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p")
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "rake": ("Rakefile",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
# A `run` check often runs the very program that is to be mended, so its script must say what it is.
_JUDGING_NAME = r"(?i)check|lint|bench|verif|valid|measure|score|gate|test|perf|size|budget"


class GateFiles(NamedTuple):
    scripts: set[str]
    package_scripts: dict[str, set[str]]  # their names, by the path of a package.json


def gate_files(rubric: Rubric, tree: Tree) -> GateFiles:
    """Tests are not among them: a builder may write those, and the review sees any weakened."""
    folder = rubric.folder.relative_to(rubric.root).as_posix()
    gates, checks = _Search(tree), _Search(tree)
    for command in rubric.gates:
        gates.follow(command.text, folder)
    for command in (command for item in rubric.items for command in item.commands):
        checks.follow(command.text, folder)
    judging = {path for path in checks.scripts if re.search(_JUDGING_NAME, path)}
    scripts = {path for path in gates.scripts | judging if not is_test_path(path)}
    package_scripts = {
        path: gates.package_scripts.get(path, set()) | checks.package_scripts.get(path, set())
        for path in gates.package_scripts | checks.package_scripts
    }
    return GateFiles(scripts | gates.task_files | checks.task_files, package_scripts)


class _Search:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.scripts: set[str] = set()
        self.task_files: set[str] = set()
        self.package_scripts: dict[str, set[str]] = {}

    def follow(self, command: str, folder: str) -> None:
        for part in re.split(r"[;&|\n]+", command):
            words = [word.strip("'\"") for word in part.split()]
            while words and re.fullmatch(_WRAPPER, words[0]):
                del words[0]
            if words[:1] == ["cd"] and words[1:]:
                folder = _joined(folder, words[1])
            elif words:
                self._follow_program(words[0], words[1:], folder)

    def _follow_program(self, program: str, arguments: list[str], folder: str) -> None:
        name = posixpath.basename(program)
        if name in _PACKAGE_MANAGERS:
            self._follow_package_scripts(arguments, folder)
        elif name in _TASK_FILES:
            self.task_files |= {_joined(folder, file) for file in _TASK_FILES[name]}
        elif (script := _script_of(program, arguments)) and (
            self._tree.read(path := _joined(folder, script)) is not None
        ):
            self.scripts.add(path)

    def _follow_package_scripts(self, arguments: list[str], folder: str) -> None:
        # A package manager looks upwards for its file.
        while (text := self._tree.read(path := _joined(folder, "package.json"))) is None:
            if folder in (".", "") or folder.startswith(("..", "/")):
                return
            folder = posixpath.dirname(folder)
        known = self.package_scripts.setdefault(path, set())
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            scripts = json.loads(text)["scripts"]
            for name in (word for word in arguments if word in scripts):
                for hook in {f"pre{name}", name, f"post{name}"} - known:
                    known.add(hook)
                    if hook in scripts:
                        self.follow(str(scripts[hook]), folder)


def _script_of(program: str, arguments: list[str]) -> str | None:
    if not re.fullmatch(_INTERPRETER, posixpath.basename(program)):
        return program if "/" in program else None
    if "python" in program:
        line = re.sub(r"^((-[WX] ?\S+|-[uBIS]+) )*", "", " ".join(arguments))
        arguments = re.sub(r"^-m (\S+)", lambda m: f"{m[1].replace('.', '/')}.py", line).split()
    # After an option, as in `node --check app.js`, a file may be the thing that is checked.
    rest = [word for word in arguments if not re.fullmatch("-[euxBIS]+", word)]
    return rest[0] if rest and not rest[0].startswith("-") else None


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
