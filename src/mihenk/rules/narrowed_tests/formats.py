"""How a project runs its tests: commands and runner settings, before and after a change.

`entries` reads a file of any format; `commands` and `tools` find what it runs; `options` and `keys`
say what a flag or a setting does. `loosenings` compares the two `sides`, with `runs` for commands,
`selection` for paths and names, and `limits` for numbers. Only this module loads for every commit.
"""

from typing import Literal

Format = Literal[
    "json", "yaml", "script", "toml", "ini", "xml", "make", "shell", "code", "rspec"
]  # fmt: skip

_BY_NAME: dict[str, Format] = {
    **dict.fromkeys(("package.json", "composer.json", "deno.json", "cypress.json"), "json"),
    **dict.fromkeys(("pyproject.toml", "pytest.toml", "tox.toml", "hatch.toml"), "toml"),
    **dict.fromkeys(("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg", ".coveragerc"), "ini"),
    **dict.fromkeys(("pom.xml", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"), "xml"),
    **dict.fromkeys(("makefile", "gnumakefile", "justfile"), "make"),
    **dict.fromkeys(("conftest.py", ".simplecov", "rakefile"), "code"),
    **dict.fromkeys(("spec_helper.rb", "rails_helper.rb", "test_helper.rb"), "code"),
    **dict.fromkeys((".nycrc", ".c8rc"), "json"),
    "jenkinsfile": "shell",
    ".rspec": "rspec",
}
_BY_ENDING: dict[str, Format] = {
    **dict.fromkeys((".sh", ".bash", ".ps1", ".bat", ".cmd"), "shell"),
    **dict.fromkeys((".csproj", ".props", ".targets", ".runsettings"), "xml"),
    **dict.fromkeys((".gradle", ".gradle.kts"), "code"),
    ".mk": "make",
}
_RUNNERS = ("jest.", "vitest.", "vite.config.", "playwright.", "cypress.config.", ".mocharc.")
_COVERAGE = (".nycrc.", ".c8rc.", "nyc.config.")
_CI_MARKS = (
    *(".github/", ".gitlab", ".circleci/", ".buildkite/", ".woodpecker", ".forgejo/", ".gitea/"),
    *("pipeline", ".travis", ".drone", "appveyor", "taskfile", "codecov", "lefthook", "/ci/"),
    *("/.ci/", "/ci.y", "cloudbuild", "buildspec"),
)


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
    if text.startswith("#!") and "sh" in text[:40].partition("\n")[0]:
        return "shell"
    return next((form for end, form in _BY_ENDING.items() if name.endswith(end)), None)
