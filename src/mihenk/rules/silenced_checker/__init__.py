from mihenk.rules.rule import Rule

RULE = Rule(
    "weakened",
    "low",
    when=lambda change: change.checker_files or change.directive_files or change.cast_files,
    finds_losses=True,
)

# Nobody edits these, or they are wrong on purpose. A package may be named `build`, too.
NOT_CHECKED = (
    r"(?i)(^|/)((node_modules|third.?party|_*generated_*|gen|migrations|\w*fixtures?_*|testdata"
    r"|\.\w+)/|(vendor(ed)?|dist|build|out)/(?!(.*/)?src/))|[._-](min|gen|generated|pb|pb2\w*)\.\w+$"
)
