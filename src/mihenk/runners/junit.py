"""JUnit XML, as test runners and CI systems write it."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mihenk.errors import MihenkError
from mihenk.runners.model import Status
from mihenk.text import decode

MOST_BYTES = 256 * 2**20
# Surefire and nextest keep the failed attempts of a test that passed in the end.
_RETRIED = ("flakyFailure", "flakyError")
_FAILED = ("failure", "error", *_RETRIED)
_ENDINGS = (*_FAILED, "skipped")
# pytest, gotestsum, go-junit-report and jest-junit write a file that did not load as a test.
_LOAD_ERROR = r"collection failure|.*\[(build|setup) failed\]|Test suite failed to run"
_RERUN = "It failed and was run again. The report does not say why."
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x0*1[bB]|27|x?0+);"


class Case(NamedTuple):
    suite: str  # its class, module, package or file
    name: str
    file: str
    line: int | None
    status: Status  # of its first attempt
    output: str
    passed_on_retry: bool = False

    @property
    def id(self) -> str:
        return f"{self.suite}#{self.name}" if self.suite not in ("", self.name) else self.name


class Report(NamedTuple):
    cases: list[Case]
    timestamp: str


def files_at(path: Path) -> list[Path]:
    """A report, or those of a folder, in which Maven and Gradle write one for each class."""
    return sorted(filter(Path.is_file, path.rglob("*.xml"))) if path.is_dir() else [path]


def read(file: Path) -> Report | None:
    """None for XML of another kind, which a folder of reports may also hold."""
    root = _parse(file)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("testsuites", "testsuite"):
        return None
    times = filter(None, (each.get("timestamp") for each in (root, *root.iter("testsuite"))))
    return Report(list(_cases(root)), min(times, default=""))


def _parse(file: Path) -> ElementTree.Element:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise MihenkError(f"{file} is over 256 MiB", "Keep test output out of the report.")
        data = file.read_bytes()
        try:
            return ElementTree.fromstring(data)
        except (ElementTree.ParseError, ValueError, LookupError):
            # Runners copy a test's colour codes into the report, though XML forbids them.
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = data.decode("utf-16", "replace") if is_wide else decode(data)
            return ElementTree.fromstring(re.sub(_NOT_IN_XML, "", text).lstrip())
    except OSError as error:
        raise MihenkError(f"cannot read {file}: {error.strerror}", "Check the path.") from error
    except ElementTree.ParseError as error:
        raise MihenkError(f"{file} is not valid XML: {error}", "Name a JUnit report.") from error


def _cases(root: ElementTree.Element) -> Iterator[Case]:
    for suite in root.iter():
        reruns = _reruns(suite)
        for case in suite.iterfind("testcase"):
            name, line = case.get("name", "").strip(), case.get("line", "")
            faults = [each for each in case if each.tag in _FAILED]
            status = "failed" if case in reruns else _status(case, faults)
            said = faults or case.findall("skipped")
            yield Case(
                suite=case.get("classname", suite.get("name", "")).strip(),
                name=name,
                file=case.get("file") or suite.get("file") or "",
                line=int(line) if re.fullmatch(r"[0-9]{1,9}", line) else None,
                status=status,
                output=_RERUN if case in reruns else "\n".join(map(_words, said)),
                passed_on_retry=bool(faults) and all(each.tag in _RETRIED for each in faults),
            )


def _reruns(suite: ElementTree.Element) -> set[ElementTree.Element]:
    """pytest-rerunfailures writes a failed attempt as a pass, and leaves it out of the total."""
    cases, total = suite.findall("testcase"), suite.get("tests", "")
    if not re.fullmatch(r"[0-9]{1,9}", total):
        return set()
    last = {(case.get("classname"), case.get("name")): case for case in cases}
    earlier = set(cases) - set(last.values())
    found = {case for case in earlier if all(each.tag not in _ENDINGS for each in case)}
    return found if len(found) <= len(cases) - int(total) else set()


def _status(case: ElementTree.Element, faults: list[ElementTree.Element]) -> Status:
    if faults:
        signs = (case.get("name", ""), case.get("classname", ""), faults[0].get("message", ""))
        is_unbuilt = any(re.match(_LOAD_ERROR, sign) for sign in signs) or (
            case.get("name") == "TestMain" and re.search(_LOAD_ERROR, _words(faults[0])[-500:])
        )
        return "not run" if is_unbuilt else "failed"
    is_skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")
    return "not run" if is_skipped else "passed"


def _words(element: ElementTree.Element) -> str:
    message, text = element.get("message", "").strip(), "".join(element.itertext()).strip()
    is_repeated = " ".join(message.split()) in " ".join(text.split())
    return text if is_repeated else f"{message}\n{text}".strip()
