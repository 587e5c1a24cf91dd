"""A pytest plugin: runs the tests that mihenk names, in that order, and reports on each.

This runs in the project's interpreter, from Python 3.7 and pytest 4 on.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

import pytest

# Options that would spread the tests over processes, stop early, or choose by earlier results.
_OFF = {"numprocesses": 0, "dist": "no", "maxfail": 0, "lf": False, "stepwise": False}
_RETRY_PLUGINS = ("rerunfailures", "flaky", "flaky.runner", "pytest-retry")


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--mihenk-request", help="what mihenk asks of this run")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    vars(config.option).update({name: _OFF[name] for name in _OFF if name in config.option})
    with open(config.option.mihenk_request, encoding="utf-8") as file:
        config.pluginmanager.register(Reporter(**json.load(file)))
    yield


class Reporter:
    def __init__(self, root: str, report: str, order: list[str]) -> None:
        self._root, self._order = root, order
        self._ids: dict[str, str] = {}
        # Opened now, since a test may replace `open` or the file system.
        self._report = open(report, "w", encoding="utf-8", buffering=1)  # noqa: SIM115

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        written = list(items)
        yield
        selected = set(items)
        # A plugin may add tests of its own.
        for item in dict.fromkeys([*written, *items]):
            file = os.path.relpath(str(getattr(item, "path", None) or item.fspath), self._root)
            test = self._ids[item.nodeid] = f"{file}::{item.nodeid.partition('::')[2]}"
            written_in, line = item.location[:2]
            is_here = os.path.basename(written_in) == os.path.basename(file) and line is not None
            event = "collected" if item in selected else "deselected"
            self._write(test, event, line=line + 1 if is_here else None)
        by_id = {self._ids[item.nodeid]: item for item in items}
        items[:] = [by_id[test] for test in self._order if test in by_id]

    def pytest_collection_finish(self, session: Any) -> None:
        plugins = session.config.pluginmanager
        for name in filter(plugins.has_plugin, _RETRY_PLUGINS):
            plugins.unregister(name=name)
        # One test never reaches the coverage that is asked of the suite.
        if plugins.has_plugin("_cov"):
            plugins.get_plugin("_cov").options.cov_fail_under = 0

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._write("", report.outcome, output=_text_of(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write(self._ids.get(nodeid, ""), "started")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self._write(self._ids.get(report.nodeid, ""), report.outcome, output=_text_of(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write(self._ids.get(nodeid, ""), "finished")

    def pytest_unconfigure(self) -> None:
        self._report.close()

    def _write(self, test: str, event: str, line: int | None = None, output: str = "") -> None:
        fields = {"test": test, "event": event, "line": line, "output": output}
        self._report.write(json.dumps(fields) + "\n")


def _text_of(report: Any) -> str:
    if isinstance(report.longrepr, tuple):  # a skip's file, line and reason
        return str(report.longrepr[-1])
    if report.skipped and hasattr(report, "wasxfail"):
        return f"it is expected to fail. {report.wasxfail}"
    return str(report.longreprtext)
