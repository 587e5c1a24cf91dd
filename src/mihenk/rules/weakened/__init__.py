"""Rules that compare the two sides of a change, to see whether it asks less of the code."""

from importlib import import_module

from mihenk.changes import Change
from mihenk.rules.rule import Hit, Project
from mihenk.rules.weakened.comparison import Comparison


def check_change(change: Change, project: Project) -> list[Hit]:
    comparison = Comparison(change, project)
    # Every commit passes through here, so a rule is loaded only if the change could concern it.
    concerned = {
        "skipped_test": comparison.test_files,
        "focused_test": comparison.test_files,
        "deleted_test": comparison.test_files,
        "weakened_assertion": comparison.test_files,
        "added_retry": comparison.test_files or comparison.runner_files,
        "narrowed_tests": comparison.runner_files,
        "policy_changed": comparison.policy_files,
    }
    modules = [import_module(f"{__name__}.{name}") for name, files in concerned.items() if files]
    return [hit for module in modules for hit in module.check(comparison)]
