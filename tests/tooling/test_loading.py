"""A commit pays only for the settings that it touches."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("line", "modules"),
    [
        ("total = 1", {"formats"}),
        ("total = 1  # noqa: E501", {"formats", "directives", "tools", "path_patterns"}),
    ],
)
def test_what_a_commit_of_source_loads(repo, line, modules):
    repo.stage({"cart.py": f"{line}\n"})
    command = [sys.executable, "-X", "importtime", "-m", "mihenk"]
    log = subprocess.run(command, cwd=repo.path, capture_output=True, text=True).stderr
    loaded = (each.partition("mihenk.syntax.tooling.")[2] for each in log.splitlines())
    assert set(filter(None, loaded)) == modules
