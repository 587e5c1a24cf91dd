"""From the review benchmark's saved results and their labels to its table."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from bench.review_cases import MODES, Case, read_rows

NEAR = 10  # lines between a finding and the lines at fault
SERIOUS = ("critical", "high", "medium")
Finding = dict[str, Any]
Labels = dict[tuple[str, ...], str]


class Run(NamedTuple):
    case: Case
    findings: list[Finding]
    meta: dict[str, Any]
    seconds: float


def report(cases: list[Case], output: Path, labels_file: Path, everywhere: bool) -> Iterator[str]:
    """Each candidate that has no label, and then the tables."""
    labels = read_labels(labels_file)
    done = [case for case in cases if all(case.result_path(output, m).exists() for m in MODES)]
    runs = {mode: [load(case, output, mode) for case in done] for mode in MODES}
    # Sorted by key, and with no mode, so that whoever labels does not know which mode is judged.
    unlabelled = {
        key: f"unlabelled: {','.join(key)}\n  defect: {run.case.defect}\n  {describe(finding)}\n"
        for own in runs.values()
        for run in own
        for finding in run.findings
        if run.case.fix and (everywhere or is_near(finding, run.case))
        if (key := key_of(run.case, finding)) not in labels
    }
    yield from (unlabelled[key] for key in sorted(unlabelled))
    yield f"{len(done)} of {len(cases)} cases ran in every mode; {len(unlabelled)} to label\n"
    if done:
        yield "| | Diff alone | Tools | Tools and verification |\n|---|---|---|---|"
        for title, measure in measures(done, labels).items():
            yield f"| {title} | {' | '.join(str(measure(own)) for own in runs.values())} |"
    for same_case in zip(*runs.values(), strict=True):
        modes = [mode for mode, run in zip(MODES, same_case, strict=True) if hits(run, labels)]
        if 0 < len(modes) < len(MODES):
            case = same_case[0].case
            yield f"{case.repo} {case.commit[:12]}: found only by {', '.join(modes)}"


def measures(cases: list[Case], labels: Labels) -> dict[str, Callable[[list[Run]], object]]:
    def found(runs: list[Run], language: str = "") -> int:
        return sum(bool(hits(run, labels)) for run in runs if language in ("", run.case.language))

    def alarms(runs: list[Run]) -> list[int]:
        return [len(serious(run.findings)) for run in runs if not run.case.fix]

    def middle(value: Callable[[Run], float]) -> Callable[[list[Run]], str]:
        return lambda runs: f"{median(map(value, runs)):,.0f}"

    faulty = [case.language for case in cases if case.fix]
    return {
        f"Defects found, of {len(faulty)}": found,
        "Of those, as `medium` or worse": lambda runs: sum(
            bool(serious(hits(run, labels))) for run in runs
        ),
        **{
            f"In {name}, of {faulty.count(name)}": lambda runs, name=name: found(runs, name)
            for name in sorted(set(faulty))
        },
        "`medium` or worse on clean changes": lambda runs: sum(alarms(runs)),
        f"Clean changes with any, of {len(cases) - len(faulty)}": lambda runs: sum(
            map(bool, alarms(runs))
        ),
        "Findings that verification dropped": lambda runs: sum(r.meta["dropped"] for r in runs),
        "Findings left unverified": lambda runs: sum(r.meta["unverified"] for r in runs),
        "Look-ups, median": middle(lambda run: run.meta["lookups"]),
        "Input tokens, median": middle(lambda run: run.meta["usage"]["input_tokens"]),
        "Output tokens, median": middle(lambda run: run.meta["usage"]["output_tokens"]),
        "Seconds, median": middle(lambda run: run.seconds),
    }


def load(case: Case, output: Path, mode: str) -> Run:
    saved = json.loads(case.result_path(output, mode).read_bytes())
    seconds = saved["seconds"]
    if saved["relayed"] and mode == "verify":  # its review was played back, in no time
        seconds += load(case, output, "tools").seconds
    return Run(case, saved["review"]["findings"], saved["review"]["meta"], seconds)


def read_labels(path: Path) -> Labels:
    labels = {(r["repo"], r["commit"], r["finding"]): r["label"].lower() for r in read_rows(path)}
    if unknown := set(labels.values()) - {"same", "other"}:
        raise SystemExit(f"{path}: a label is same or other, not {', '.join(sorted(unknown))}")
    return labels


def key_of(case: Case, finding: Finding) -> tuple[str, ...]:
    """By its words: a fingerprint is shared by different claims about the same line."""
    words = "\n".join(finding[field] for field in ("file", "title", "description"))
    return case.repo, case.commit[:12], hashlib.sha256(words.encode()).hexdigest()[:8]


def hits(run: Run, labels: Labels) -> list[Finding]:
    return [f for f in run.findings if labels.get(key_of(run.case, f)) == "same"]


def serious(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding["severity"] in SERIOUS]


def is_near(finding: Finding, case: Case) -> bool:
    start, end = finding["line"], finding.get("line_end") or finding["line"]
    for place in case.places.split():
        path, _, lines = place.rpartition(":")
        first, last = map(int, lines.split("-"))
        if path == finding["file"] and start <= last + NEAR and end >= first - NEAR:
            return True
    return False


def describe(finding: Finding) -> str:
    return json.dumps("{file}:{line} {title}: {description}".format(**finding))
