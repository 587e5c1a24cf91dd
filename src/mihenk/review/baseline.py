"""The baseline: findings that a project has adopted as known, so that only new ones count."""

from collections.abc import Iterable
from pathlib import Path

from mihenk.config.settings import BASELINE_FILE, read_if_present
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.patterns import PathTest
from mihenk.storage import write_atomically

FORMAT_VERSION = 1

Entry = dict[str, str]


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
            "Mend it, or delete it and run `mihenk scan --update-baseline`.",
        ) from error


def update(root: Path, findings: Iterable[Finding], *, outdated: PathTest) -> int:
    """Record the findings in place of those of `outdated` files. Returns how many it holds."""
    import json

    entries = {
        entry["fingerprint"]: entry
        for entry in parse(read_if_present(root / BASELINE_FILE))
        # Only a review finds a model's findings, so their absence from a scan means nothing.
        if entry.get("rule") == "model" or not outdated(str(entry.get("file")))
    }
    for finding in findings:
        if finding.rule != "policy-changed":
            entries[finding.fingerprint] = {
                "fingerprint": finding.fingerprint,
                "rule": finding.rule or "model",
                "file": finding.file,
                "title": finding.title,
            }
    # One entry a line, in a fixed order, keeps diffs and merges small.
    ordered = sorted(entries.values(), key=lambda e: (str(e.get("file")), e["fingerprint"]))
    rows = ",".join(f"\n  {json.dumps(entry, ensure_ascii=False)}" for entry in ordered)
    text = f'{{"version": {FORMAT_VERSION}, "findings": [{rows}\n]}}\n'
    write_atomically(root / BASELINE_FILE, text)
    return len(entries)
