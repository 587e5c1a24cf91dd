from mihenk.rules.rule import Rule

RULE = Rule("weakened", "medium", when=lambda change: change.source_files)
