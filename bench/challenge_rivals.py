"""Setting up mutmut and Stryker to mutate only the lines that a commit wrote."""

import io
import json
import shutil
import tokenize
from pathlib import Path

from challenge_commits import Project, changed, new_lines


def prepare(clone: Path, commit: str, project: Project) -> tuple[str, ...]:
    """The command to time, in a checkout of the commit. Nothing if the commit only removes."""
    paths = (path for path in changed(clone, commit, project.source) if (clone / path).exists())
    hunks = {path: found for path in paths if (found := new_lines(clone, commit, path))}
    if not hunks:
        return ()
    return _mutmut(clone, hunks) if next(iter(hunks)).endswith(".py") else _stryker(clone, hunks)


def _stryker(clone: Path, hunks: dict[str, list[range]]) -> tuple[str, ...]:
    settings = {
        "testRunner": "vitest",
        "plugins": ["@stryker-mutator/vitest-runner"],
        "mutate": [f"{path}:{each[0]}-{each[-1]}" for path in hunks for each in hunks[path]],
        "reporters": ["clear-text"],
        "allowEmpty": True,
    }
    (clone / "stryker.config.json").write_text(json.dumps(settings))
    return ("node_modules/.bin/stryker", "run")


def _mutmut(clone: Path, hunks: dict[str, list[range]]) -> tuple[str, ...]:
    """It takes no lines, so every other line of a changed file gets its pragma."""
    for path, own in hunks.items():
        text = (clone / path).read_text()
        lines = text.split("\n")
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            number = token.start[0]
            is_other = not any(number in each for each in own)
            if token.type in (tokenize.NEWLINE, tokenize.NL) and is_other and token.line.strip():
                lines[number - 1] += "  # pragma: no mutate"
        (clone / path).write_text("\n".join(lines))
    package = next(iter(hunks)).split("/")[0]
    files = (file.relative_to(clone).as_posix() for file in (clone / package).rglob("*.py"))
    others = [path for path in files if path not in hunks]
    with (clone / "pyproject.toml").open("a") as settings:
        settings.write(f"\n[tool.mutmut]\npaths_to_mutate = {json.dumps([package])}\n")
        settings.write(f"do_not_mutate = {json.dumps(others)}\n")
    shutil.rmtree(clone / "mutants", ignore_errors=True)
    return (".venv/bin/mutmut", "run")
