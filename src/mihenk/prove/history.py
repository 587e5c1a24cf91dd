"""Past CI runs: the tests that both passed and failed, and where they are in the project."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mihenk.errors import MihenkError
from mihenk.runners import junit


class Record(NamedTuple):
    case: junit.Case
    passed: int
    failed: int
    flips: int  # how often its result differed from the one before
    retried: int  # the reports in which it both passed and failed, and so on the same code


def unsteady(paths: Sequence[Path]) -> list[Record]:
    """The likeliest flaky test first. One that was broken and then fixed has flipped only once."""
    cases: dict[tuple[str, str], junit.Case] = {}
    results: dict[tuple[str, str], list[list[bool]]] = defaultdict(list)
    for report in _reports(paths):
        attempts: dict[tuple[str, str], list[bool]] = defaultdict(list)
        for case in (each for each in report.cases if each.status != "not run"):
            key = case.suite, case.name
            cases[key] = case._replace(output="")
            attempts[key] += [case.status == "passed", *[True] * case.passed_on_retry]
        for key, passes in attempts.items():
            results[key].append(passes)
    records = [_record(cases[key], reports) for key, reports in results.items()]
    found = {(each.case.suite, each.case.name): each for each in records if each.flips}
    # A subtest in Go fails its parent too, which runs it.
    kept = [
        record
        for (suite, name), record in found.items()
        if not ("/" in name and (suite, name.partition("/")[0]) in found)
    ]
    return sorted(kept, key=lambda each: (-each.retried, -each.flips, -each.failed, each.case.id))


def _reports(paths: Sequence[Path]) -> list[junit.Report]:
    reports: dict[str, junit.Report] = {}
    for path in paths:
        found = {os.path.realpath(file): junit.read(file) for file in junit.files_at(path)}
        if not any(found.values()):
            raise MihenkError(f"{path} holds no JUnit report", "Name JUnit XML files, or a folder.")
        reports |= {file: report for file, report in found.items() if report}
    is_dated = all(report.timestamp for report in reports.values())
    return sorted(reports.values(), key=lambda report: report.timestamp if is_dated else "")


def _record(case: junit.Case, reports: list[list[bool]]) -> Record:
    passes = list(itertools.chain(*reports))
    flips = sum(one != other for one, other in itertools.pairwise(passes))
    retried = sum(len(set(attempts)) > 1 for attempts in reports)
    return Record(case, passes.count(True), passes.count(False), flips, retried)


def places(case: junit.Case, test_files: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """The files that may hold the test, and its title there. Runners write these differently."""
    parts = case.suite.split(".")
    for length in range(len(parts), 0, -1):
        if files := _ending_alike("/".join(parts[:length]) + ".py", test_files):
            yield files, "::".join([*parts[length:], case.name])
            return
    for path in filter(None, (case.file, case.suite)):
        if files := _ending_alike(path.replace("\\", "/").removeprefix("./"), test_files):
            yield files, case.name
            return
    # Go gives the package's import path, which ends in its folder.
    go_files = [file for file in test_files if file.endswith(".go")]
    folders = {str(PurePosixPath(file).parent) for file in go_files}
    endings = (folder for folder in folders if f"/{case.suite}".endswith(f"/{folder}"))
    folder = max(endings, key=len, default=".")
    yield [file for file in go_files if str(PurePosixPath(file).parent) == folder], case.name
    yield [file for file in test_files if not file.endswith(".py")], case.name


def _ending_alike(path: str, files: Sequence[str]) -> list[str]:
    """A report names a file from its package, or by its whole path on the CI machine."""
    if path in files:
        return [path]
    within = [file for file in files if path.endswith(f"/{file}")]
    return [max(within, key=len)] if within else [f for f in files if f.endswith(f"/{path}")]
