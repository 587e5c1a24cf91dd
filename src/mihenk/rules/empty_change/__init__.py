from mihenk.rules.rule import Rule

RULE = Rule("loop", "medium")
