"""The rules that find what makes a test flaky. Each reads one whole file."""

from mihenk.languages import language_of, parse
from mihenk.languages.idioms import idioms_of
from mihenk.languages.tree import lines
from mihenk.rules.rule import Hit, Project


def check_file(path: str, text: str, project: Project) -> list[Hit]:
    """May raise UnreadableError."""
    language = language_of(path)
    source = parse(path, text) if language else None
    if source is None:
        return []
    idioms = idioms_of(source.language.name)
    hits = []
    for call in source.calls:
        if call in idioms.sleeps or call in idioms.browser_sleeps:
            hits.append(Hit("hard-sleep", path, *lines(call.node)))
        for shared in idioms.shared_generators:
            if call in shared.draws and not any(each in shared.seeds for each in source.calls):
                hits.append(Hit("unseeded-random", path, *lines(call.node)))
    return hits
