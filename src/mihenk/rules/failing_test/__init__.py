from mihenk.rules.rule import Rule

RULE = Rule("run", "high")
