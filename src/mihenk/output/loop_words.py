"""The words and the table that a run's reports share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mihenk.audit.results import Status
from mihenk.loop import trend
from mihenk.loop.record import Round, Run, Step, Stop
from mihenk.loop.store import RunFolder
from mihenk.loop.trend import Mark
from mihenk.output.audit_words import VERDICTS, spent
from mihenk.providers.usage import Usage
from mihenk.text import count, split_lines

STOPS = {
    Stop.APPROVED: "Approved",
    Stop.MAX_ROUNDS: "Out of rounds",
    Stop.NO_PROGRESS: "No progress",
    Stop.BUDGET: "Out of budget",
    Stop.ERROR: "Stopped by an error",
    Stop.BLOCKED: "Blocked",
    Stop.PAUSED: "Paused",
}
LEGEND = {
    Mark.PASS: "passed",
    Mark.FAIL: "failed",
    Mark.REGRESSED: "regression: it had passed",
    Mark.BLOCKED: "blocked: it needs a person",
    Mark.SIGNED_OFF: "signed off by a person",
    Mark.UNJUDGED: "not judged: the checker was not asked",
}
_RESUME = r"(?<!`)mihenk loop --resume(?: [\w:-]+)+"
_LINE_KINDS = (("diff ", "file"), ("+++", "dim"), ("---", "dim"), ("+", "added"), ("-", "removed"))


class Row(NamedTuple):
    label: str
    text: str
    marks: list[Mark | None]  # one for each of `judged`; None where the rubric lacked it
    is_dropped: bool = False  # the latest rubric no longer has it, in these words


class _Cell(NamedTuple):
    label: str
    text: str
    mark: Mark


def judged(run: Run) -> list[Round]:
    return [round_ for round_ in run.history if round_.audit.items]


def table(run: Run) -> list[Row]:
    """Items and gates, then the review. Those that a changed rubric dropped stay in sight."""
    rounds = judged(run)
    if not rounds:
        return []
    items = _rows(rounds, lambda round_: _item_marks(run, round_))
    gates = _rows(rounds, _gate_marks)
    review = [None if r is run.start else Mark.FAIL if r.closing else Mark.PASS for r in rounds]
    reruns = Row("", "With tests and scripts as they were", list(map(_rerun_mark, rounds)))
    rows = [*items, *gates, Row("", "Review of the change", review)]
    return [*rows, reruns] if any(reruns.marks) else rows


def outcome(run: Run, round_: Round) -> str:
    """Such as `round 2: changes requested; item 4 fails; regression: item 3`."""
    marks = {item.id: trend.mark_of(run, round_, item) for item in round_.audit.items}
    failed = [item.id for item in round_.audit.items if item.status is Status.FAIL]
    blocked = [id_ for id_, mark in marks.items() if mark is Mark.BLOCKED]
    gates = [f"`{gate.command}`" for gate in round_.audit.gates if gate.status is Status.FAIL]
    rules = dict.fromkeys(finding.rule or "" for finding in round_.closing)
    edits = round_.unsigned_edits
    parts = (
        ("failed", [*map("item {}".format, failed), *gates, *rules]),
        ("blocked", [f"item {id_}" for id_ in blocked]),
        ("passes only with its edits to", [*edits.files] if edits else []),
        ("regression", [f"item {id_}" for id_ in trend.regressions(run, round_)]),
    )
    details = [f"{word}: {', '.join(named)}" for word, named in parts if named]
    verdict = "measured" if round_ is run.start else VERDICTS[round_.verdict].lower()
    return "; ".join([f"{round_.name}: {verdict}", *details])


def state(run: Run, folder: RunFolder) -> str:
    return run.ending.stop if run.ending else "running" if folder.is_busy else "interrupted"


def headline(run: Run) -> str:
    return STOPS[run.ending.stop] if run.ending else "Not finished"


def spending(run: Run) -> str:
    usage = Usage()
    for round_ in run.history:
        usage = usage.plus(round_.usage)
    builds = sum(round_.build is not None for round_ in run.history)
    return f"{count(builds, 'round')}, {duration(run.seconds)}, {cost(usage)}."


def cost(usage: Usage) -> str:
    return spent(usage) if usage.input_tokens + usage.output_tokens else "no model billed"


def cost_by_role(round_: Round) -> str:
    """With the calls that failed, which an audit does not hold."""
    totals: dict[str, Usage] = {}
    for charge in round_.charges:
        totals[charge.role] = totals.get(charge.role, Usage()).plus(charge.usage)
    return " ".join(f"{role.capitalize()}: {cost(usage)}." for role, usage in totals.items())


def next_steps(hint: str) -> list[str]:
    """The lines of an ending's hint, with backticks round the commands."""
    lines = (re.sub(_RESUME, r"`\g<0>`", line.strip()) for line in hint.split("\n"))
    return [line for line in lines if line]


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def handover(run: Run) -> tuple[str, str] | None:
    """What to say of the best round, and the command that takes it or shows it."""
    best = trend.best(run)
    if best is None:
        return None
    if run.ending and run.ending.stop is Stop.APPROVED:
        said = "Nothing was merged or pushed. To take the change"
        if any(found.rule == "secret" for round_ in run.rounds for found in round_.findings):
            return (
                f"{said} without the round that holds a secret:",
                f"git merge --squash {run.branch}",
            )
        return f"{said}:", f"git merge {run.branch}"
    if best.unsigned_edits and not best.has_failure:
        return "To see the whole change:", f"git diff {run.start.commit[:12]} {best.commit[:12]}"
    said = (
        f"The best is {best.name}, with {count(len(trend.failures(best)), 'failure')}. To see it:"
    )
    return said, f"git diff {run.start.commit[:12]} {best.commit[:12]}"


def diff_lines(diff: str, most: int, commit: str) -> list[tuple[str, str]]:
    """Each line with its kind."""
    lines = split_lines(diff)
    if len(lines) > most:
        lines[most:] = [f"… the rest is in: git show {commit[:12]}"]
    return [
        (next((kind for sign, kind in _LINE_KINDS if line.startswith(sign)), ""), line)
        for line in lines
    ]


def is_finished(round_: Round) -> bool:
    return round_.step is Step.DONE


def _rows(rounds: list[Round], cells_of: Callable[[Round], Iterable[_Cell]]) -> list[Row]:
    """A changed rubric may renumber items, so one is known by its text and its turn among twins."""
    rows: dict[tuple[str, int], Row] = {}
    for place, round_ in reversed(list(enumerate(rounds))):
        seen: Counter[str] = Counter()
        for label, text, mark in cells_of(round_):
            seen[text] += 1
            is_dropped = round_.rubric != rounds[-1].rubric
            row = Row("" if is_dropped else label, text, [None] * len(rounds), is_dropped)
            rows.setdefault((text, seen[text]), row).marks[place] = mark
    return list(rows.values())


def _item_marks(run: Run, round_: Round) -> Iterable[_Cell]:
    return (_Cell(i.id, i.text, trend.mark_of(run, round_, i)) for i in round_.audit.items)


def _rerun_mark(round_: Round) -> Mark | None:
    if not (rerun := round_.rerun):
        return None
    return Mark.PASS if not rerun.failed else Mark.SIGNED_OFF if rerun.signed_off else Mark.BLOCKED


def _gate_marks(round_: Round) -> Iterable[_Cell]:
    return (_Cell("$", gate.command, Mark(gate.status)) for gate in round_.audit.gates)
