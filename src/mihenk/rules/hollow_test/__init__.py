from mihenk.rules.rule import Rule

RULE = Rule("weakened", "medium", when=lambda change: change.test_files or change.set_up_files)
