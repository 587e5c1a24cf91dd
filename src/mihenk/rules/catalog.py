"""Every rule, and the text and examples in its folder's `text.toml`."""

from importlib import import_module
from typing import Any, NamedTuple, get_args

from mihenk.config import keys
from mihenk.config.settings import Settings
from mihenk.data_files import read_toml
from mihenk.findings import Severity
from mihenk.patterns import matcher
from mihenk.rules.rule import Family, Rule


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


def package_of(rule: str) -> str:
    return f"mihenk.rules.{rule.replace('-', '_')}"


def _by_family() -> dict[str, Rule]:
    rules = [(name, import_module(package_of(name)).RULE) for name in keys.RULES]
    return dict(sorted(rules, key=lambda each: get_args(Family).index(each[1].family)))


RULES = _by_family()


def severity_of(rule: str, path: str, settings: Settings) -> Severity | None:
    """The rule's severity for this file, or None where it is off."""
    if RULES[rule].family == "flaky" and not settings["review.flaky"]:
        return None
    if RULES[rule].family == "loop":  # the work that is judged has no say in these
        return RULES[rule].severity
    level = settings[f"rules.{rule}.severity"] or RULES[rule].severity
    for pattern, level_there in settings[f"rules.{rule}.paths"].items():
        if matcher([pattern])(path):
            level = level_there
    return None if level == "off" else level


def text_of(rule: str, lang: str) -> RuleText:
    return RuleText(**_page(rule)[lang])


def examples_of(rule: str) -> list[Example]:
    return [Example(**example) for example in _page(rule).get("examples", [])]


def _page(rule: str) -> dict[str, Any]:
    return read_toml(f"{keys.RULES_FOLDER}/{rule.replace('-', '_')}/text.toml")
