"""Files of tests that stay, although nothing builds them any more."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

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
        # A program and its library may both declare one module.
        roots = [join(dirname(file.path), name) for name in ("lib.rs", "main.rs")]
        kept |= {path for root in roots for _, path in modules_of(root, change.after.read(root))}
        for line, path in modules_of(file.old_path, file.old_text):
            # Cargo builds each file at the top of `tests/` by itself.
            is_found = re.search(r"(?<!src/)\btests/\w+\.rs$", path)
            is_built = path in kept or is_found or f'{basename(path)}"' in (file.new_text or "")
            text = None if is_built or path in changed else change.after.read(path)
            if text and has_cases(path, text):
                hit = removed_lines("deleted-test", file, line, line)
                yield hit._replace(description="module", values={"name": path})
