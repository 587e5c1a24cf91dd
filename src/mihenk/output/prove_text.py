"""Proofs in the terminal."""

import textwrap
from collections import Counter

from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.prove.describe import describe, describe_reruns
from mihenk.prove.model import Report, Result
from mihenk.text import count, inert, one_line

_COLOURS = {"flaky": "red", "broken": "red", "failed": "red", "stable": "green", "passed": "green"}
_OUTPUT_LINES = 24


@masks_arguments
def render(report: Report, style: Style) -> str:
    blocks = [_proof(result, style) for result in report.results]
    outcomes: Counter[str] = Counter(result.outcome for result in report.results)
    outcomes["not checked"] = len(report.unchecked)
    total = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common() if number)
    if outcomes.total() > 1:
        blocks.append([style.paint(f"{total}.", "bold")])
    return "\n\n".join("\n".join(block) for block in blocks)


@masks_arguments
def render_replay(report: Report, style: Style) -> str:
    lines = []
    for result in report.results:
        runs = len(result.runs)
        if result.failures:
            lines += _card("failed", result, f"In run {runs}.", style, _output(result, None))
        else:
            lines += _card("passed", result, f"No failure in {count(runs, 'run')}.", style, [])
    return "\n".join(lines)


def _proof(result: Result, style: Style) -> list[str]:
    lines = _card(result.outcome, result, describe(result), style, _output(result, _OUTPUT_LINES))
    if result.reproduction:
        # The command is never wrapped, so that it can be copied.
        lines += ["", f"  {describe_reruns(result)}"]
        lines.append(f"  {style.paint(result.reproduction.command, 'cyan')}")
    return lines


def _card(word: str, result: Result, summary: str, style: Style, output: list[str]) -> list[str]:
    return [
        f"{style.paint(word.upper(), 'bold', _COLOURS[word])} {one_line(result.test.id)}",
        *(f"  {line}" for line in style.wrap(summary, 2)),
        *([""] if output else []),
        *(f"  {style.paint('│', 'dim')} {inert(line)}".rstrip() for line in output),
    ]


def _output(result: Result, most_lines: int | None) -> list[str]:
    """Runners put the message first or last, so it is the middle that is left out."""
    if not result.failures:
        return []
    lines = textwrap.dedent(result.failures[0].output).splitlines()
    if most_lines is None or len(lines) <= most_lines:
        return lines
    half = most_lines // 2
    return [*lines[:half], f"… {count(len(lines) - 2 * half, 'more line')}", *lines[-half:]]
