"""Writes what the rules find in real work, a JSON object a line, to compare two versions by `diff`.

python -m bench.record_findings commits CLONES LIST.csv   the commits that it lists, reviewed
python -m bench.record_findings files CLONES [MOST]       the test files of every clone, scanned

CLONES has a clone of each repository at owner+name. It needs no working tree.
"""

import csv
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository, git_environment
from mihenk.git.revisions import Comparison
from mihenk.git.trees import StoredTree
from mihenk.review.describe import FileText, describe
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.review.rule_pass import hits_in_file
from mihenk.rules.rule import Project

FIELDS = ("rule", "severity", "file", "line", "line_end", "fingerprint", "description", "snippet")


def open_clone(clones: Path, name: str) -> Repository:
    folder = (clones / name.replace("/", "+")).resolve()
    return Repository(folder, folder, folder, "", git_environment(keep_location=False))


def in_one_commit(clones: Path, name: str, commit: str) -> tuple[Finding, ...]:
    change, options = Comparison((f"{commit}^",), commit), Options(use_model=False)
    try:
        return review(open_clone(clones, name), change, Policy(Settings()), options).findings
    except MihenkError as error:  # it is too large, or the clone lacks some of it
        print(f"{name} {commit}: {error}", file=sys.stderr)
        return ()


def in_commits(clones: Path, listed: Path) -> Iterator[tuple[str, str, Finding]]:
    with listed.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            name, commit = row["repository"], row["commit"]
            yield from ((name, commit, each) for each in in_one_commit(clones, name, commit))


def in_file(clones: Path, name: str, commit: str, path: str) -> list[Finding]:
    with Blobs(open_clone(clones, name)) as blobs:
        return _scanned(Project(Settings(), StoredTree(commit, blobs)), path)


def _scanned(project: Project, path: str) -> list[Finding]:
    file = FileText(path, project.tree.read(path))
    return describe(hits_in_file(file, project)[0], file, project.settings)


def in_files(clones: Path, most: int) -> Iterator[tuple[str, str, Finding]]:
    for name in sorted(each.name for each in clones.iterdir()):
        repo = open_clone(clones, name)
        with Blobs(repo) as blobs:
            project = Project(Settings(), StoredTree("HEAD", blobs))
            paths = filter(project.is_test, repo.names("ls-tree", "-rz", "--name-only", "HEAD"))
            for path in sorted(paths, key=lambda path: zlib.crc32(path.encode()))[:most]:
                yield from ((name, "HEAD", finding) for finding in _scanned(project, path))


def main() -> None:
    match sys.argv[1:]:
        case ["commits", clones, listed]:
            found = in_commits(Path(clones), Path(listed))
        case ["files", clones, *most]:
            found = in_files(Path(clones), int(most[0]) if most else sys.maxsize)
        case _:
            sys.exit(__doc__)
    for name, commit, finding in found:
        fields = {field: getattr(finding, field) for field in FIELDS}
        print(json.dumps({"repository": name, "commit": commit, **fields}), flush=True)


if __name__ == "__main__":
    main()
