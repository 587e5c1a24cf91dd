"""Proofs in the terminal."""

import textwrap
from collections import Counter

from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.prove.describe import describe, describe_hunt, describe_past, describe_reruns
from mihenk.prove.model import Report, Result
from mihenk.text import count, inert, one_line

_COLOURS = {"flaky": "red", "broken": "red", "failed": "red", "stable": "green", "passed": "green"}
_OUTPUT_LINES = 24


@masks_arguments
def render(report: Report, style: Style) -> str:
    blocks = [_history(report, style)] if report.history else []
    is_hunt = report.whole_runs is not None
    blocks += [_proof(each, style) for each in report.results if each.failures or not is_hunt]
    outcomes: Counter[str] = Counter(result.outcome for result in report.results)
    outcomes["not checked"] = len(report.unchecked)
    total = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common() if number)
    if outcomes.total() > 1 or is_hunt:
        hunt = style.wrap(describe_hunt(report), 0) if is_hunt else []
        blocks.append([style.paint(f"{total}.", "bold"), *hunt])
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


def _history(report: Report, style: Style) -> list[str]:
    lines = [style.paint("Passed and failed in past runs:", "bold")]
    for past in report.history:
        name = past.tests[0] if len(past.tests) == 1 else past.name
        lines.append(f"  {one_line(name)}  {style.paint(describe_past(past), 'dim')}")
    return lines


def _proof(result: Result, style: Style) -> list[str]:
    lines = _card(result.outcome, result, describe(result), style, _output(result, _OUTPUT_LINES))
    if result.reproduction:
        # The command is never wrapped, so that it can be copied.
        lines += ["", f"  {describe_reruns(result)}"]
        lines.append(f"  {style.paint(inert(result.reproduction.command), 'cyan')}")
        if plain := result.reproduction.plain:
            lines += ["", "  Or without mihenk:", f"  {style.paint(inert(plain), 'cyan')}"]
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
