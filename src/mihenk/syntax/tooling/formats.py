"""Which files can say how tests and checkers are run. This loads for every commit, so it goes by
names and a few words, and reads no pack. The packs' test keeps the two in step."""

from typing import Literal

from mihenk.changes import FileChange
from mihenk.text import lines_of

Format = Literal[
    "json", "yaml", "neon", "script", "toml", "ini", "xml", "make", "shell", "code", "hooks",
    "options", "lines",
]  # fmt: skip

# A folder that holds one of these is a package, whatever it is named.
MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "composer.json")

_BY_NAME: dict[str, Format] = {
    **dict.fromkeys(("package.json", "composer.json", "deno.json", "cypress.json"), "json"),
    **dict.fromkeys(("pyproject.toml", "pytest.toml", "tox.toml", "hatch.toml"), "toml"),
    **dict.fromkeys(("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg", ".coveragerc"), "ini"),
    **dict.fromkeys(("pom.xml", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"), "xml"),
    **dict.fromkeys(("makefile", "gnumakefile", "justfile"), "make"),
    **dict.fromkeys(("cargo.toml", "nextest.toml", ".pytest.toml"), "toml"),
    **dict.fromkeys((".simplecov", "rakefile"), "code"),
    **dict.fromkeys(("spec_helper.rb", "rails_helper.rb", "test_helper.rb"), "code"),
    **dict.fromkeys((".nycrc", ".c8rc"), "json"),
    "jenkinsfile": "shell",
    "conftest.py": "hooks",
    ".rspec": "options",
}
_BY_ENDING: dict[str, Format] = {
    **dict.fromkeys((".sh", ".bash", ".ps1", ".bat", ".cmd"), "shell"),
    **dict.fromkeys((".csproj", ".props", ".targets", ".runsettings"), "xml"),
    **dict.fromkeys((".gradle", ".gradle.kts"), "code"),
    ".mk": "make",
}
_RUNNERS = (
    "jest.",
    "ava.config.",
    "vitest.",
    "vite.config.",
    "playwright.",
    "cypress.config.",
    ".mocharc.",
)
_COVERAGE = (".nycrc.", ".c8rc.", "nyc.config.")
_CI_MARKS = (
    *(".github/", ".gitlab", ".circleci/", ".buildkite/", ".woodpecker", ".forgejo/", ".gitea/"),
    *("pipeline", ".travis", ".drone", "appveyor", "taskfile", "codecov", "lefthook", "/ci/"),
    *("/.ci/", "/ci.y", "cloudbuild", "buildspec"),
)
_SCRIPTS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_HOOK_WORDS = {"py": "\ndef pytest_", "go": "\nfunc TestMain(", "rb": "RSpec.configure"}

_CHECKERS: dict[str, Format] = {
    **dict.fromkeys((".eslintignore", ".stylelintignore"), "lines"),
    **dict.fromkeys((".flake8", ".pylintrc", "pylintrc", ".editorconfig", ".globalconfig"), "ini"),
    **dict.fromkeys(("psalm.xml.dist", "phpcs.xml.dist", ".phpcs.xml.dist"), "xml"),
    ".eslintrc": "json",
}
_CHECKER_STARTS = (
    *("tsconfig.", "jsconfig.", "eslint.config.", "eslintrc.", "eslint-suppressions.", "oxlintrc."),
    *("biome.json", "next.config.", "mypy.ini", "pyrightconfig.", "ty.toml", "ruff.toml"),
    *("golangci.", "clippy.toml", "rubocop", "phpstan", "psalm.xml", "phpcs.xml", "detekt"),
    "pre-commit-config.",
)
_CHECKER_ENDINGS: dict[str, Format] = {
    **dict.fromkeys(_SCRIPTS, "script"),
    "json": "json",
    "jsonc": "json",
    "yml": "yaml",
    "yaml": "yaml",
    "neon": "neon",
    "toml": "toml",
    "ini": "ini",
    "xml": "xml",
}
_CHECKED = (
    *(f".{ending}" for ending in _SCRIPTS),
    *(".vue", ".svelte", ".astro", ".css", ".scss", ".less", ".py", ".pyi", ".go", ".rs", ".rb"),
    *(".rake", ".php", ".java", ".kt", ".kts", ".cs"),
)
# In lower case. Each directive that can draw a finding, or that ends one, has one of these in it.
_DIRECTIVE_WORDS = (
    *("lint-", "lint:", "nolint", "eslint ", "biome-ignore", "@ts-", "@flow", "noqa", ": ignore"),
    *(":ignore", "mypy:", "pyright:", "ruff:", "no_type_check", "[allow(", "[expect(", "![deny("),
    *("![forbid(", "rubocop:", "standard:", "typed:", "@phpstan-ignore", "phpcs:", "suppress"),
    *("checkstyle:", "pragma warning", "#nullable", "ignore file"),
)
_CAST_WORDS = ("any", "Any", "as unknown", "as never", "cast(", "!")
_FEW_LINES = 10
_LONGEST_LINE = 200


def format_of(path: str, text: str) -> Format | None:
    """The format of a file that can say how tests are run, and None for any other."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    ending = name.rpartition(".")[2]
    if name in _BY_NAME:
        return _BY_NAME[name]
    if ending in ("yml", "yaml"):
        is_ours = name.startswith(_RUNNERS + _COVERAGE) or any(mark in path for mark in _CI_MARKS)
        return "yaml" if is_ours else None
    if name.startswith(_RUNNERS + _COVERAGE) and ("conf" in name or "rc." in name):
        return "json" if ending.startswith("json") else "script"
    if _holds_hooks(path, ending, text):
        return "hooks"
    if text.startswith("#!") and "sh" in text[:40].partition("\n")[0]:
        return "shell"
    return next((form for end, form in _BY_ENDING.items() if name.endswith(end)), None)


def _holds_hooks(path: str, ending: str, text: str) -> bool:
    if ending in _SCRIPTS:
        is_of_tests = any(word in path for word in ("test", "jest", "spec", "mocha", "/setup."))
        return is_of_tests and ("setup" in path or "teardown" in path)
    return ending in _HOOK_WORDS and _HOOK_WORDS[ending] in f"\n{text}"


def checker_format_of(path: str, text: str) -> Format | None:
    """The format of a file that can set up or run a linter or a type checker."""
    folder, _, name = path.lower().rpartition("/")
    if name in _CHECKERS:
        return _CHECKERS[name]
    if name.lstrip(".").startswith(_CHECKER_STARTS):
        return _CHECKER_ENDINGS.get(name.removesuffix(".dist").rpartition(".")[2])
    if folder.endswith(".husky"):
        return "shell"
    form = format_of(path, text)
    return None if form == "hooks" else form


def may_hold_directives(file: FileChange) -> bool:
    """Going by the lines that the change adds and removes."""
    if not file.path.lower().endswith(_CHECKED):
        return False
    old, new = (lines_of(text or "") for text in (file.old_text, file.new_text))
    changed = [
        old[h.old.start - 1 : h.old.stop - 1] + new[h.new.start - 1 : h.new.stop - 1]
        for h in file.hunks
    ]
    text = "\n".join(map("\n".join, changed)).lower()
    return any(word in text for word in _DIRECTIVE_WORDS)


def edited_lines(file: FileChange) -> list[tuple[int, str, str]]:
    """Each line, before and after, of a change that only edits a few short ones and its imports."""
    if not (file.old_text and file.new_text and len(file.added) <= _FEW_LINES):
        return []
    sides = lines_of(file.old_text), lines_of(file.new_text)
    found = []
    for hunk in file.hunks:
        old, new = (
            [(n, lines[n - 1]) for n in span if not lines[n - 1].startswith(("import ", "from "))]
            for lines, span in zip(sides, hunk, strict=True)
        )
        old, new = ([each for each in side if each[1].strip()] for side in (old, new))
        if len(old) != len(new) or any(len(line) > _LONGEST_LINE for _, line in (*old, *new)):
            return []
        found += [(number, was, now) for (_, was), (number, now) in zip(old, new, strict=True)]
    return found


def may_only_cast(file: FileChange) -> bool:
    edits = edited_lines(file) if file.path.endswith(_CHECKED) else []
    return bool(edits) and all(
        any(now.count(word) > was.count(word) for word in _CAST_WORDS) for _, was, now in edits
    )
