"""Hits for a setting or a command that a change writes or removes."""

from mihenk.changes import FileChange
from mihenk.rules.comparing.places import added_line, removal
from mihenk.rules.rule import Hit
from mihenk.syntax.tooling.options import Option
from mihenk.text import one_line, shorten


def written_hit(
    rule: str, file: FileChange, option: Option, shown: str, description: str, exact: str = ""
) -> Hit:
    """A line that holds `exact` is preferred, where the reader knows no lines."""
    is_switch = option.value.lower() in ("true", "false")
    line = option.line
    if not option.effect.startswith("hook"):
        subject = option.name if is_switch else option.value
        # If its own line is as it was, the list of the files that it holds for has grown.
        line = 1 if option.scope and not file.adds_within(line, line) else line
        line = added_line(file, line, option.rule, exact, subject, option.name, option.scope)
    return _described(Hit(rule, file.path, line, line), shown, description)


def removed_hit(
    rule: str, file: FileChange, start: int, text: str, description: str, exact: str = ""
) -> Hit:
    return _described(removal(rule, file, start, exact, text), text, description)


def _described(hit: Hit, shown: str, description: str) -> Hit:
    return hit._replace(description=description, values={"setting": shorten(one_line(shown), 80)})
