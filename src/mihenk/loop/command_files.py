"""The files that a rubric's commands consist of: the scripts that they run, and what those run."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise

from mihenk.changes import Tree
from mihenk.loop import shell
from mihenk.patterns import PathTest

_SHELL = r"(?:ba|da|z|k)?sh|source|\."
_INTERPRETER = (
    rf"{_SHELL}|python[\d.]*|pypy3?|node|tsx|ts-node|vite-node|deno|bun|ruby|perl|php|pwsh|lua|"
    r"Rscript|julia|elixir|java|kotlin|swift|dart|go|tclsh|expect|bats|fish|awk|jq|sed|\$\w+"
)
_TAKES_A_VALUE = ("-W", "-X", "-o", "-I", "-cp", "--loader", "--import", "--require", "-r")
_GIVES_CODE = ("-c", "-e", "-p", "--eval", "--check", "-l")  # or only checks a file's syntax
_COMPARERS = ("diff", "cmp", "comm", "colordiff", "compare", "sha256sum", "shasum", "md5sum")
_UTILITIES = r"cat|grep|test|\[\[?|echo|printf|wc|head|tail|sort|tr|cut|cd|set|exit|true|false|fi"
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p", "turbo", "nx")
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "$MAKE": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "rake": ("Rakefile",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "invoke": ("tasks.py",),
}
_RULE = r"(?m)^([^\s:=#][^:=\n]*):(?!=)(.*)\n?((?:[ \t]+.*\n?|\n)*)"
_JUDGING_WORDS = r"asserts?|assertions?|checks?|verify|smoke|lint|expected|expectations?|golden"
_TOOL_FOLDERS = r"(?:^|/)\.?(?:scripts?|ci|tools|checks|hack|bench|benchmarks|github)/"


class CommandFiles:
    """Reading stops at a file that `is_released`: the rubric says that it is the work itself."""

    def __init__(self, tree: Tree, files: Collection[str], is_released: PathTest) -> None:
        self._tree, self._files, self._is_released = tree, files, is_released
        self.scripts: set[str] = set()
        self.task_files: set[str] = set()  # with those that a builder could put in their place
        self.compared: set[str] = set()
        self.package_scripts: dict[str, set[str]] = {}  # their names, by a package.json's path
        self.programs: list[str] = []  # the text of the scripts that are not shell scripts
        self._followed: set[tuple[str, str]] = set()

    def follow(self, text: str, folder: str, *, is_nested: bool = False) -> None:
        if (text, folder) in self._followed:
            return
        self._followed.add((text, folder))
        calls = list(shell.calls_in(text))
        runs_code = any(not re.fullmatch(_UTILITIES, call.words[0]) for call in calls)
        for (program, *arguments), is_captured in calls:
            name = posixpath.basename(program)
            if name == "cd" and arguments and not arguments[0].startswith("$"):
                folder = _joined(folder, arguments[0])
            elif name in _TASK_FILES:
                self._follow_tasks(name, arguments, folder)
            elif name in _PACKAGE_MANAGERS:
                self._follow_package_scripts(arguments)
            self._note_compared(name, arguments, folder, runs_code and is_captured)
            for path in self._run_by(program, arguments, folder):
                # A script that reads a program's output is the judge, and that program the work.
                if not (is_nested and is_captured) or _is_named_as_a_judge(path):
                    self._add_script(path, folder)

    def _run_by(self, program: str, arguments: list[str], folder: str) -> Iterator[str]:
        name = posixpath.basename(program)
        if name in ("for", "find", "run-parts"):
            found = (path for word in arguments for path in self._paths(word, folder, within=True))
            yield from filter(self._is_shell_script, found)
        elif "/" in program:
            yield from self._paths(program, folder)
        words = iter(arguments if re.fullmatch(_INTERPRETER, name) else ())
        for word in words:
            if word == "-m":
                module = next(words, "").replace(".", "/")
                for each in (f"{module}.py", f"{module}/__main__.py"):
                    yield from self._paths(each, folder)
                if module in ("coverage", "cProfile", "pdb"):
                    continue
            elif word in _GIVES_CODE and not (word == "-e" and re.fullmatch(_SHELL, name)):
                self._follow_code(name, next(words, ""), folder)
            elif word in _TAKES_A_VALUE or re.fullmatch(r"-[a-z]+o", word):
                yield from self._paths(next(words, ""), folder)
                continue
            elif word.startswith("-") or word in ("run", "<"):
                continue
            else:
                endings = ("", ".js") if name == "node" else ("",)
                yield from (path for end in endings for path in self._paths(word + end, folder))
            return

    def _follow_code(self, interpreter: str, code: str, folder: str) -> None:
        if re.fullmatch(_SHELL, interpreter):
            self.follow(code, folder)
        elif " " in code or "(" in code:
            self._read_program(code, folder, folder)

    def _add_script(self, path: str, folder: str) -> None:
        if path in self.scripts or self._is_released(path):
            return
        self.scripts.add(path)
        text = self._tree.read(path) or ""
        if self._is_shell_script(path):
            self.follow(text, folder, is_nested=True)
        elif text.count("\n") == 0 and (targets := self._paths(text, posixpath.dirname(path))):
            self._add_script(targets[0], folder)  # a link, whose text is its target
        else:
            self._read_program(text, posixpath.dirname(path), folder)

    def _read_program(self, text: str, home: str, folder: str) -> None:
        """What a program imports may be the work or its own helper, and only a name can tell."""
        self.programs.append(text)
        words = set(re.findall(r"[\w-]+", text))
        is_tool = re.search(_TOOL_FOLDERS, f"{home}/")
        for path in self._files:
            stem = posixpath.basename(path).partition(".")[0]
            is_beside = is_tool and path.startswith(f"{home}/")
            if stem in words and (is_beside or _has_judging_name(path)):
                self._add_script(path, folder)

    def _note_compared(self, name: str, arguments: list[str], folder: str, is_fed: bool) -> None:
        if name == "grep":
            pairs = pairwise(arguments)
            arguments = [value for flag, value in pairs if re.fullmatch(r"-\w*f", flag)]
        elif not (name in _COMPARERS or (name in ("cat", "<", "head", "sort") and is_fed)):
            return
        paths = {path for word in arguments for path in self._paths(word, folder, within=True)}
        self.compared |= set(filter(is_named_as_expected, paths)) or paths

    def _follow_tasks(self, program: str, arguments: list[str], folder: str) -> None:
        options = dict(pairwise(arguments))
        folder = _joined(folder, options.get("-C", "."))
        names = [options["-f"]] if "-f" in options else _TASK_FILES[program]
        paths = [_joined(folder, name) for name in names]
        text = next(filter(None, map(self._tree.read, paths)), "")
        for line in re.findall(r"(?m)^-?include (.*)", text):
            included = [path for word in line.split() for path in self._paths(word, folder)]
            text += "".join(f"\n{self._tree.read(path) or ''}" for path in included)
            paths += included
        self.task_files.update(paths)
        for recipe in _recipes(text, arguments):
            self.follow(shell.with_variables(recipe, text), folder, is_nested=True)

    def _follow_package_scripts(self, arguments: list[str]) -> None:
        """In every package, as an option or a workspace may send the command to any of them."""
        asked = ["test" if word == "t" else word for word in arguments]
        for path in self._files:
            if posixpath.basename(path) != "package.json":
                continue
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                scripts = json.loads(self._tree.read(path) or "")["scripts"]
                for name in (n for n in scripts if any(fnmatchcase(n, word) for word in asked)):
                    for hook in (f"pre{name}", name, f"post{name}"):
                        self.package_scripts.setdefault(path, set()).add(hook)
                        home = posixpath.dirname(path)
                        self.follow(str(scripts.get(hook, "")), home, is_nested=True)

    def _paths(self, word: str, folder: str, *, within: bool = False) -> list[str]:
        """The committed files that a word names. A variable in it may stand for anything."""
        if "$" in word and not re.fullmatch(r"(?:\$\w+|[./])+", word):
            pattern = re.sub(r"^(?:\$\w+/|\.\.?/)+", "*", word)
            pattern = re.sub(r"\$\w+", "*", pattern)
        elif (pattern := _joined(folder, word)) in self._files:
            return [pattern]
        elif within and pattern != folder:
            pattern = f"{pattern}/*" if "*" not in pattern else pattern
        return (
            [path for path in self._files if fnmatchcase(path, pattern)] if "*" in pattern else []
        )

    def _is_shell_script(self, path: str) -> bool:
        if "." in posixpath.basename(path):
            return path.endswith((".sh", ".bash", ".zsh", ".bats"))
        return not re.match(r"#!(?!.*sh\b)", self._tree.read(path) or "")


def is_named_as_expected(path: str) -> bool:
    words = r"expect(?:ed|ations?)?|golden|snap(?:shots?)?|baselines?|approved|verified|want(?:ed)?"
    return bool(re.search(rf"(?i)(?<![a-z])(?:{words})(?![a-z])", path))


def _is_named_as_a_judge(path: str) -> bool:
    return _has_judging_name(path) or bool(re.search(_TOOL_FOLDERS, path))


def _has_judging_name(path: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{_JUDGING_WORDS})(?![a-z])", posixpath.basename(path)))


def _recipes(text: str, arguments: list[str]) -> Iterator[str]:
    """Those of the named targets, or else of the first, and of all that they depend on."""
    rules = [(names.split(), *rest) for names, *rest in re.findall(_RULE, text)]
    known = [name for names, *_ in rules for name in names if not name.startswith(".")]
    wanted = [word for word in arguments if word in known] or known[:1]
    for target in wanted:  # it grows
        for names, needs, recipe in rules:
            if target in names:
                prerequisites, _, inline = needs.partition(";")
                wanted += [each for each in prerequisites.split() if each not in wanted]
                yield f"{inline}\n{recipe}".replace("$$", "$")


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
