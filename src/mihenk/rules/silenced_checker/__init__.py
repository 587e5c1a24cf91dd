from mihenk.rules.rule import Rule

RULE = Rule("weakened", "low", when=lambda change: change.checker_files or change.directive_files)
