"""The baseline: findings that a project has adopted as known, so that only new ones count."""

from collections.abc import Callable, Iterable
from pathlib import Path

from mihenk.config.settings import BASELINE_FILE, read_if_present
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.storage import locked, project_file, rewrite

FORMAT_VERSION = 1

Entry = dict[str, str]
EntryTest = Callable[[Entry], bool]


def parse(text: str | None) -> list[Entry]:
    if not text or text.isspace():
        return []
    import json

    try:
        document = json.loads(text)
        if document["version"] != FORMAT_VERSION:
            raise MihenkError(
                f"{BASELINE_FILE} has version {document['version']!r}, and this mihenk reads "
                f"version {FORMAT_VERSION}",
                "Upgrade mihenk.",
            )
        return [
            {**entry, "fingerprint": str(entry["fingerprint"])} for entry in document["findings"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise MihenkError(
            f"{BASELINE_FILE} is not a baseline ({type(error).__name__}: {error})",
            "Fix it, or delete it and run `mihenk scan --update-baseline`.",
        ) from error


def update(root: Path, findings: Iterable[Finding], *, outdated: EntryTest) -> int:
    """Record the findings in place of the `outdated` entries. Returns how many it then holds."""
    file = project_file(root, BASELINE_FILE)
    with locked(file):
        entries = {e["fingerprint"]: e for e in parse(read_if_present(file)) if not outdated(e)}
        for finding in findings:
            if finding.rule != "policy-changed":
                entries[finding.fingerprint] = {
                    "fingerprint": finding.fingerprint,
                    "rule": finding.rule or "model",
                    "file": finding.file,
                    "title": finding.title,
                }
        rewrite(file, _text_of(entries.values()))
    return len(entries)


def _text_of(entries: Iterable[Entry]) -> str:
    import json

    # One entry a line, in a fixed order, keeps diffs and merges small.
    ordered = sorted(entries, key=lambda e: (str(e.get("file")), e["fingerprint"]))
    rows = ",".join(f"\n  {json.dumps(entry, ensure_ascii=False)}" for entry in ordered)
    return f'{{"version": {FORMAT_VERSION}, "findings": [{rows}\n]}}\n'
