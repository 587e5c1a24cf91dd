"""A review as JSON, schema 1."""

import time
from collections.abc import Iterable

from mihenk.changes import Skipped
from mihenk.findings import Finding
from mihenk.output.formats import View
from mihenk.output.json import unmasked_document
from mihenk.review.result import ModelRun, Review


def render(review: Review, _view: View) -> str:
    return unmasked_document(fields_of(review))


def fields_of(review: Review) -> dict[str, object]:
    run = review.model or ModelRun("", "")
    meta = {
        **meta_fields(run, review.lang, (*review.skipped, *review.unread)),
        "latency_ms": round(review.seconds * 1000),
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        **review.excused._asdict(),
        "added_suppressions": review.added_suppressions,
        "complete": review.complete,
        "mode": run.mode,
        "lookups": run.lookups,
        "capped": run.is_capped,
        "dropped": run.dropped,
        "unverified": run.unverified,
    }
    if review.challenge is not None:
        meta["challenge"] = review.challenge._asdict()
    if run.error:
        meta["error"] = {"message": run.error.message, "hint": run.error.hint}
    findings = [finding_fields(finding) for finding in review.findings]
    return {"content": run.unparsed, "summary": {}, "findings": findings, "meta": meta}


def meta_fields(run: ModelRun, lang: str, skipped: Iterable[Skipped]) -> dict[str, object]:
    """What a review and a summary both say of themselves."""
    tokens = run.usage._asdict()
    return {
        "provider": run.provider,
        "model": run.model,
        "lang": lang,
        "cost_usd": tokens.pop("cost_usd"),
        "usage": tokens,
        "cached": run.cached,
        "skipped": [{"file": skip.file, "reason": skip.reason} for skip in skipped],
    }


def finding_fields(finding: Finding) -> dict[str, object]:
    fields = finding._asdict()
    fields["proof"] = finding.proof and finding.proof._asdict()
    fields["evidence"] = [lines._asdict() for lines in finding.evidence]
    fields["fix"] = finding.fix and finding.fix._asdict()
    return {name: value for name, value in fields.items() if value is not None or name == "rule"}
