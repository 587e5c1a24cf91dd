"""Paths and findings that a change takes out of review: the ignore file and the baseline."""

from collections.abc import Iterator
from contextlib import suppress

from mihenk.changes import Change, FileChange, Tree
from mihenk.config.settings import BASELINE_FILE, IGNORE_FILES
from mihenk.rules.comparing.places import added_line, removal, texts_under
from mihenk.rules.policy_changed.patterns import newly_matched
from mihenk.rules.rule import Hit
from mihenk.text import one_line, shorten, split_lines

RULE = "policy-changed"


def wider_ignores(file: FileChange, change: Change) -> Iterator[Hit]:
    """Only the first ignore file that exists counts, so deleting one can wake the other."""
    patterns = newly_matched(_ignored_in(change.before), _ignored_in(change.after))
    if not patterns:
        return
    if file.added and patterns[0] in (file.new_text or ""):
        line = added_line(file, 1, patterns[0])
        hit = Hit(RULE, file.path, line, line)
    else:
        hit = removal(RULE, file, 1, patterns[0])
    setting = shorten(one_line(", ".join(patterns)), 80)
    yield hit._replace(scope=" ".join(patterns), description="ignore", values={"setting": setting})


def longer_baseline(file: FileChange) -> Iterator[Hit]:
    was, now = map(_fingerprints, texts_under(BASELINE_FILE, file))
    if added := sorted(now - was):
        line = added_line(file, 1, added[0])
        values = {"count": f"{len(added):,}"}
        yield Hit(RULE, file.path, line, line, " ".join(added), "baseline", values=values)


def _ignored_in(tree: Tree) -> list[str]:
    text = next((text for text in map(tree.read, IGNORE_FILES) if text is not None), "")
    return [line.rstrip() for line in split_lines(text) if line.strip() and line[0] != "#"]


def _fingerprints(text: str | None) -> set[str]:
    import json

    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return {str(entry["fingerprint"]) for entry in json.loads(text or "")["findings"]}
    return set()
