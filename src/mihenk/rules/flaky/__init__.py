"""The rules that find what makes a test flaky. Each reads one whole file."""

from mihenk.languages import language_of
from mihenk.rules.catalog import severity_of
from mihenk.rules.flaky import (
    brittle_selector,
    hard_sleep,
    missing_await,
    over_mock,
    short_timeout,
    time_dependency,
    unseeded_random,
)
from mihenk.rules.flaky.file import File
from mihenk.rules.rule import Hit, Project

_RULES = (
    hard_sleep,
    unseeded_random,
    brittle_selector,
    time_dependency,
    over_mock,
    missing_await,
    short_timeout,
)


def check_file(path: str, text: str, project: Project) -> list[Hit]:
    """In order of line, one for each rule and line. May raise UnreadableError."""
    language = language_of(path)
    if language is None:
        return []
    file = File(path, text, language, project)
    hits: dict[tuple[int, str], Hit] = {}
    for rule in _RULES:
        if severity_of(rule.ID, path, project.settings):
            for hit in rule.check(file):
                hits.setdefault((hit.line, hit.rule), hit)
    return [hits[key] for key in sorted(hits)]
