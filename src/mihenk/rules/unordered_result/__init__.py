from mihenk.rules.rule import Rule

RULE = Rule("flaky", "low")
