"""Running the catalogue's rules. The hits include the exempt ones, which draw no finding."""

from importlib import import_module
from types import ModuleType

from mihenk.changes import Change, Tree
from mihenk.rules.catalog import RULES, package_of, severity_of
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit, Project
from mihenk.syntax.paths import is_fixture


def check_tests(path: str, text: str, project: Project) -> list[Hit]:
    """The flaky rules' hits in order of line, one a rule and line. May raise UnreadableError."""
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.whole_file import facts_of

    facts, first = facts_of(path, text, project.tree), project.start_of_tests(path, text) or 1
    if facts is None:
        return []
    file = WholeFile(path, facts, project.settings)
    chosen = (name for name, rule in RULES.items() if rule.family == "flaky")
    found = [
        hit
        for name in chosen
        if severity_of(name, path, project.settings)
        for hit in module_of(name).check(file)
        if hit.line >= first
    ]
    by_place: dict[tuple[int, str], Hit] = {}
    for hit in sorted(found, key=lambda hit: (hit.line, hit.rule, hit.is_exempt, hit.is_doubtful)):
        by_place.setdefault((hit.line, hit.rule), hit)
    return _outside_samples(list(by_place.values()), project.tree)


def check_change(change: Change, project: Project) -> list[Hit]:
    comparison = Comparison(change, project)
    concerned = [name for name, rule in RULES.items() if rule.when and rule.when(comparison)]
    hits = [hit for name in concerned for hit in module_of(name).check(comparison)]
    tests = {file.path: file for file in comparison.test_files}
    # A change cannot make a sample of a test by leaving it out of the runs as well.
    old = [hit for hit in hits if hit.path in tests and tests[hit.path].old_text is not None]
    new = [hit for hit in hits if hit.path in tests and tests[hit.path].old_text is None]
    others = [hit for hit in hits if hit.path not in tests]
    return [*_outside_samples(old, change.before), *_outside_samples(new, change.after), *others]


def module_of(rule: str) -> ModuleType:
    return import_module(f"{package_of(rule)}.rule")


def _outside_samples(hits: list[Hit], tree: Tree) -> list[Hit]:
    """A file that no runner takes is most likely a sample, so its tests block nothing."""
    # What the settings of a runner leave out is the very thing that `narrowed-tests` is about.
    blocking = [
        hit
        for hit in hits
        if RULES[hit.rule].severity == "medium" and hit.rule != "narrowed-tests"
        if not (hit.exemption or hit.at_most)
    ]
    if not blocking:
        return hits
    from mihenk.syntax.tooling.exclusions import is_excluded_from_runs

    paths = {hit.path for hit in blocking}
    samples = {path for path in paths if is_fixture(path) or is_excluded_from_runs(path, tree)}
    lowered = {id(hit) for hit in blocking if hit.path in samples}
    return [hit._replace(at_most="low") if id(hit) in lowered else hit for hit in hits]
