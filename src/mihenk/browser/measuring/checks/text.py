"""`text "WORDS" [SELECTOR]`: a person can read every letter of the words, in an element."""

from difflib import SequenceMatcher

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import (
    Result,
    at_the_end,
    if_passing,
    judged,
    matches_nothing,
    unmeasured,
    why_unseen,
)
from mihenk.browser.recording.readings import Showing
from mihenk.browser.recording.recording import Recording
from mihenk.text import shorten

_LONGEST_QUOTE = 200


def measure(recording: Recording, check: Check) -> Result:
    matches, sight, texts = recording.end.sightings[check.text]
    words, selector = f'"{check.words}"', f"`{check.selector}`"
    hint = if_passing(recording, f"text={check.words}")
    if not matches:
        missing = matches_nothing(recording, check)
        return missing._replace(reason=missing.reason + hint)
    if sight.showing is Showing.UNKNOWN:
        return unmeasured(
            f"{selector} holds {words}, but it is not known whether they are in view."
        )
    if sight.showing is Showing.SEEN:
        reason = f"{words} can be read in {selector}."
    elif sight.showing is not Showing.ABSENT:
        state = why_unseen(sight._replace(paints=False))
        reason = f"{selector} holds {words}, but all or part of that text is {state}."
    elif texts:
        reason = f'{selector} does not say {words}. It says "{_nearest(check.words, texts)}".'
    else:
        reason = f"{selector} does not say {words}. It shows no text."
    if sight.showing in (Showing.ABSENT, Showing.NOT_DISPLAYED, Showing.TRANSPARENT):
        reason += hint
    return judged(sight.showing is Showing.SEEN, reason, None, at_the_end(recording, check))


def _nearest(words: str, texts: tuple[str, ...]) -> str:
    """Of a long text, the part that is most like the words."""
    text = '", "'.join(texts)
    alike = SequenceMatcher(None, text.lower(), words.lower()).find_longest_match()
    start = max(0, min(alike.a - _LONGEST_QUOTE // 3, len(text) - _LONGEST_QUOTE))
    return ("…" if start else "") + shorten(text[start:], _LONGEST_QUOTE)
