"""The files that a rubric's commands consist of: the scripts that they run, and what those run."""

import json
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise

from mihenk.changes import Tree
from mihenk.git.run_branch import Blob
from mihenk.loop import recipes, shell
from mihenk.loop.entry_points import EntryPoints
from mihenk.loop.references import References, is_code
from mihenk.patterns import PathTest

_SHELL = r"(?:ba|da|z|k)?sh|source|\."
_INTERPRETER = (
    rf"{_SHELL}|python[\d.]*|pypy3?|node|tsx|ts-node|vite-node|deno|bun|ruby|perl|php|pwsh|lua|"
    r"Rscript|julia|elixir|java|kotlin|swift|dart|go|tclsh|expect|bats|fish|awk|jq|sed|\$\w+"
)
_TAKES_A_VALUE = ("-W", "-X", "-o", "-I", "-cp", "--loader", "--import", "--require", "-r")
_GIVES_CODE = ("-c", "-e", "-p", "--eval", "--check", "-l")  # or only checks a file's syntax
_COMPARERS = ("diff", "cmp", "comm", "colordiff", "compare", "sha256sum", "shasum", "md5sum")
_READERS = ("cat", "<", "head", "sort")
_UTILITIES = (
    r"cat|grep|test|\[\[?|echo|printf|wc|head|tail|sort|tr|cut|cd|set|exit|true|false|fi|done"
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p", "turbo", "nx")
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "$MAKE": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "rake": ("Rakefile",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "invoke": ("tasks.py",),
}
# These can name the shell or program that runs a script or a test.
_LAUNCH_SETTINGS = {
    **dict.fromkeys(_PACKAGE_MANAGERS, (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml")),
    "cargo": (".cargo/config", ".cargo/config.toml"),
}
# Python looks for these first in its script's folder, or in the current one.
_PYTHON_MODULES = (
    *(*sys.stdlib_module_names, "sitecustomize", "pytest", "_pytest", "pluggy", "nose2", "tox"),
    *("nox", "coverage", "mypy", "pyright", "ruff", "flake8", "pylint", "black", "django"),
)
_JUDGING_WORDS = r"asserts?|assertions?|checks?|verify|smoke|lint|expected|expectations?|golden"
_DATA_FILE = r"[\w./-]+\.(?:jsonl?|[ct]sv|txt|xml|html|ya?ml|log|out)"
_TOOL_FOLDERS = r"(?:^|/)\.?(?:scripts?|ci|tools|checks|hack|bench|benchmarks|github)/"


class CommandFiles:
    """Reading stops at a file that `is_released`: the rubric says that it is the work itself."""

    def __init__(
        self, tree: Tree, files: Mapping[str, Blob], references: References, is_released: PathTest
    ) -> None:
        self._tree, self._files, self._references = tree, files, references
        self._is_released, self._entry_points = is_released, EntryPoints(tree, files)
        self.scripts: set[str] = set()
        self.task_files: set[str] = set()  # with those that a builder could put in a judge's place
        # A new file or folder at one of these takes the place of what a command should run.
        self.taken_names: set[str] = set()
        self.compared: set[str] = set()
        self.package_scripts: dict[str, set[str]] = {}  # their names, by a package.json's path
        # For each program, in a file or in a command: the files that it names or is given.
        self.inputs: list[set[str]] = []
        self.inline_programs: list[str] = []  # as after `python -c`
        self._followed: set[tuple[str, str]] = set()

    def follow(self, text: str, folder: str, *, is_nested: bool = False) -> None:
        if (text, folder) in self._followed:
            return
        self._followed.add((text, folder))
        calls = list(shell.calls_in(text))
        runs_code = any(not re.fullmatch(_UTILITIES, call.words[0]) for call in calls)
        results = _results_of(calls)
        # A `cd` may be undone by a subshell's end or a recipe's next line, so each folder counts.
        folders = [folder]
        for call in calls:
            words = call.words
            if words[0] == "cd" and words[1:] and not words[1].startswith("$"):
                folders += [_joined(each, words[1]) for each in {folder, folders[-1]}]
            for each in dict.fromkeys(folders):
                self._note_compared(words, each, runs_code, call.is_captured)
                # What reads the result of another program is there to judge it.
                may_be_the_work = (
                    is_nested and call.is_captured and not self._reads_a_result(call, each, results)
                )
                self._follow_call(words, each, may_be_the_work=may_be_the_work)

    def _reads_a_result(self, call: shell.Call, folder: str, results: set[str]) -> bool:
        own = (self._tree.read(path) for word in call.words for path in self._paths(word, folder))
        text = " ".join([*call.words, *filter(None, own)])
        is_fed = not all(re.fullmatch(_UTILITIES, each) for each in call.fed_by)
        return is_fed or any(
            name in text and not self._paths(name, folder) for name in results - call.written
        )

    def _follow_call(self, words: list[str], folder: str, *, may_be_the_work: bool) -> None:
        if re.fullmatch(_UTILITIES, words[0]):
            return
        # Any word may be the program, after one such as `flock` or `timeout -s KILL 30`.
        for place, word in enumerate(words):
            name, arguments = posixpath.basename(word), words[place + 1 :]
            if name in _TASK_FILES:
                self._follow_tasks(name, arguments, folder)
            elif name in _PACKAGE_MANAGERS:
                self._follow_package_scripts(arguments)
            self.task_files.update(_joined(folder, each) for each in _LAUNCH_SETTINGS.get(name, ()))
            if name in (*_PACKAGE_MANAGERS, "npx"):
                self.taken_names.add(_joined(folder, "node_modules"))
            if re.fullmatch(r"python[\d.]*|pypy3?", name):
                self._note_modules(folder, *_PYTHON_MODULES)
            for path in self._run_by(word, arguments, folder, is_first=not place):
                if not (may_be_the_work and self._stands_alone(path)):
                    given = {each for word in arguments for each in self._paths(word, folder)}
                    self._add_script(path, folder, given - {path})

    def _run_by(self, word: str, rest: list[str], folder: str, *, is_first: bool) -> Iterator[str]:
        name = posixpath.basename(word)
        if is_first and name in ("for", "find", "run-parts"):
            found = (path for each in rest for path in self._paths(each, folder, within=True))
            yield from filter(self._is_shell_script, found)
        elif "/" in word and (is_first or word.startswith("./")):
            paths = self._paths(word, folder)
            yield from (path for path in paths if is_first or self._is_executable(path))
            yield from self._entry_points.of_output(word) if is_first and not paths else ()
        elif is_first:  # by way of PATH
            yield from filter(self._is_executable, self._paths(f"$PATH/{word}", folder))
        yield from self._entry_points.of_command(name, rest, folder)
        if re.fullmatch(_INTERPRETER, name) and (is_first or name[0].isalpha()):
            yield from self._interpreted(name, rest, folder)

    def _interpreted(self, interpreter: str, arguments: list[str], folder: str) -> Iterator[str]:
        words, is_shell = iter(arguments), re.fullmatch(_SHELL, interpreter)
        for word in words:
            if word == "-m":
                yield from self._module(next(words, "").replace(".", "/"), folder)
            elif is_shell and re.fullmatch(r"-[a-z]*c", word):
                self.follow(next(words, ""), folder)
            elif word in _GIVES_CODE and not is_shell:
                self.inline_programs.append(next(words, ""))
                self._read_program(self.inline_programs[-1], folder, set())
            elif word in _TAKES_A_VALUE or re.fullmatch(r"-[a-z]+o", word):
                yield from self._paths(next(words, ""), folder)
                continue
            elif word.startswith("-") or word in ("run", "<"):
                continue
            else:
                endings = ("", ".js") if interpreter == "node" else ("",)
                paths = [path for end in endings for path in self._paths(word + end, folder)]
                yield from paths or (self._entry_points.of_output(word) if "." in word else ())
                if "--test" in arguments or interpreter == "bats":
                    continue
            return

    def _module(self, module: str, folder: str) -> list[str]:
        package = [_joined(folder, f"{module}/{name}.py") for name in ("__init__", "__main__")]
        if found := self._paths(f"{module}.py", folder):
            self.task_files.update(package)  # which Python would take in its place
        return found or self._paths(package[1], ".")

    def _note_modules(self, folder: str, *names: str) -> None:
        ends = (".py", "/__init__.py")
        self.taken_names.update(_joined(folder, name + end) for name in names for end in ends)

    def _add_script(self, path: str, folder: str, given: set[str]) -> None:
        if self._is_released(path):
            return
        is_new, text = path not in self.scripts, self._tree.read(path) or ""
        self.scripts.add(path)
        if path.endswith(".py"):
            self._note_modules(posixpath.dirname(path), *_PYTHON_MODULES)
        if self._files[path].is_link:
            for target in self._paths(text, posixpath.dirname(path)) if is_new else ():
                self._add_script(target, folder, given)
        elif self._is_shell_script(path):
            self.follow(text, folder, is_nested=True)
            self.inputs.append(given | self._named_in(text))
        elif is_new or given:
            self._read_program(text, folder, given)

    def _read_program(self, text: str, folder: str, given: set[str]) -> None:
        named = self._references.in_text(text)
        self.inputs.append(named | given)
        for path in named - self.scripts:
            is_started = re.search(rf"""{re.escape(posixpath.basename(path))}["'`]""", text)
            starts_programs = re.search(r"subprocess|child_process|\b(?:system|exec\w*)\(", text)
            if is_started and starts_programs and is_code(path) and not self._stands_alone(path):
                self._add_script(path, folder, set())

    def _stands_alone(self, path: str) -> bool:
        """A program whose output is read, and that uses nothing else, can only be the work."""
        text = self._tree.read(path) or ""
        named = (
            self._named_in(text) if self._is_shell_script(path) else self._references.of_file(path)
        )
        return not (named - {path} or is_named_as_a_judge(path))

    def _named_in(self, script: str) -> set[str]:
        """The code that a shell script names, in any way."""
        words = " ".join(f"'{word}'" for word in re.findall(r"[\w./-]+", script))
        return set(filter(is_code, self._references.in_text(f"{script}\n{words}")))

    def _note_compared(self, words: list[str], folder: str, runs_code: bool, is_fed: bool) -> None:
        name, arguments = posixpath.basename(words[0]), words[1:]
        if name == "grep":
            arguments = [
                value for flag, value in pairwise(arguments) if re.fullmatch(r"-\w*f", flag)
            ]
        elif name not in _COMPARERS and not (runs_code and is_fed and name in _READERS):
            fed = (value for sign, value in pairwise(words) if sign == "<")
            is_case = name in ("done", "read") or (is_fed and not re.fullmatch(_UTILITIES, name))
            arguments = list(fed) if runs_code and is_case else []
        paths = {path for word in arguments for path in self._paths(word, folder, within=True)}
        self.compared |= set(filter(is_named_as_expected, paths)) or paths

    def _is_executable(self, path: str) -> bool:
        return self._files[path].mode == "100755" or self._files[path].is_link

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
        if "make" in program.lower():
            self.taken_names.update(_joined(folder, name) for name in recipes.file_targets(text))
        for recipe in recipes.of_targets(shell.with_variables(text), arguments):
            self.follow(recipe, folder, is_nested=True)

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
            pattern = re.sub(r"\$\w+", "*", re.sub(r"^(?:\$\w+/|\.\.?/)+", "*/", word))
            return [path for path in self._files if fnmatchcase(f"/{path}", pattern)]
        if word.startswith("/"):
            return [path for path in self._files if word.endswith(f"/{path}")]
        if (pattern := _joined(folder, word)) in self._files:
            return [pattern]
        if within and pattern != folder:
            pattern = f"{pattern}/*" if "*" not in pattern else pattern
        return (
            [path for path in self._files if fnmatchcase(path, pattern)] if "*" in pattern else []
        )

    def _is_shell_script(self, path: str) -> bool:
        if "." in posixpath.basename(path):
            return path.endswith((".sh", ".bash", ".zsh", ".bats"))
        return not re.match(r"#!(?!.*sh\b)", self._tree.read(path) or "")


def _results_of(calls: list[shell.Call]) -> set[str]:
    """The data files that programs write or are given, less what a utility like `echo` writes."""
    utilities = {call.words[0] for call in calls if re.fullmatch(_UTILITIES, call.words[0])}
    given = (word for call in calls if call.words[0] not in utilities for word in call.words[1:])
    files = {word for word in given if re.fullmatch(_DATA_FILE, word)}
    for call in calls:
        if utilities.issuperset((call.words[0], *call.fed_by)):
            files -= call.written
        else:
            files |= call.written
    return files


def is_named_as_expected(path: str) -> bool:
    words = r"expect(?:ed|ations?)?|golden|snap(?:shots?)?|baselines?|approved|verified|want(?:ed)?"
    words += "|references?|answers?|solutions?"
    is_named = re.search(rf"(?i)(?<![a-z])(?:{words})(?![a-z])", path)
    return bool(is_named) and not (is_code(path) and "." in posixpath.basename(path))


def is_named_as_a_judge(path: str) -> bool:
    word = rf"(?<![a-z])(?:{_JUDGING_WORDS})(?![a-z])"
    return bool(re.search(word, posixpath.basename(path)) or re.search(_TOOL_FOLDERS, path))


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
