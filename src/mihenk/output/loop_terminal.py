"""A run in the terminal: its items by rounds, what is still open, and what to do next."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from mihenk.audit.results import Status
from mihenk.loop.record import Round, Run, Stop
from mihenk.loop.store import RunFolder
from mihenk.loop.trend import Mark
from mihenk.output import audit_terminal, loop_decisions
from mihenk.output import loop_words as words
from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.text import inert, one_line, shorten

_MARKS = {
    Mark.PASS: ("✓", "green"),
    Mark.FAIL: ("✗", "red"),
    Mark.BLOCKED: ("?", "yellow"),
    Mark.REGRESSED: ("↓", "red"),
    Mark.SIGNED_OFF: ("S", "green"),
    Mark.UNJUDGED: ("·", "dim"),
}
_COLOURS = {Stop.APPROVED: "green", Stop.BLOCKED: "yellow", Stop.PAUSED: "yellow"}
_MOST_COLUMNS = 12
_MOST_FINDINGS = 10
_MOST_DIFF_LINES = 80
_LOOKS = {"added": "green", "removed": "red", "file": "bold"}


@masks_arguments
def render(run: Run, report: Path, style: Style) -> str:
    blocks = [
        [style.paint(line, "bold") for line in style.wrap(shorten(one_line(run.task), 200))],
        _table(run, style),
        _still_open(run.head, style) if run.rounds else [],
        _edits(run.head, style),
        _ending(run, style),
        [f"Report: {style.paint(str(report), 'cyan')}"],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


@masks_arguments
def listing(runs: Sequence[tuple[RunFolder, Run]], style: Style) -> str:
    if not runs:
        return 'No runs yet. Start one: mihenk loop RUBRIC.md --task "What to do"'
    width = max(len(run.id) for _, run in runs)
    return "\n".join(
        f"{style.paint(run.id.ljust(width), 'bold')}  {words.state(run, folder):11}  "
        f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}  {words.spending(run)[:-1]}"
        for folder, run in runs
    )


def _table(run: Run, style: Style) -> list[str]:
    rows = [row for row in words.table(run) if not row.is_dropped]
    labels = [f" {round_.label:>2}" for round_ in words.judged(run)][-_MOST_COLUMNS:]
    room = max(12, style.width - 4 - len("".join(labels)))
    room = min(room, max((len(one_line(row.text)) for row in rows), default=0))
    lines = [style.paint(" " * (room + 4) + "".join(labels), "dim")]
    for row in rows:
        cells = (
            " " * (len(label) - 1) + (style.paint(*_MARKS[mark]) if mark else " ")
            for label, mark in zip(labels, row.marks[-_MOST_COLUMNS:], strict=True)
        )
        lines.append(f"{row.label:>2}  {shorten(one_line(row.text), room):{room}}{''.join(cells)}")
    used = {mark for row in rows for mark in row.marks}
    legend = "  ".join(f"{sign} {mark}" for mark, (sign, _) in _MARKS.items() if mark in used)
    return [*lines, style.paint(f"    {legend}", "dim")] if rows else []


def _still_open(round_: Round, style: Style) -> list[str]:
    lines = []
    for item in (item for item in round_.audit.items if item.status is Status.FAIL):
        lines += audit_terminal.item_lines(item, style)
    for gate in (gate for gate in round_.audit.gates if gate.status is Status.FAIL):
        lines += audit_terminal.gate_lines(gate, style)
    for finding in round_.closing[:_MOST_FINDINGS]:
        said = f"{finding.file}:{finding.line} {finding.title}. {finding.description}"
        first, *rest = style.wrap(one_line(said), 12)
        lines += [
            f"{style.paint('REVIEW', 'bold', 'red')}      {first}",
            *(" " * 12 + x for x in rest),
        ]
    return lines


def _edits(round_: Round, style: Style) -> list[str]:
    diff = round_.unsigned_edits.diff if round_.unsigned_edits else ""
    return [
        "  " + style.paint(inert(line), _LOOKS.get(kind, "dim"))
        for kind, line in words.diff_lines(diff, _MOST_DIFF_LINES, round_.commit)
        if kind != "dim" and not line.startswith("index ")
    ]


def _ending(run: Run, style: Style) -> list[str]:
    ending, headline = run.ending, f"{words.headline(run)}."
    first, *rest = style.wrap(f"{headline} {one_line(ending.message) if ending else ''}")
    colour = _COLOURS.get(ending.stop, "red") if ending else "yellow"
    lines = [first.replace(headline, style.paint(headline, "bold", colour), 1), *rest]
    for sentence in loop_decisions.sentences(run):
        lines += style.wrap(one_line(sentence))
    lines.append(style.paint(words.spending(run), "dim"))
    # A command is never wrapped, so that it can be pasted.
    lines += [one_line(hint) for hint in ending.hint.split("\n") if hint] if ending else []
    if handover := words.handover(run):
        lines += [handover[0], f"  {style.paint(handover[1], 'bold')}"]
    return lines
