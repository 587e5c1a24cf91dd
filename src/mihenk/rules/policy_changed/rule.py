"""`policy-changed`: the change loosens the standard that it is judged by."""

from collections.abc import Iterator
from contextlib import suppress

from mihenk.config.settings import BASELINE_FILE, GUIDANCE_FILES, IGNORE_FILES, REPO_FILE
from mihenk.errors import MihenkError
from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.policy_changed.exemptions import longer_baseline, wider_ignores
from mihenk.rules.policy_changed.own_gates import removed_gates
from mihenk.rules.policy_changed.prose import guidance_edits, rubric_edits
from mihenk.rules.policy_changed.settings import loosened_settings
from mihenk.rules.rule import Hit


def check(comparison: Comparison) -> Iterator[Hit]:
    change, ignore_files = comparison.change, []
    yield from removed_gates(change.files)
    for file in comparison.policy_files:
        names = {file.path, file.old_path}
        if REPO_FILE in names:
            # A file that does not parse stops every review, so it loosens nothing.
            with suppress(MihenkError):
                yield from loosened_settings(file, comparison.project.settings)
        if BASELINE_FILE in names:
            yield from longer_baseline(file)
        if names.intersection(IGNORE_FILES):
            ignore_files.append(file)
        if names.intersection(GUIDANCE_FILES):
            yield from guidance_edits(file, change.before)
        elif file.old_path.lower().endswith((".md", ".markdown")):
            yield from rubric_edits(file)
    if ignore_files:
        with suppress(MihenkError):
            yield from wider_ignores(max(ignore_files, key=lambda file: len(file.added)), change)
