"""`accessible [SELECTOR]`: axe-core finds no serious or critical violation."""

from collections import Counter

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, at_the_end, judged, matches_nothing
from mihenk.browser.recording.recording import Recording
from mihenk.text import count


def measure(recording: Recording, check: Check) -> Result:
    selector, shown = check.selector, at_the_end(recording, check)
    if selector and "" not in (states := recording.end.states[selector]):
        if not states:
            return matches_nothing(recording, check)
        return judged(False, f"`{selector}` is {states[0]}, so nobody can use it.", None, shown)
    violations = recording.end.violations[selector]
    figure = Figure(len(violations), "violations", "lower")
    if not violations:
        return judged(True, "axe-core finds no serious or critical violation.", figure, shown)
    rules = Counter(violation.rule for violation in violations)
    reason = f"axe-core finds {count(len(violations), 'serious or critical violation')}."
    for rule, number in rules.items():
        first = next(violation for violation in violations if violation.rule == rule)
        more = f" and {number - 1} more" if number > 1 else ""
        # Only this rule's message has figures to act on.
        what = first.detail if rule == "color-contrast" else first.help
        reason += f" `{rule}` on `{first.element}`{more}: {what}."
    return judged(False, reason, figure, shown)
