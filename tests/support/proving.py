"""Helpers for the tests of `prove`."""

import os
import subprocess

from tests.support.command import run_mihenk


class Project:
    """A folder of tests for one of `runners.runner`."""

    def __init__(self, path, tool, files):
        self.path, self.file, self._env = path, tool.file, tool.env
        tool.create(path, {tool.file: files} if isinstance(files, str) else files)

    def prove(self, *args, cwd=".", env=None):
        return run_mihenk(
            "prove", "--json", *args, cwd=self.path / cwd, env=self._env | (env or {})
        )

    def once(self, name, *conditions):
        """The outcome of one run of each test, by its name: `stable` or `broken`."""
        return outcomes(self.prove(name, "--replay", *conditions))

    def shell(self, command):
        return exit_code(command, self.path, self._env)


def outcomes(done):
    assert "results" in done.json, done.stderr
    return {each["test"].split("::", 1)[-1]: each["outcome"] for each in done.json["results"]}


def only_result(done):
    assert "results" in done.json, done.stderr
    (result,) = done.json["results"]
    return result


def exit_code(command, folder, env=None):
    return subprocess.run(command, shell=True, cwd=folder, env=os.environ | (env or {})).returncode


def contents(folder):
    """Every file and folder, less git's own and what is only linked."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}
