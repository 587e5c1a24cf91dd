"""Running the catalogue's rules. The hits include the exempt ones, which draw no finding."""

from importlib import import_module
from types import ModuleType

from mihenk.changes import Change
from mihenk.languages import language_of
from mihenk.rules.catalog import RULES, package_of, severity_of
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit, Project


def check_tests(path: str, text: str, project: Project) -> list[Hit]:
    """The flaky rules' hits in order of line, one a rule and line. May raise UnreadableError."""
    from mihenk.rules.flaky.file import File

    language = language_of(path)
    if language is None:
        return []
    file = File(path, text, language, project)
    hits: dict[tuple[int, str], Hit] = {}
    for name, rule in RULES.items():
        if rule.family == "flaky" and severity_of(name, path, project.settings):
            for hit in module_of(name).check(file):
                hits.setdefault((hit.line, hit.rule), hit)
    return [hits[key] for key in sorted(hits)]


def check_change(change: Change, project: Project) -> list[Hit]:
    comparison = Comparison(change, project)
    concerned = [name for name, rule in RULES.items() if rule.when and rule.when(comparison)]
    return [hit for name in concerned for hit in module_of(name).check(comparison)]


def module_of(rule: str) -> ModuleType:
    return import_module(f"{package_of(rule)}.rule")
