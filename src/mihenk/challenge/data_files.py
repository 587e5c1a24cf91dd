"""The code that reads a changed file of data, whose tests that change may break."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from mihenk.challenge.changed import Changed
from mihenk.challenge.planning import Plan, is_shipped
from mihenk.changes import FileChange
from mihenk.git.listing import files_under
from mihenk.syntax.edits.grammars import grammar_of
from mihenk.syntax.edits.model import Code


def readers_of(files: Sequence[FileChange], plan: Plan, root: Path) -> list[Changed]:
    """Those that name one in a string or embed it, each as a file with no hunks."""
    known = {each.file.path for each in (*plan.sources, *plan.tests)}
    data = (file.old_path for file in files if file.path not in known and not grammar_of(file.path))
    if not (names := "|".join(re.escape(posixpath.basename(path)) for path in data)):
        return []
    naming = re.compile(rf"""["'`/](?:{names})["']|go:embed.*\b(?:{names})""".encode())
    code = (p for p in files_under(root) if grammar_of(p) and is_shipped(p) and p not in known)
    return [
        Changed(FileChange(path, path, None, None, (), ()), Code({}), Code({}), ())
        for path in code
        if (root / path).is_file() and naming.search((root / path).read_bytes())
    ]
