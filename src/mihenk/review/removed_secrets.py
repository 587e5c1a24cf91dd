"""Secrets that one commit of a change adds and a later edit removes. The history keeps them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mihenk import secrets
from mihenk.findings import Finding, fingerprint
from mihenk.git import history
from mihenk.git.content import Blobs, Content, read_file
from mihenk.git.repository import Repository, split_names
from mihenk.git.revisions import WORKTREE, Comparison, empty_tree
from mihenk.git.trees import StoredTree
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.review.result import Excused, Review
from mihenk.review.secret_search import MAX_SEARCHED_BYTES, is_searchable
from mihenk.text import decode

_WORDS = {
    "en": (
        "Secret left in commit {}",
        "Removing it later is not enough: amend or rebase that commit. If it has been pushed, "
        "revoke the secret.",
    ),
    "tr": (
        "{} commit'inde kalan gizli bilgi",
        "Sonradan silmek yetmez: o commit'i amend ya da rebase ile düzeltin. Gönderildiyse gizli "
        "bilgiyi iptal edin.",
    ),
}
_SHALLOW = (
    "this clone is shallow, so the earlier commits of the change were not all searched for "
    "secrets. Run `git fetch --unshallow` (in CI, set fetch-depth: 0)."
)


class _Version(NamedTuple):
    commit: str
    path: str
    blob: str


def review_commits(
    repo: Repository, comparison: Comparison, policy: Policy, options: Options
) -> Review:
    """The review of a change whose commits are published one by one."""
    result = review(repo, comparison, policy, options)
    return with_removed_secrets(result, repo, comparison, policy, options)


def with_removed_secrets(
    result: Review, repo: Repository, comparison: Comparison, policy: Policy, options: Options
) -> Review:
    commits = history.commits_in(repo, comparison)
    cut = history.cut_off(repo).intersection(commits)
    # The last commit holds nothing that the end of the change lacks.
    earlier = [commit for commit in commits if commit not in cut and commit != comparison.target]
    findings: dict[str, Finding] = {}
    acceptable = set(result.acceptable)
    for commit, lines in _removed(repo, earlier, comparison, policy, options).items():
        # The commit's own review knows what excuses a secret there.
        parents = tuple(repo.text("rev-parse", f"{commit}^@").split()) or (empty_tree(repo),)
        narrowed = options._replace(wanted=lines.__contains__, use_model=False)
        there = review(repo, Comparison(parents, commit), policy, narrowed)
        for found in there.findings:
            if found.rule == "secret" and found.line in lines[found.file]:
                own = _in_history(found, commit, result.lang)
                findings.setdefault(own.fingerprint, own)
                if found.fingerprint in there.acceptable:
                    acceptable.add(own.fingerprint)
    baselined = policy.baseline.intersection(findings)
    accepted = options.accepted.intersection(findings) - baselined
    kept = (finding for key, finding in findings.items() if key not in baselined | accepted)
    return result._replace(
        findings=(*result.findings, *kept),
        excused=result.excused.plus(Excused(baselined=len(baselined), accepted=len(accepted))),
        acceptable=frozenset(acceptable),
        notices=(*result.notices, *([_SHALLOW] if cut else [])),
    )


def _in_history(finding: Finding, commit: str, lang: str) -> Finding:
    title, suggestion = _WORDS.get(lang, _WORDS["en"])
    return finding._replace(
        title=title.format(commit[:7]),
        suggestion=suggestion,
        # Not that of the line while it stood, or removing it would look like no change.
        fingerprint=fingerprint("secret", finding.file, "history", finding.fingerprint, 0),
        removed=True,
    )


def _removed(
    repo: Repository, commits: list[str], comparison: Comparison, policy: Policy, options: Options
) -> dict[str, dict[str, set[int]]]:
    """By commit and path, the first lines with a secret that neither end of the change has."""
    versions = [
        version
        for version in _versions(repo, commits, comparison.pathspecs)
        if options.wanted(version.path) and not policy.ignores(version.path)
    ]
    first: dict[str, tuple[_Version, list[int]]] = {}
    with Blobs(repo) as blobs:
        for version in versions:
            for value, lines in _secrets_in(blobs.read(version.blob)).items():
                first.setdefault(value, (version, lines))
        for path in {version.path for version in versions} if first else ():
            for side in (*comparison.bases, comparison.target):
                for value in _secrets_in(_content_at(blobs, side, path)):
                    first.pop(value, None)
    removed: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for version, lines in first.values():
        removed[version.commit][version.path].update(lines)
    return removed


def _versions(
    repo: Repository, commits: list[str], pathspecs: tuple[str, ...]
) -> Iterator[_Version]:
    """The files that each commit writes. A merge writes those that no parent has."""
    if not commits:
        return
    listing = ("diff-tree", "--stdin", "--root", "-r", "-c", "--raw", "-z", "--no-renames")
    listed = repo.run(*listing, "--", *pathspecs, stdin="\n".join([*commits, ""]).encode())
    fields, commit = iter(split_names(listed)), ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *modes_and_blobs, _status = field.lstrip(":").split()
        path, mode = next(fields), modes_and_blobs[len(modes_and_blobs) // 2 - 1]
        if mode.startswith("100"):
            yield _Version(commit, path, modes_and_blobs[-1])


def _content_at(blobs: Blobs, side: str, path: str) -> Content | None:
    if side != WORKTREE:
        return StoredTree(side, blobs).content(path)
    # A file that has only been taken out of git is no longer reviewed.
    is_tracked = blobs.read(f":0:{path}") is not None
    return read_file(blobs.repo.root / path) if is_tracked else None


def _secrets_in(content: Content | None) -> dict[str, list[int]]:
    """The lines of each, by its value."""
    found: dict[str, list[int]] = defaultdict(list)
    if content and is_searchable(content) and content.size <= MAX_SEARCHED_BYTES:
        is_plain = content.is_whole and not content.is_binary
        text = content.text if is_plain else decode(b"".join(content.chunks()).replace(b"\0", b""))
        line, position = 1, 0
        for secret in secrets.find(text):
            line, position = line + text.count("\n", position, secret.start), secret.start
            if not secret.placeholder:
                found[text[secret.start : secret.end]].append(line)
    return found
