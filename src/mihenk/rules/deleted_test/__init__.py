from mihenk.rules.rule import Rule

RULE = Rule(
    "weakened",
    "medium",
    when=lambda change: change.edited_test_files or change.case_files,
    finds_losses=True,
)
