from mihenk.rules.rule import Rule

RULE = Rule(
    "weakened",
    "medium",
    when=lambda comparison: (
        comparison.policy_files
        or any("mihenk" in (file.old_text or "") for file in comparison.change.files)
    ),
)
