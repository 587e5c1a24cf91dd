"""Looking for secrets in a file that is otherwise left out, a block at a time."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mihenk.changes import Skipped
from mihenk.config.settings import Settings
from mihenk.findings import Finding, fingerprint
from mihenk.git.content import Blobs, Content
from mihenk.git.entries import Entry
from mihenk.review.describe import FileText, describe
from mihenk.review.policy import Policy
from mihenk.review.reading import content_of
from mihenk.review.selection import unreadable
from mihenk.rules.catalog import severity_of
from mihenk.rules.rule import Hit
from mihenk.rules.secret import rule as secret
from mihenk.text import decode

MAX_SEARCHED_BYTES = 100 * 2**20
MOST_SECRETS = 1_000

_BLOCK = 2**20
# Each block is searched with this much of the one before, which is more than any key is long.
_OVERLAP = 2**14


class Search(NamedTuple):
    findings: Sequence[Finding] = ()
    failure: Skipped | None = None


def search_change(blobs: Blobs, entries: Sequence[Entry], policy: Policy) -> Search:
    """`entries` are one file's against each parent."""
    path, blob = entries[0].path, entries[0].new_blob
    earlier = [entry for entry in entries if not policy.ignores(entry.old_path)]
    if any(entry.old_blob == blob for entry in earlier):
        return Search()
    try:
        new = content_of(blobs, blob, path)
        olds = [content_of(blobs, entry.old_blob, entry.old_path) for entry in earlier]
        return search(path, new, list(filter(None, olds)), policy.settings) if new else Search()
    except OSError as error:
        return Search(failure=unreadable(path, error))


def search(path: str, new: Content, olds: Sequence[Content], settings: Settings) -> Search:
    """The secrets on lines that none of the old versions has."""
    if not severity_of("secret", path, settings) or not is_searchable(new):
        return Search()
    if new.size > MAX_SEARCHED_BYTES:
        reason = f"not searched for secrets: over the limit of {MAX_SEARCHED_BYTES >> 20} MiB"
        # An archive or a disk image can start as UTF-16 text does.
        return Search(failure=Skipped(path, reason, unchecked=not new.is_binary))
    if olds and not _may_add_one(path, new, olds[0]):
        return Search()
    found = _secrets_in(path, new)
    known: Counter[str] = Counter()
    for old in olds if found else ():
        if old.size <= MAX_SEARCHED_BYTES:
            known |= Counter(identity for _, identity in _secrets_in(path, old))
    findings = _described(found, known, settings)
    if len(found) > MOST_SECRETS:
        return Search(findings, Skipped(path, f"over {MOST_SECRETS:,} secrets", unchecked=True))
    return Search(findings)


def is_searchable(content: Content) -> bool:
    return not content.is_binary or content.is_wide_text


def _may_add_one(path: str, new: Content, old: Content) -> bool:
    """Most commits change a few lines of a long lock file, and only those need the patterns."""
    if max(new.size, old.size) > 4 * _BLOCK or new.is_binary or b"PRIVATE KEY" in new.data:
        return True
    lines, had = new.data.split(b"\n"), set(old.data.split(b"\n"))
    # A value's name may stand on the line above it.
    added = (lines[n - (n > 0) : n + 1] for n, line in enumerate(lines) if line not in had)
    return any(secret.check_file(path, decode(b"\n".join(chain.from_iterable(added)))))


def _secrets_in(path: str, content: Content) -> list[tuple[Hit, str]]:
    """Each with the fingerprint that it would have if the file were not left out."""
    found: dict[tuple[int, str], tuple[Hit, str]] = {}
    for offset, text in _blocks(content):
        hits = {(h.line, h.values["kind"]): h for h in secret.check_file(path, text)}
        block = FileText(path, text)
        for (line, kind), hit in hits.items():
            code = "".join(block.code(hit.line, hit.line_end).split())
            moved = hit._replace(line=line + offset, line_end=hit.line_end + offset)
            identity = fingerprint("secret", path, "", code, 0)
            earlier, its_identity = found.get((moved.line, kind), (None, identity))
            if earlier == moved and its_identity != identity:  # in two parts of one huge line
                identity = fingerprint("secret", path, its_identity, code, 0)
            found[moved.line, kind] = moved, identity
            if len(found) > MOST_SECRETS:
                return list(found.values())
    return list(found.values())


def _blocks(content: Content) -> Iterator[tuple[int, str]]:
    """Texts that overlap, each with the number of lines before it. Only a huge line is cut."""
    # Without its NUL bytes, the ASCII in UTF-16 or UTF-32 is plain text.
    chunks = (chunk.replace(b"\0", b"") for chunk in content.chunks())
    offset, before, pending = 0, "", ""
    for piece in codecs.iterdecode(chunks, "utf-8-sig", "replace"):
        pending += piece
        while len(pending) > _BLOCK:
            end = pending.rfind("\n", 0, _BLOCK) + 1 or _BLOCK
            text, pending = before + pending[:end], pending[end:]
            yield offset, text
            start = text.find("\n", -_OVERLAP) + 1
            before = text[start:] if start else text[-_OVERLAP:]
            offset += text.count("\n") - before.count("\n")
    yield offset, before + pending


def _described(
    found: list[tuple[Hit, str]], known: Counter[str], settings: Settings
) -> list[Finding]:
    """With no snippet: what is safe to show of a line is only known from the whole file."""
    findings = []
    seen: Counter[str] = Counter()
    for hit, identity in found:
        earlier = seen[identity]
        seen[identity] += 1
        if earlier >= known[identity]:
            [finding] = describe([hit], FileText(hit.path, None), settings)
            own = fingerprint("secret", hit.path, "", identity, earlier) if earlier else identity
            findings.append(finding._replace(fingerprint=own))
    return findings
