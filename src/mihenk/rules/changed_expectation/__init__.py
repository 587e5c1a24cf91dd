from mihenk.rules.rule import Rule
from mihenk.syntax.doc_tests import changed_results

RULE = Rule(
    "weakened",
    "low",
    when=lambda change: (
        change.edits_only_tests
        or change.case_files
        or any(map(changed_results, change.source_files))
    ),
)
