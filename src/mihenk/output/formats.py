"""The formats of a review. Each is a module here with `render(review, view) -> str`."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from mihenk.findings import Finding, Severity, at_least
from mihenk.output.style import Style
from mihenk.review.result import Review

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

    def shown(self, review: Review) -> list[Finding]:
        return [f for f in review.findings if at_least(f.severity, self.min_severity)]


def render(name: str, review: Review, view: View) -> str:
    text: str = import_module(f"mihenk.output.{FORMATS[name]}").render(review, view)
    return text
