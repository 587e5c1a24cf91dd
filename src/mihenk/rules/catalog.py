"""Every rule's family and default severity, and its text and examples from `text/<id>.toml`."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mihenk.config.settings import Settings
from mihenk.findings import Severity
from mihenk.patterns import matcher


class Rule(NamedTuple):
    family: Literal["flaky", "weakened", "run", "other"]
    severity: Severity


class RuleText(NamedTuple):
    title: str
    # What the rule finds and what it leaves alone, for the reference.
    about: str
    # Why it matters, and what to write instead. Each has a `default` with no placeholder.
    description: dict[str, str]
    suggestion: dict[str, str]


class Example(NamedTuple):
    """`flagged` draws the finding and `quiet` does not, as the file `path` that was `before`."""

    path: str
    flagged: str
    quiet: str
    before: str | None = None


RULES = {
    "hard-sleep": Rule("flaky", "medium"),
    "unseeded-random": Rule("flaky", "low"),
    "brittle-selector": Rule("flaky", "low"),
    "time-dependency": Rule("flaky", "low"),
    "over-mock": Rule("flaky", "low"),
    "missing-await": Rule("flaky", "medium"),
    "short-timeout": Rule("flaky", "low"),
    "skipped-test": Rule("weakened", "medium"),
    "focused-test": Rule("weakened", "medium"),
    "deleted-test": Rule("weakened", "medium"),
    "weakened-assertion": Rule("weakened", "medium"),
    "added-retry": Rule("weakened", "medium"),
    "narrowed-tests": Rule("weakened", "medium"),
    "policy-changed": Rule("weakened", "medium"),
    "failing-test": Rule("run", "high"),
    "hidden-failure": Rule("run", "high"),
    "untested-change": Rule("run", "medium"),
    "secret": Rule("other", "high"),
    "added-suppression": Rule("other", "info"),
}


def severity_of(rule: str, path: str, settings: Settings) -> Severity | None:
    """The rule's severity for this file, or None where it is off."""
    if RULES[rule].family == "flaky" and not settings["review.flaky"]:
        return None
    level = settings[f"rules.{rule}.severity"] or RULES[rule].severity
    for pattern, level_there in settings[f"rules.{rule}.paths"].items():
        if matcher([pattern])(path):
            level = level_there
    return None if level == "off" else level


def text_of(rule: str, lang: str) -> RuleText:
    return RuleText(**_page(rule)[lang])


def examples_of(rule: str) -> list[Example]:
    return [Example(**example) for example in _page(rule).get("examples", [])]


@cache
def _page(rule: str) -> dict[str, Any]:
    import tomllib

    with (Path(__file__).parent / "text" / f"{rule}.toml").open("rb") as file:
        return tomllib.load(file)
