from mihenk.rules.rule import Rule

RULE = Rule(
    "weakened",
    "medium",
    when=lambda change: change.edited_test_files or change.case_files or change.shrunk_module_lists,
    finds_losses=True,
)
