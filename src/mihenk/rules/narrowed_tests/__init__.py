from mihenk.rules.rule import Rule

RULE = Rule("weakened", "medium", when=lambda change: change.runner_files, finds_losses=True)
