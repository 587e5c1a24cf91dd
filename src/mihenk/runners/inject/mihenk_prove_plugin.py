"""A pytest plugin: runs the tests that mihenk names, in that order, and reports on each.

This runs in the project's interpreter, from Python 3.7 and pytest 4 on.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import pytest

# Options that would spread the tests over processes, stop early, or choose by earlier results.
_OFF = {"numprocesses": 0, "dist": "no", "maxfail": 0, "lf": False, "stepwise": False}
_RETRY_PLUGINS = ("rerunfailures", "flaky", "flaky.runner", "pytest-retry")
_now = functools.partial(time.monotonic)  # out of the reach of libraries that freeze time
_encode = json.JSONEncoder().encode  # and of a test that leaves `json.dumps` patched
_folder, _variables = functools.partial(os.getcwd), os.environ


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--mihenk-request", help="what mihenk asks of this run")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    flags = ["-n0"] if getattr(config.option, "numprocesses", None) else []
    flags += ["-pno:randomly"] if config.pluginmanager.has_plugin("randomly") else []
    vars(config.option).update({name: _OFF[name] for name in _OFF if name in config.option})
    with open(config.option.mihenk_request, encoding="utf-8") as file:
        request = json.load(file)
    # The project's `addopts` may name folders, which pytest would add to the files that we name.
    config.args = request.pop("paths") or config.args
    config.pluginmanager.register(Reporter(flags, **request))
    yield


class Reporter:
    def __init__(
        self,
        flags: list[str],
        root: str,
        report: str,
        order: list[str],
        places: dict[str, str],
        stop_at: str | None = None,
        undo: Sequence[str] | None = None,
        patience: float | None = None,
    ) -> None:
        self._root, self._order, self._places, self._stop_at = root, order, places, stop_at
        self._undo, self._patience = undo, patience
        self._began: float | None = None
        self._state: Any = None
        self._session: Any = None
        self._ids: dict[str, str] = {}
        # Opened now, since a test may replace `open` or the file system.
        self._report = open(report, "w", encoding="utf-8", buffering=1)  # noqa: SIM115
        for flag in flags:
            self._write("", "flag", output=flag)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        written = list(items)
        yield
        selected = set(items)
        by_place: dict[str, Any] = {}
        numbers: dict[str, int] = {}
        # A plugin may add tests of its own.
        for item in dict.fromkeys([*written, *items]):
            file = os.path.relpath(str(getattr(item, "path", None) or item.fspath), self._root)
            test = self._ids[item.nodeid] = f"{file}::{item.nodeid.partition('::')[2]}"
            written_in, line = item.location[:2]
            is_here = os.path.basename(written_in) == os.path.basename(file) and line is not None
            event = "collected" if item in selected else "deselected"
            self._write(test, event, line=line + 1 if is_here else None)
            function = f"{file}::{test.partition('::')[2].partition('[')[0]}"
            numbers[function] = numbers.get(function, 0) + 1
            if item in selected:
                by_place[f"{function}[#{numbers[function]}]"] = item
        by_id = {self._ids[item.nodeid]: item for item in items}
        taken = {by_id[test] for test in self._order if test in by_id}
        for test in self._order:
            # An id that holds a time or a random value is found again by its place.
            item = by_place.get(self._places.get(test, test))
            if test not in by_id and item is not None and item not in taken:
                by_id[test], self._ids[item.nodeid] = item, test
                self._write(test, "renamed")
        items[:] = _each_once([by_id[test] for test in self._order if test in by_id])

    def pytest_collection_finish(self, session: Any) -> None:
        self._session = session
        plugins = session.config.pluginmanager
        for name in filter(plugins.has_plugin, _RETRY_PLUGINS):
            plugins.unregister(name=name)
        # One test never reaches the coverage that is asked of the suite.
        if plugins.has_plugin("_cov"):
            plugins.get_plugin("_cov").options.cov_fail_under = 0

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._write("", report.outcome, output=f"{report.nodeid}\n{_text_of(report)}")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Iterator[None]:
        self._began = self._began or _now()
        if self._undo is not None and self._state is None:
            from mihenk_prove_state import State  # type: ignore[import-not-found]

            self._state = State(self._root)
        elif self._undo is not None and nextitem is None:
            for name, put_back in self._state.changes().items():
                self._write(self._ids[item.nodeid], "changed", output=name)
                if name in self._undo:
                    put_back()
        before = _surroundings()
        yield
        if names := {name for name, _ in before.items() ^ _surroundings().items()}:
            self._write(self._ids.get(item.nodeid, ""), "left", output=" ".join(sorted(names)))

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_teardown(self, item: Any, nextitem: Any) -> None:
        """When the others have had their time, go straight on to the last test."""
        items = item.session.items
        is_over = self._patience and self._began and _now() - self._began > self._patience
        if is_over and nextitem and nextitem is not items[-1]:
            del items[items.index(nextitem) : -1]
            # Fixtures were kept for the test that was to come next.
            item.config.pluginmanager.get_plugin("runner").pytest_runtest_teardown(item, items[-1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        yield
        if self._state and fixturedef.scope != "function" and fixturedef.cached_result:
            self._state.watch_fixture(fixturedef.argname, fixturedef.cached_result[0])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write(self._ids.get(nodeid, ""), "started")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self._write(self._ids.get(report.nodeid, ""), report.outcome, output=_text_of(report))
        if report.failed and self._ids.get(report.nodeid, "") == self._stop_at:
            self._session.shouldfail = "the test has failed"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write(self._ids.get(nodeid, ""), "finished")

    def pytest_unconfigure(self) -> None:
        self._report.close()

    def _write(self, test: str, event: str, line: int | None = None, output: str = "") -> None:
        fields = {"test": test, "event": event, "line": line, "output": output}
        self._report.write(_encode(fields) + "\n")


def _surroundings() -> dict[str, str]:
    """What all code in the process shares, and is cheap enough to look at around each test."""
    found = {f"${name}": value for name, value in _variables.items()}
    with contextlib.suppress(OSError):  # the folder may be gone
        found["folder"] = _folder()
    return {**found, "path": repr(sys.path)}


def _each_once(items: list[Any]) -> list[Any]:
    """With a copy for each further run of a test, so that its fixtures and instance are new.

    Only a function is run again: a doctest, for one, uses up its globals.
    """
    seen, runs = set(), []
    for item in items:
        if item not in seen:
            runs.append(item)
        elif isinstance(item, pytest.Function):
            runs.append(_copy_of(item))
        seen.add(item)
    return runs


def _copy_of(item: Any) -> Any:
    twin = copy.copy(item)
    fields = vars(twin)
    for name, value in vars(item).items():
        if type(value) in (list, dict, set):
            fields[name] = copy.copy(value)
    for name in {"stash", "_store"} & set(fields):
        fields[name] = type(fields[name])()
        for slot in type(fields[name]).__slots__:
            getattr(fields[name], slot).update(getattr(getattr(item, name), slot))
    if item.cls is not None:
        fields.pop("_obj", None)
        fields.pop("_instance", None)
    twin._initrequest()
    return twin


def _text_of(report: Any) -> str:
    if isinstance(report.longrepr, tuple):  # a skip's file, line and reason
        return str(report.longrepr[-1])
    if report.skipped and hasattr(report, "wasxfail"):
        return f"it is expected to fail. {report.wasxfail}"
    return str(report.longreprtext)
