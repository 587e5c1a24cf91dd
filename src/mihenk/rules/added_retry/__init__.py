from mihenk.rules.rule import Rule

RULE = Rule(
    "weakened",
    "medium",
    when=lambda change: change.test_files or change.runner_files,
    finds_losses=True,
)
