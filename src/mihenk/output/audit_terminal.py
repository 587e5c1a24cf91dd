"""An audit in the terminal: one line an item, or its reason beneath it where that is too long."""

from mihenk.audit.results import Audit, Base, Change, GateResult, ItemResult, Status, Verdict
from mihenk.output import audit_words as words
from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.text import one_line

COLOURS = {Status.PASS: "green", Status.FAIL: "red", Status.BLOCKED: "yellow"}
_VERDICT_COLOURS = {
    Verdict.APPROVE: "green",
    Verdict.CHANGES_REQUESTED: "red",
    Verdict.BLOCKED: "yellow",
}
_OUTPUT_LINES = 8


@masks_arguments
def render(audit: Audit, title: str, report: str, style: Style, base: Base | None = None) -> str:
    earlier = None if base and base.error else base
    changes = earlier.changes(audit) if earlier else {}
    lines = [style.paint(one_line(title), "bold"), ""]
    for item in audit.items:
        lines += item_lines(item, style, changes.get(item.id))
    for gate in audit.gates:
        lines += gate_lines(gate, style, earlier.gate_change(gate) if earlier else None)
    verdict = f"{words.VERDICTS[audit.verdict]}."
    first, *rest = style.wrap(f"{verdict} {words.tally(audit)}")
    painted = style.paint(verdict, "bold", _VERDICT_COLOURS[audit.verdict])
    lines += ["", first.replace(verdict, painted), *rest]
    compared = [words.comparison(audit, base)] if base else []
    for note in (*words.cautions(audit, base), *compared, words.checker(audit, base)):
        lines += style.wrap(one_line(note))
    return "\n".join([*lines, f"Report: {style.paint(report, 'cyan')}", ""])


def item_lines(item: ItemResult, style: Style, change: Change | None = None) -> list[str]:
    judge = {"model": "Checker: ", "human": "Signed off: "}.get(item.source, "")
    return _entry(
        item.status, item.id, item.text + _note(change), one_line(judge + item.reason), style
    )


def gate_lines(gate: GateResult, style: Style, change: Change | None = None) -> list[str]:
    said = [line for line in gate.output.split("\n") if line.strip()][-_OUTPUT_LINES:]
    detail = "\n".join(said) if gate.status is Status.FAIL else ""
    return _entry(gate.status, "$", f"{gate.command} ({gate.reason}){_note(change)}", detail, style)


def _note(change: Change | None) -> str:
    return f" [{words.CHANGES[change]}]" if change else ""


def _entry(status: Status, label: str, text: str, detail: str, style: Style) -> list[str]:
    mark = f"{status.upper():7}"
    margin = " " * len(f"{mark} {label:>2}  ")
    first, *rest = style.wrap(one_line(text), len(margin))
    details = style.wrap(detail, len(margin)) if detail else []
    look = ("dim",) if status is Status.PASS else (COLOURS[status],)
    if not rest and len(details) == 1 and len(f"{margin}{first} – {details[0]}") <= style.width:
        first += " – " + style.paint(details.pop(), *look)
    return [
        f"{style.paint(mark, 'bold', COLOURS[status])} {label:>2}  {first}",
        *(margin + line for line in rest),
        *(margin + style.paint(line, *look) for line in details),
    ]
