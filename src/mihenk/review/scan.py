"""The rules over whole files. A scan never calls a model."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mihenk.changes import Skipped
from mihenk.errors import MihenkError
from mihenk.findings import Finding, in_order
from mihenk.git.content import Content, read_file
from mihenk.git.listing import files_under, outside_sparse_checkout
from mihenk.git.repository import Repository, discover_if_any
from mihenk.git.trees import FolderTree
from mihenk.review.baseline import Entry, EntryTest
from mihenk.review.describe import FileText, describe
from mihenk.review.excuses import Excuses
from mihenk.review.options import Options
from mihenk.review.policy import Policy
from mihenk.review.result import Excused, Review
from mihenk.review.rule_pass import gate_of, hits_in_file
from mihenk.review.secret_search import is_searchable, search
from mihenk.review.selection import left_out_by_content, left_out_by_name, unreadable
from mihenk.review.suppressions import Suppressions
from mihenk.review.unread_tests import OTHER_LANGUAGE, unread_in_file
from mihenk.rules.catalog import RULES, severity_of
from mihenk.rules.rule import Project
from mihenk.syntax import UnreadableError
from mihenk.syntax.gaps import gaps_in
from mihenk.syntax.source import release
from mihenk.text import count

# Below this many files, starting more processes costs more than it saves.
_FILES_FOR_WORKERS = 40
_SECONDS_BETWEEN_NEWS = 2.0


class Target(NamedTuple):
    root: Path  # findings' paths and the policy start here
    repo: Repository | None
    places: tuple[str, ...]  # the files and folders that were named, from the root

    def covers(self, path: str) -> bool:
        return any(p in (".", path) or path.startswith(f"{p}/") for p in self.places)


class _Scanned(NamedTuple):
    findings: Sequence[Finding] = ()
    excused: Excused = Excused()
    skipped: Skipped | None = None
    notices: Sequence[str] = ()


def find_target(paths: Sequence[str]) -> Target:
    """The project that holds these paths; with none, the current folder."""
    places = [Path(path).resolve() for path in paths or ["."]]
    for typed, place in zip(paths, places, strict=False):
        if not place.exists():
            raise MihenkError(f"there is no file or folder {typed}", "Check the path.")
    common = Path(os.path.commonpath([p if p.is_dir() else p.parent for p in places]))
    repo = discover_if_any()
    if not (repo and common.is_relative_to(repo.root)):
        repo = discover_if_any(common)
    # A folder's own name stays in the paths, as it may be what marks them as tests.
    around = Path.cwd() if common.is_relative_to(Path.cwd()) else common.parent
    root = repo.root if repo else around
    return Target(root, repo, tuple(place.relative_to(root).as_posix() for place in places))


def scan(target: Target, policy: Policy, options: Options) -> Review:
    began = last_news = time.monotonic()
    paths = sorted(filter(options.wanted, set(_files_of(target))))
    scanner = _Scanner(target, policy, Excuses(policy.baseline, options.accepted))
    findings: list[Finding] = []
    notices: list[str] = []
    skipped, excused = [], Excused()
    for done, scanned in enumerate(_scan_all(scanner, paths), 1):
        findings += scanned.findings
        skipped += [scanned.skipped] if scanned.skipped else []
        notices += scanned.notices
        excused = excused.plus(scanned.excused)
        if time.monotonic() - last_news > _SECONDS_BETWEEN_NEWS:
            last_news = time.monotonic()
            options.progress(f"scanned {done:,} of {count(len(paths), 'file')}")
    has_other_tests = any(skip.reason == OTHER_LANGUAGE for skip in skipped)
    if not (has_other_tests or any(map(scanner.project.is_test, paths))):
        notices.append("no test file was found. Add yours with the setting review.test_paths")
    return Review(
        findings=tuple(in_order(findings)),
        files=len(paths) - len(skipped),
        # Tests come first, as a summary names only a few files.
        skipped=tuple(sorted(skipped, key=lambda skip: skip.reason != OTHER_LANGUAGE)),
        lang=policy.settings["lang"],
        fail_on=gate_of(policy.settings),
        seconds=time.monotonic() - began,
        excused=excused,
        notices=tuple(notices),
    )


def looked_for(target: Target, policy: Policy, options: Options, result: Review) -> EntryTest:
    """Whether the scan would have reported a baseline's entry, if its finding were still there."""
    project = Project(policy.settings, FolderTree(target.root, target.repo))
    listed, skipped = set(_files_of(target)), {skip.file for skip in result.skipped}
    elsewhere = outside_sparse_checkout(target.repo) if target.repo else set()

    def is_read_or_deleted(path: str) -> bool:
        if path in skipped or not (target.covers(path) and options.wanted(path)):
            return False
        return path in listed or not (path in elsewhere or os.path.lexists(target.root / path))

    def test(entry: Entry) -> bool:
        rule, path = str(entry.get("rule")), str(entry.get("file"))
        is_flaky = rule in RULES and RULES[rule].family == "flaky"
        return (
            (
                rule == "secret"
                or (
                    is_flaky
                    and project.start_of_tests(path, project.tree.read(path) or "") is not None
                )
            )
            and severity_of(rule, path, policy.settings) is not None
            and entry["fingerprint"] not in options.accepted
            and is_read_or_deleted(path)
        )

    return test


def _files_of(target: Target) -> Iterator[str]:
    for place in target.places:
        if (target.root / place).is_dir():
            prefix = "" if place == "." else f"{place}/"
            yield from (prefix + name for name in files_under(target.root / place))
        else:
            yield place


class _Scanner:
    def __init__(self, target: Target, policy: Policy, excuses: Excuses) -> None:
        self._root, self._policy, self._excuses = target.root, policy, excuses
        self.project = Project(policy.settings, FolderTree(target.root, target.repo))

    def __call__(self, path: str) -> _Scanned:
        if self._policy.ignores(path):
            return _Scanned(skipped=self._policy.left_out(path))
        try:
            content = read_file(self._root / path)
            if content is None:
                return _Scanned(skipped=Skipped(path, "symbolic link"))
            is_test = self.project.is_test(path)
            skip = left_out_by_name(path) or left_out_by_content(path, content, is_test=is_test)
            return (
                self._search(content, skip) if skip else self._check(FileText(path, content.text))
            )
        except OSError as error:
            return _Scanned(skipped=unreadable(path, error))

    def _check(self, file: FileText) -> _Scanned:
        hits, skipped = hits_in_file(file, self.project)
        skipped = skipped or self._unread(file)
        release(file.path, file.text)
        if not hits:
            return _Scanned(skipped=skipped)
        suppressions = Suppressions(file)
        kept, excused = self._excuses.sift(
            describe(hits, file, self._policy.settings), suppressions
        )
        return _Scanned(kept, excused, skipped, suppressions.complaints())

    def _unread(self, file: FileText) -> Skipped | None:
        """A test in which no rule had anything to look at must still parse to count as checked."""
        try:
            if self.project.start_of_tests(file.path, file.text):
                gaps_in(file.path, file.text)
        except UnreadableError as error:
            return Skipped(file.path, str(error), unchecked=True)
        return unread_in_file(file.path, file.text, self.project)

    def _search(self, content: Content, skip: Skipped) -> _Scanned:
        path = skip.file
        findings, failure = search(path, content, (), self._policy.settings)
        # In a file that is no test, a scan only looks for secrets, and this search is all of that.
        if is_searchable(content) and not self.project.is_test(path):
            skip = skip._replace(unchecked=False)
        kept, excused = self._excuses.sift(findings, Suppressions(FileText(path, None)))
        return _Scanned(kept, excused, skip if skip.unchecked else failure or skip)


def _scan_all(scanner: _Scanner, paths: list[str]) -> Iterator[_Scanned]:
    if len(paths) < _FILES_FOR_WORKERS:
        return map(scanner, paths)
    from mihenk.review.workers import map_in_processes

    return map_in_processes(scanner, paths)
