"""Files of tests that stay, although nothing builds them any more."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.rule import Hit
from mihenk.syntax.declared_modules import modules_of
from mihenk.syntax.layout import has_cases


def lost_modules(comparison: Comparison) -> Iterator[Hit]:
    change = comparison.change
    kept = {path for file in change.files for _, path in modules_of(file.path, file.new_text)}
    changed = {file.path for file in change.files}
    for file in comparison.shrunk_module_lists:
        for line, path in modules_of(file.old_path, file.old_text):
            text = None if path in kept or path in changed else change.after.read(path)
            if text and has_cases(path, text):
                hit = removed_lines("deleted-test", file, line, line)
                yield hit._replace(description="module", values={"name": path})
