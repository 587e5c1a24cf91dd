"""`no-overflow`: the page is no wider than the screen, and no text is cut off without a sign."""

from mihenk.browser.check_syntax import Check
from mihenk.browser.evidence import Figure
from mihenk.browser.measuring.checks.result import Result, at_the_end, judged
from mihenk.browser.recording.recording import Recording
from mihenk.text import count, one_line, shorten

_SLACK = 1  # pixel, for rounding
_MOST_QUOTED = 3


def measure(recording: Recording, check: Check) -> Result:
    assert recording.end.overflow is not None
    excess, widest, unscaled, cuts = recording.end.overflow
    faults = []
    if excess > _SLACK:
        cause = f": `{widest}` reaches furthest" if widest else ""
        if unscaled:
            cause = ': it needs `<meta name="viewport" content="width=device-width">`'
        faults.append(f"The page is {excess:.0f} px wider than the screen{cause}.")
    if cuts:
        quoted = "; ".join(
            f'"{shorten(one_line(text), 50)}" by {f"`{by}`" if by else "the edge of the screen"}'
            for text, by in cuts[:_MOST_QUOTED]
        )
        faults.append(f"Text is cut off with no ellipsis in {count(len(cuts), 'place')}: {quoted}.")
    reason = " ".join(faults) or "The page does not scroll sideways, and no text is cut off."
    if excess > _SLACK:
        figure = Figure(round(excess), "px too wide", "lower")
    else:
        figure = Figure(len(cuts), "texts cut off", "lower")
    return judged(not faults, reason, figure, at_the_end(recording, check))
