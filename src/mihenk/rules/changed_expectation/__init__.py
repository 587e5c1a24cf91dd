from mihenk.rules.rule import Rule

RULE = Rule("weakened", "low", when=lambda change: change.edits_only_tests or change.case_files)
