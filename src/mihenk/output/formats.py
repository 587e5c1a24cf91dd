"""The formats of a review. Each is a module here with `render(review, view) -> str`.

They are reached only through `render`, so each gets a review that is already masked.
"""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from mihenk.findings import Finding, Severity, at_least
from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.review.result import Review
from mihenk.secrets import mask

FORMATS = {
    "text": "cards",
    "json": "review_json",
    "markdown": "markdown",
    "sarif": "sarif",
    "github": "github",
    "gitlab": "gitlab",
}

# Makes the command that would waive findings for one run, from their fingerprints.
Waiver = Callable[[list[str]], str]


class View(NamedTuple):
    """How people see a review. Formats for machines hold every finding."""

    style: Style = Style()
    min_severity: Severity = "info"
    waiver: Waiver | None = None
    is_brief: bool = False  # many findings are counted, and only the worst are shown
    may_be_for_agent: bool = False  # which is told to fix the cause, and never how to waive it

    def shown(self, review: Review) -> list[Finding]:
        return [f for f in review.findings if at_least(f.severity, self.min_severity)]


@masks_arguments
def render(name: str, review: Review, view: View) -> str:
    if waiver := view.waiver:  # its command repeats what the user typed
        view = view._replace(waiver=lambda fingerprints: mask(waiver(fingerprints)))
    text: str = import_module(f"mihenk.output.{FORMATS[name]}").render(review, view)
    return text
