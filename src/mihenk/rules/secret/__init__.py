from mihenk.rules.rule import Rule

RULE = Rule("other", "high")
