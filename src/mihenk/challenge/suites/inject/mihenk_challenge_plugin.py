"""A pytest plugin: runs the files and tests that mihenk chooses, and reports on each.

This runs in the project's interpreter, from Python 3.8 and pytest 5 on.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any, TextIO

import mihenk_challenge_probes as probes  # type: ignore[import-not-found]
import mihenk_challenge_server as server  # type: ignore[import-not-found]
import pytest

# Options that would spread the tests over processes, choose by earlier results, or only cost time.
_OFF = {"numprocesses": 0, "dist": "no", "lf": False, "stepwise": False, "xmlpath": None}
_NO_TESTS = 5
# Taken out, so that a pytest which the tests start is left alone.
_ROOT, _REQUEST_FILE, _SERVER_FOLDER = json.loads(os.environ.pop("_MIHENK_CHALLENGE"))
_REQUEST: dict[str, Any] = {}
_dumps = json.dumps
_report: TextIO


def _begin() -> None:
    """Before any of the project's code is imported."""
    global _report
    with open(_REQUEST_FILE, encoding="utf-8") as file:
        _REQUEST.update(json.load(file))
    # Opened now, since a test may replace `open` or the file system.
    _report = open(_REQUEST["report"], "w", encoding="utf-8", buffering=1)  # noqa: SIM115
    probes.install(_ROOT, _REQUEST["watched"], lambda lines: _write("watching", reached=lines))


def _write(event: str, test: str = "", **fields: Any) -> None:
    _report.write(_dumps({"event": event, "test": test, **fields}) + "\n")


if not _SERVER_FOLDER:
    _begin()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    if _SERVER_FOLDER:
        server.serve(_SERVER_FOLDER, _ROOT)
        _begin()
    early_config.known_args_namespace.no_cov = True
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    vars(config.option).update({name: _OFF[name] for name in _OFF if name in config.option})
    config.option.maxfail = int(_REQUEST["stops_early"])
    if _REQUEST["stops_early"]:  # such a failure is never shown, and this style parses no source
        config.option.tbstyle = "native"
    config.option.no_cov = True
    config.pluginmanager.register(Reporter(config))
    yield


class Reporter:
    def __init__(self, config: Any) -> None:
        units = _REQUEST["units"]
        self._units = units and {unit: place for place, unit in enumerate(units)}
        self._others = set(_REQUEST["other_units"]) | set(_REQUEST["without"])
        self._ids: dict[str, str] = {}
        self._case: dict[str, Any] = {}
        self._collecting: dict[str, str] = {}
        self._options = config.option
        self._extra_ids: set[str] = set()
        # These may need flags or names that only the project's own command gives them. So they
        # can catch an edit, but their failing on the change is no finding.
        is_off = getattr(config.option, "doctestmodules", None) is False
        extra = (os.path.join(_ROOT, name) for name in _REQUEST["doctests"] if is_off)
        self._extra = {p for p in extra if os.path.isfile(p) and not self._is_left_out(p)}
        # Some versions of pytest drop a folder if a file in it is named too.
        named = tuple(os.path.join(os.path.abspath(each), "") for each in config.args)
        config.args += sorted(path for path in self._extra if not f"{path}/".startswith(named))

    def _with_doctests(self, path: Any) -> Iterator[None]:
        if str(path) in self._extra:
            self._options.doctestmodules = True
            yield
            self._options.doctestmodules = False
        else:
            yield

    def _is_left_out(self, path: Any) -> bool:
        name = os.path.relpath(str(path), _ROOT)
        return name in self._others or (self._units is not None and name not in self._units)

    def _ignores(self, path: Any) -> bool | None:
        if self._units and os.path.isdir(str(path)):
            inside = os.path.join(os.path.relpath(str(path), _ROOT), "")
            return not (inside == "./" or any(u.startswith(inside) for u in self._units)) or None
        is_module = os.path.isfile(str(path)) and os.path.basename(str(path)) != "__init__.py"
        return (is_module and self._is_left_out(path)) or None

    if int(pytest.__version__.split(".")[0]) >= 7:

        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            return self._ignores(collection_path)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_collect_file(self, file_path: Any) -> Iterator[None]:
            yield from self._with_doctests(file_path)
    else:

        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, path: Any) -> bool | None:  # type: ignore[misc]
            return self._ignores(path)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_collect_file(self, path: Any) -> Iterator[None]:  # type: ignore[misc]
            yield from self._with_doctests(path)

    def pytest_sessionstart(self, session: Any) -> None:
        """These write pytest's cache, after which the whole copy would have to be put back."""
        plugins = session.config.pluginmanager
        for name in filter(plugins.has_plugin, ("lfplugin", "nfplugin", "stepwiseplugin")):
            plugins.unregister(name=name)

    def pytest_collectstart(self, collector: Any) -> None:
        self._collecting[collector.nodeid] = os.path.relpath(_path_of(collector), _ROOT)

    def pytest_collectreport(self, report: Any) -> None:
        file = self._collecting.get(report.nodeid, "")
        if report.failed and os.path.join(_ROOT, file) in self._extra:
            _write("finished", file, status="skipped")
        elif report.failed:
            _write("unloaded", file, output=report.longreprtext)
        elif report.skipped:
            _write("finished", file, status="skipped")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        written = {item: place for place, item in enumerate(items)}
        yield
        _write("collected", reached=probes.take())
        by_id = {}
        # In the written order, whatever a plugin shuffles, so that each run is like the last.
        shuffles = items and items[0].config.pluginmanager.has_plugin("randomly")
        for item in sorted(items, key=lambda i: written.get(i, 0)) if shuffles else items:
            file = os.path.relpath(_path_of(item), _ROOT)
            test = self._ids[item.nodeid] = f"{file}::{item.nodeid.partition('::')[2]}"
            if type(item).__name__ == "DoctestItem" and _path_of(item) in self._extra:
                self._extra_ids.add(item.nodeid)
            if test not in self._others and not self._is_left_out(_path_of(item)):
                by_id[test] = item
        order = _REQUEST["tests"]
        # An id may differ from run to run, as one that holds the time does.
        if order is None or not set(order) <= set(by_id):
            order = sorted(by_id, key=lambda test: (self._units or {}).get(test.split("::")[0], 0))
        items[:] = [by_id[test] for test in order]

    def pytest_runtest_logstart(self, nodeid: str, location: Any) -> None:
        line = None if location[1] is None else location[1] + 1
        self._case = {"status": "skipped", "seconds": 0.0, "line": line}
        self._case["is_optional"] = nodeid in self._extra_ids
        _write("started", self._ids.get(nodeid, nodeid))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Iterator[None]:
        yield
        if call.excinfo and self._case.get("status") != "failed":
            self._case["cause"] = _cause_of(call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._case["seconds"] += getattr(report, "duration", 0)
        if self._case["status"] == "failed":
            return
        if report.failed:
            self._case.update(status="failed", output=report.longreprtext)
        elif report.when == "call" and report.passed and not hasattr(report, "wasxfail"):
            self._case["status"] = "passed"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        _write("finished", self._ids.get(nodeid, nodeid), reached=probes.take(), **self._case)

    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == _NO_TESTS:
            session.exitstatus = 0


def _path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def _cause_of(error: BaseException) -> str:
    # `pytest.raises` and doctests fail with errors of their own.
    if isinstance(error, AssertionError) or re.search(
        "^Failed$|DocTestFailure", type(error).__name__
    ):
        return "assertion"
    return "name" if isinstance(error, (NameError, ImportError, SyntaxError)) else "error"
