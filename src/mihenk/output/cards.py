"""A review in the terminal: one card a finding, whoever found it, then the summary."""

from mihenk.findings import Finding, Fix, Proof
from mihenk.output.formats import View
from mihenk.output.labels import Labels
from mihenk.output.style import Style
from mihenk.review.result import Review
from mihenk.text import inert, one_line, shorten, split_lines

_COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "blue", "info": "cyan"}
_CODE_LINES = 6
# More than this is a job for a baseline, not for a command line.
_MOST_WAIVED = 12
_MOST_UNCOUNTED, _WORST = 12, 5


def render(review: Review, view: View) -> str:
    labels, shown = Labels(review.lang), view.shown(review)
    style, summary = view.style, _summary(review, view, labels, len(review.findings) - len(shown))
    if view.is_brief and len(shown) > _MOST_UNCOUNTED:
        from mihenk.output import overview

        counts = [overview.by_rule(shown, labels, style), overview.by_folder(shown, labels, style)]
        cards = [_card(finding, labels, style) for finding in overview.worst(shown, _WORST)]
        blocks = [summary, *counts, *cards, style.wrap(f"{labels('the rest', _WORST)}.")]
    else:
        blocks = [*(_card(finding, labels, style) for finding in shown), summary]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _card(finding: Finding, labels: Labels, style: Style) -> list[str]:
    colour = _COLOURS[finding.severity]
    bar = style.paint("│", colour)
    body = [
        *(style.paint(line, "bold") for line in style.wrap(one_line(finding.title), 2)),
        *_code(finding, style),
        *_paragraph(labels("why"), finding.description, style),
        *_paragraph(labels("evidence"), one_line(", ".join(map(str, finding.evidence))), style),
        *_paragraph(labels("fix"), finding.suggestion, style),
        *_replacement(finding.fix, style),
        *_proof(finding.proof, labels, style),
    ]
    notes = " · ".join([labels.origin(finding), *labels.remarks(finding), finding.fingerprint])
    # A path is never wrapped, so that a terminal or editor can open it.
    place = f"{finding.file}:{finding.line}".replace("\n", "\\n")
    severity = style.paint(labels.badge(finding.severity), "bold", colour)
    return [
        f"{style.paint('╭', colour)} {severity} {style.paint(place, 'cyan')}",
        *(f"{bar} {line}".rstrip() for line in body),
        f"{style.paint('╰', colour)} {style.paint(notes, 'dim')}",
    ]


def _dedented(code: str) -> list[str]:
    import textwrap

    return textwrap.dedent(code.expandtabs(4)).split("\n")


def _code(finding: Finding, style: Style) -> list[str]:
    if not finding.snippet:
        return []
    lines = _dedented(finding.snippet)
    digits = max(3, len(str(finding.line + _CODE_LINES)))
    rows = []
    for number, line in enumerate(lines[:_CODE_LINES], finding.line):
        mark = "-" if finding.removed else str(number) if finding.anchored else "?"
        code = shorten(inert(line), style.width - digits - 4)
        looks = ["red"] if finding.removed else []
        rows.append(f"{style.paint(mark.rjust(digits), 'dim')}  {style.paint(code, *looks)}")
    if len(lines) > _CODE_LINES:
        rows.append(style.paint("…".rjust(digits), "dim"))
    return rows


def _replacement(fix: Fix | None, style: Style) -> list[str]:
    if fix is None or not fix.text:
        return []
    lines = _dedented("\n".join(fix.lines))
    rows = [f"  +  {shorten(inert(line), style.width - 7)}" for line in lines[:_CODE_LINES]]
    more = [style.paint("  …", "dim")] if len(lines) > _CODE_LINES else []
    return [*(style.paint(row, "green") for row in rows), *more]


def _proof(proof: Proof | None, labels: Labels, style: Style) -> list[str]:
    if proof is None:
        return []
    lines = _paragraph(labels("proof"), f"{labels(proof.outcome)}. {proof.summary}", style)
    for line in split_lines((proof.edit or proof.output or "").expandtabs(4)):
        look = "dim" if not proof.edit else "red" if line.startswith("-") else "green"
        lines.append(style.paint(f"  {shorten(inert(line), style.width - 4)}", look))
    # A command is never wrapped, so that it can be pasted.
    return (
        [*lines, style.paint(f"$ {inert(proof.reproduce)}", "bold")] if proof.reproduce else lines
    )


def _paragraph(label: str, text: str, style: Style) -> list[str]:
    if not text:
        return []
    indent = len(label) + 2
    first, *rest = style.wrap(text, indent + 2)
    return [f"{style.paint(label + ':', 'dim')} {first}", *(" " * indent + line for line in rest)]


def _summary(review: Review, view: View, labels: Labels, hidden: int) -> list[str]:
    style = view.style

    def lines(statement: str | None, *looks: str) -> list[str]:
        wrapped = style.wrap(one_line(statement) + ".") if statement else []
        return [style.paint(line, *looks) for line in wrapped]

    is_clean = review.complete and not review.findings
    summary = lines(labels.total(review), "green" if is_clean else "bold")
    for statement in labels.details(review, hidden):
        summary += lines(statement, "dim")
    summary += lines(labels.incomplete(review), "yellow")
    summary += lines(labels.closed(review), "bold", "red")
    if view.may_be_for_agent and review.closing:
        summary += lines(labels("fix or ask"))
    elif view.waiver and 0 < len(review.closing) <= _MOST_WAIVED:
        command = view.waiver(review.to_waive)
        summary += [labels("waive"), "  " + inert(command)]
    return summary
