"""Setting up mutmut and Stryker to mutate only the lines that a commit wrote.

Each is tried first, off the clock, and set right as its user would. No result of that is kept.
"""

import io
import json
import os
import re
import shutil
import subprocess
import tokenize
from pathlib import Path
from typing import Any

from challenge_commits import Project, changed, git, new_lines

from mihenk import process

Hunks = dict[str, list[range]]

# With a pattern, mutmut's run without a mutant takes only the tests that reach one.
MUTMUT = (".venv/bin/mutmut", "run", "*")
STRYKER = ("node_modules/.bin/stryker", "run")
MOST_TRIALS = 8


def prepare(clone: Path, commit: str, project: Project) -> tuple[str, ...]:
    """The command to time, in a checkout of the commit. Nothing if the commit only removes."""
    paths = (path for path in changed(clone, commit, project.source) if (clone / path).exists())
    hunks = {path: found for path in paths if (found := new_lines(clone, commit, path))}
    if not hunks:
        return ()
    if next(iter(hunks)).endswith(".py"):
        return _mutmut(clone, hunks)
    return _stryker(clone, hunks, project)


def _stryker(clone: Path, hunks: Hunks, project: Project) -> tuple[str, ...]:
    runner = Path(project.command[0]).name
    settings: dict[str, Any] = {
        "testRunner": runner,
        "plugins": [f"@stryker-mutator/{runner}-runner"],
        "mutate": [f"{path}:{each[0]}-{each[-1]}" for path in hunks for each in hunks[path]],
        "reporters": ["clear-text"],
        "allowEmpty": True,
        "disableTypeChecks": runner == "jest",  # it would edit fixtures, and Vitest checks none
    }
    # It gives up if a test fails with no mutant, so the files of such tests are left out.
    said = _said(clone, *project.command)
    failing = {name for name in re.findall(r"(?m)^ ?FAIL +(\S+)", said) if (clone / name).exists()}
    settings["ignorePatterns"] = sorted(f"/{name}" for name in failing)
    file = clone / "stryker.config.json"
    file.write_text(json.dumps(settings))
    # Its own copy of the project loses links, and is at another path.
    if "failed tests in the initial test run" in _said(clone, *STRYKER, "--dryRunOnly"):
        file.write_text(json.dumps({**settings, "inPlace": True}))
    shutil.rmtree(clone / ".stryker-tmp", ignore_errors=True)
    return STRYKER


def _mutmut(clone: Path, hunks: Hunks) -> tuple[str, ...]:
    for path, own in hunks.items():
        _mark_other_lines(clone / path, own)
    sources = sorted({path.split("/")[0] for path in hunks})
    beside = git(clone, "ls-tree", "--name-only", "HEAD").splitlines()
    has_coverage = any(clone.glob(".venv/lib/*/site-packages/pytest_cov"))
    left_out: list[str] = []
    settings: dict[str, Any] = {
        "source_paths": sources,
        "only_mutate": list(hunks),
        # The tests run in a folder of mutmut's own, and may read any of the project's files.
        "also_copy": [name for name in beside if name not in sources and name[0] != "."],
        "pytest_add_cli_args": ["--no-cov"] * has_coverage,
        "pytest_add_cli_args_test_selection": left_out,
    }
    file = clone / "pyproject.toml"
    own_settings = file.read_text() if file.exists() else ""
    for _ in range(MOST_TRIALS):
        table = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        file.write_text(f"{own_settings}\n[tool.mutmut]\n{table}")
        shutil.rmtree(clone / "mutants", ignore_errors=True)
        # It gives up if a test fails with no mutant, as one may on its second run in a process.
        failed = re.search(
            r"(?m)^(?:SUBFAILED.*?|FAILED|ERROR) (\S+?\.py)(::[\w:]+)?", _until_mutants(clone)
        )
        if not failed:
            break
        left_out.append(
            f"--deselect={failed[1]}{failed[2]}" if failed[2] else f"--ignore={failed[1]}"
        )
    shutil.rmtree(clone / "mutants", ignore_errors=True)
    return MUTMUT


def _until_mutants(clone: Path) -> str:
    """What mutmut prints before it tries one."""
    env = {**os.environ, "PYTHONUNBUFFERED": "1"}
    with process.started(MUTMUT, cwd=clone, env=env, merge_output=True) as job:
        while job.wait(0.1) is None and "Running mutation testing" not in job.stdout():
            pass
        return job.stdout()


def _mark_other_lines(file: Path, own: list[range]) -> None:
    """mutmut takes no lines, so every other line of a changed file gets its pragma."""
    text = file.read_text()
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        number = token.start[0]
        is_other = not any(number in each for each in own)
        if token.type in (tokenize.NEWLINE, tokenize.NL) and is_other and token.line.strip():
            lines[number - 1] += "  # pragma: no mutate"
    file.write_text("\n".join(lines))


def _said(clone: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    return re.sub(r"\x1b\[[0-9;]*m", "", done.stdout + done.stderr)
