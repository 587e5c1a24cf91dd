"""A review as SARIF 2.1.0, with all that GitHub's code scanning demands beyond the schema."""

import json
import os
import re
from urllib.parse import quote

from mihenk import __version__
from mihenk.findings import Finding, Fix, Lines
from mihenk.output import markup
from mihenk.output.formats import View
from mihenk.output.labels import Labels
from mihenk.review.result import Review
from mihenk.rules.catalog import RULES, RuleText, examples_of, text_of
from mihenk.text import count, shorten

# GitHub refuses a run that has more. The most severe come first, so they are the ones kept.
MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1024
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note", "info": "note"}
_MODEL_TEXT = {
    "en": RuleText(
        "Defect reported by the model",
        "A model read the change and reported a concrete defect. It can be wrong.",
        {"default": "The result says what triggers the defect, and what goes wrong."},
        {"default": "Fix it or, if it is wrong, add the comment `mihenk-ignore[model]: reason`."},
    ),
    "tr": RuleText(
        "Modelin bildirdiği kusur",
        "Bir model değişikliği okudu ve somut bir kusur bildirdi. Yanılıyor olabilir.",
        {"default": "Sonuç, kusuru neyin tetiklediğini ve neyin ters gittiğini söyler."},
        {"default": "Düzeltin; yanlışsa `mihenk-ignore[model]: gerekçe` yorumunu ekleyin."},
    ),
}


def render(review: Review, _view: View) -> str:
    findings, labels = review.findings[:MOST_RESULTS], Labels(review.lang)
    rules = sorted({finding.rule or "model" for finding in findings})
    driver = {
        "name": "mihenk",
        "semanticVersion": __version__,
        "rules": [_rule(rule, review.lang) for rule in rules],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [_invocation(review, labels)],
        "results": [_result(finding, rules, labels) for finding in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: str, lang: str) -> dict[str, object]:
    labels, known = Labels(lang), RULES.get(rule)
    text = text_of(rule, lang) if known else _MODEL_TEXT[lang]
    advice = {labels("why"): text.description["default"], labels("fix"): text.suggestion["default"]}
    plain = [text.about, *(f"{label}: {words}" for label, words in advice.items())]
    rich = [text.about, *(f"**{label}:** {words}" for label, words in advice.items())]
    for example in examples_of(rule)[:1] if known else ():
        for name in ("before", "flagged", "quiet"):
            if code := getattr(example, name):
                rich += [f"**{labels(name)}:**", markup.fenced(code.strip("\n"))]
    return {
        "id": rule,
        "shortDescription": {"text": text.title},
        "fullDescription": {"text": shorten(text.about, _LONGEST_DESCRIPTION)},
        "help": {"text": "\n\n".join(plain), "markdown": "\n\n".join(rich)},
        "defaultConfiguration": {"level": _LEVELS[known.severity if known else "medium"]},
        "properties": {"tags": [known.family if known else "model"]},
    }


def _result(finding: Finding, rules: list[str], labels: Labels) -> dict[str, object]:
    rule = finding.rule or "model"
    place = {"artifactLocation": _artifact(finding.file), "region": _region(finding)}
    result: dict[str, object] = {
        "ruleId": rule,
        "ruleIndex": rules.index(rule),
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.title.rstrip('.')}. {labels.advice(finding)}".strip()),
        "locations": [{"physicalLocation": place}],
        # GitHub follows an alert from commit to commit by this key, and reads no other.
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.fingerprint}:1"},
        "fingerprints": {"mihenk/v1": finding.fingerprint},
        "properties": {"severity": finding.severity, "source": finding.source},
    }
    if finding.evidence:
        result["relatedLocations"] = [_related(lines) for lines in finding.evidence]
    if finding.fix:
        result["fixes"] = [_fix(finding, finding.fix)]
    return result


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(path))}


def _whole_lines(lines: Lines | Fix) -> dict[str, int]:
    """With no columns, a region stops short of its last line end."""
    return {"startLine": lines.line, "endLine": lines.line_end}


def _related(lines: Lines) -> dict[str, object]:
    place = {"artifactLocation": _artifact(lines.file), "region": _whole_lines(lines)}
    return {"physicalLocation": place}


def _fix(finding: Finding, fix: Fix) -> dict[str, object]:
    # A region of lines stops before its last line break, which a deletion must take too.
    region = _whole_lines(fix) | ({} if fix.text else {"endLine": fix.line_end + 1, "endColumn": 1})
    replacement = {"deletedRegion": region, "insertedContent": {"text": fix.text}}
    change = {"artifactLocation": _artifact(finding.file), "replacements": [replacement]}
    return {
        "description": _message(finding.suggestion or finding.title),
        "artifactChanges": [change],
    }


def _region(finding: Finding) -> dict[str, int]:
    """The lines that the snippet shows; with no such code, the point at the start of the line."""
    code = finding.snippet if finding.anchored and not finding.removed else None
    lines = (code or "").split("\n")[: finding.line_end - finding.line + 1] or [""]
    first = max(1, finding.line)
    return {
        "startLine": first,
        "startColumn": 1,
        "endLine": first + len(lines) - 1,
        "endColumn": len(lines[-1]) + 1,
    }


def _invocation(review: Review, labels: Labels) -> dict[str, object]:
    problems = [labels.incomplete(review)]
    if (beyond := len(review.findings) - MOST_RESULTS) > 0:
        problems.append(f"Left out, past the limit of a SARIF run: {count(beyond, 'finding')}")
    return {
        "executionSuccessful": review.complete,
        "toolExecutionNotifications": [
            {"level": "error", "message": _message(problem)} for problem in filter(None, problems)
        ],
    }


def _message(text: str) -> dict[str, str]:
    """Even in plain text SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    if "](" in text:
        text = re.sub(r"[\[\]\\]", r"\\\g<0>", text)
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", text)}
