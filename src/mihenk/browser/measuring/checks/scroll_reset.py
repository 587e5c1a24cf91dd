"""`scroll-reset`: the action, begun further down, leaves the page at its top."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, Shown, blocked, judged
from mihenk.browser.recording.recording import Recording

_AT_THE_TOP = 1  # pixels


def measure(recording: Recording, _check: Check) -> Result:
    began, ended = recording.scrolled_from, recording.after.scroll
    if began is None or began.offset <= _AT_THE_TOP:
        return blocked(f"The action began at the top, so no reset could show. {_remedy(recording)}")
    reason = (
        f"Scrolled {began.offset:.0f} px before the action, {ended.element} ends at "
        f"{ended.offset:.0f} px."
    )
    return judged(
        ended.offset <= _AT_THE_TOP,
        reason,
        Figure(round(ended.offset), "px", "lower"),
        Shown(recording.before, ""),
        Shown(recording.after, ""),
    )


def _remedy(recording: Recording) -> str:
    if not any(step.kind == "scroll" and int(step.target) for step in recording.scenario.setup):
        return "Add `scroll: 1200` to the scenario's `setup`."
    if recording.before.scroll.reach <= _AT_THE_TOP:
        return "The page is too short to scroll: add a `setup` step that fills it."
    return (
        "The scroll in `setup` was undone to reach the control: make `scroll` the last step "
        "there, and act on something that stays in view, or with `press`."
    )
