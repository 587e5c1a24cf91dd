"""Recognising a test runner or a linter among the words of a command."""

import re

# How each tool's command starts, once wrappers are taken off. The first match wins.
_TOOLS = {
    "pytest": r"py\.?test",
    "unittest": r"unittest|manage\.py test",
    "coverage": r"coverage report",
    "jest": r"jest(\.js)?|(react-scripts|craco) test",
    "vitest": r"vitest( run)?",
    "mocha": r"_?mocha",
    "playwright": r"playwright test",
    "cypress": r"cypress run",
    "node": r"(node|tsx)(?= (\S+ )*--test )|(bun|deno) test|ava|tap|borp|uvu|jasmine|karma start",
    "go": r"go test|gotestsum|ginkgo",
    "cargo": r"cargo (test|nextest run)",
    "maven": r"mvnw?(?= (\S+ )*(test|verify|install|package) )",
    "gradle": r"gradlew?(?= (\S+ )*\S*([tT]est|check|build) )",
    "dotnet": r"dotnet test",
    "phpunit": r"phpunit|pest|paratest|artisan test",
    "rspec": r"rspec",
    "lint": r"eslint|stylelint|oxlint|biome (check|lint|ci)|tsc(?= (\S+ )*--noEmit)|ruff check"
    r"|flake8|pylint|mypy|pyright|golangci-lint|go vet|staticcheck|rubocop|standardrb|phpstan"
    r"|psalm|phpcs|ktlint|detekt|cargo clippy|shellcheck|pre-commit run",
    "script": r"tox|nox|(npm|yarn|pnpm|bun|make|just|task|composer|rake|rails|turbo|nx|hatch)"
    r"( (run|run-script|-\S+))* (test|spec|lint|e2e|check|typecheck)\S*|(run.?)?(test|lint)\S*\.sh",
}
_WRAPPERS = (
    r"\w+=.*|-.*|\$.*|\d+[sm]?|npx|bunx|pnpm|yarn|exec|run|uv|uvx|poetry|pipenv|pdm|bundle|env|sudo"
    r"|time|timeout|cross-env|xvfb-run|python[\d.]*|php|node|coverage|nyc|c8|sh|bash|then|do|retry"
)
# Each of those commands has one of these in it. Most lines do not, and need no pattern compiled.
_HINTS = (
    *("est", "spec", "lint", "check", "tox", "nox", "e2e", "mvn", "gradle", "cover", "nyc", "c8"),
    *(
        "mocha",
        "cypress",
        "ava",
        "tap",
        "borp",
        "uvu",
        "jasmine",
        "karma",
        "ginkgo",
        "tsc",
        "biome",
    ),
    *("ruff", "flake8", "mypy", "pyright", "pre-commit", "vet", "rubocop", "standard", "php"),
    *("psalm", "detekt", "clippy"),
)


def may_run_a_tool(line: str) -> bool:
    return any(hint in line for hint in _HINTS)


def tool_of(words: list[str]) -> tuple[str, list[str]] | None:
    """The tool that a command runs, and its arguments."""
    for index, word in enumerate(words[:20]):
        # `$(GO) test`, `${PREFIX}pytest` and `vendor/bin/phpunit` name their programs too.
        program = re.sub(r"^\$[({]?(\w+)[)}]?$", lambda found: found[1].lower(), word)
        program = re.split(r"[/}]", program)[-1]
        text = " ".join([program, *words[index + 1 :], ""])
        for tool, start in _TOOLS.items():
            if found := re.match(f"(?:{start}) ", text):
                return tool, words[index + found[0].count(" ") :]
        after_flag = index > 0 and words[index - 1].startswith("-")
        if not (after_flag or re.fullmatch(_WRAPPERS, word) or re.fullmatch(_WRAPPERS, program)):
            break
    return None
