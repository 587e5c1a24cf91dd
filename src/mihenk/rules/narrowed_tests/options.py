"""What the flags of test runners, coverage tools and linters do."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Effect = Literal[
    "drops-paths",  # leaves out the files that it names
    "drops-names",  # leaves out tests by name, tag or group
    "picks-paths",  # runs only these files
    "picks-names",  # runs only these names, tags or groups
    "drops-all",  # a switch: some or all tests do not run
    "tolerates",  # a switch: a failure does not fail the run
    "insists",  # a switch that must stay on
    "floor",
    "ceiling",
    "retries",
]

# In lower case and without dashes. Under these, a retry hides nothing.
FAIL_ON_A_RETRIED_PASS = ("failonflakytests", "failonpassedafterretry")


class Option(NamedTuple):
    effect: Effect
    name: str
    value: str
    line: int

    @property
    def identity(self) -> tuple[str, str]:
        """The same as a flag and as a setting."""
        value = self.value.lower()
        name = "".join(filter(str.isalpha, self.name.lower())) if value in ("true", "false") else ""
        return self.effect, name + value


_SWITCHES = ("drops-all", "tolerates", "insists")
_FLAGS: dict[str, dict[Effect, str]] = {
    "pytest": {
        "drops-paths": "--ignore --ignore-glob",
        "drops-names": "--deselect",
        "picks-names": "-k -m",
        "drops-all": "--co --collect-only --lf --last-failed",
        "tolerates": "--suppress-tests-failed-exit-code --suppress-no-test-exit-code "
        "--snapshot-update",
        "floor": "--cov-fail-under",
        "retries": "--reruns --retries --max-runs",
    },
    "unittest": {"picks-names": "-k --tag", "drops-names": "--exclude-tag"},
    "coverage": {"floor": "--fail-under"},
    "jest": {
        "drops-paths": "--testPathIgnorePatterns",
        "picks-paths": "--testPathPattern --testPathPatterns --testMatch",
        "picks-names": "-t --testNamePattern --selectProjects",
        "drops-names": "--ignoreProjects",
        "drops-all": "--onlyChanged --listTests --onlyFailures",
        "tolerates": "--passWithNoTests -u --updateSnapshot",
    },
    "vitest": {
        "drops-paths": "--exclude",
        "picks-names": "-t --testNamePattern",
        "tolerates": "--passWithNoTests --dangerouslyIgnoreUnhandledErrors -u --update",
        "floor": "--coverage.thresholds.lines --coverage.thresholds.branches",
        "retries": "--retry",
    },
    "mocha": {
        "drops-paths": "--ignore --exclude",
        "picks-names": "-g --grep -f --fgrep",
        "drops-all": "--dry-run",
        "tolerates": "--pass-on-failing-test-suite",
        "insists": "--forbid-only --forbid-pending",
        "retries": "--retries",
    },
    "playwright": {
        "drops-names": "--grep-invert",
        "picks-names": "-g --grep",
        "drops-all": "--ignore-snapshots --list",
        "tolerates": "--pass-with-no-tests -u --update-snapshots",
        "insists": "--forbid-only --fail-on-flaky-tests",
        "retries": "--retries",
    },
    "cypress": {"picks-paths": "--spec"},
    "node": {"picks-names": "--test-name-pattern", "drops-names": "--test-skip-pattern"},
    "nyc": {"floor": "--lines --branches --functions --statements"},
    "go": {
        "drops-names": "-skip --skip",
        "picks-names": "-run --run --focus",
        "drops-all": "-short",
        "retries": "--rerun-fails --flake-attempts",
    },
    "cargo": {"drops-names": "--skip --exclude", "retries": "--retries"},
    "maven": {
        "drops-names": "-DexcludedGroups -Dsurefire.excludes",
        "picks-names": "-Dtest -Dit.test -Dgroups",
        "drops-all": "-DskipTests -DskipITs -Dmaven.test.skip",
        "tolerates": "-Dmaven.test.failure.ignore -DtestFailureIgnore --fail-never -fn",
        "retries": "-Dsurefire.rerunFailingTestsCount -Dfailsafe.rerunFailingTestsCount",
    },
    "gradle": {"drops-names": "-x --exclude-task", "picks-names": "--tests"},
    "dotnet": {"picks-names": "--filter", "floor": "/p:Threshold -p:Threshold"},
    "phpunit": {
        "drops-names": "--exclude-group --exclude-filter --exclude-testsuite",
        "picks-names": "--filter --group --testsuite",
        "floor": "--min",
    },
    "rspec": {
        "drops-paths": "--exclude-pattern",
        "picks-paths": "--pattern -P",
        "picks-names": "--tag -t --example -e",
        "drops-all": "--dry-run --only-failures",
    },
    "lint": {
        "drops-names": "--ignore --extend-ignore --disable --except --disable-error-code",
        "tolerates": "--exit-zero",
        "ceiling": "--max-warnings",
        "floor": "--fail-under --issues-exit-code",
    },
}
# A script such as `npm test --` hands its flags to a runner that is not named.
_FLAGS["script"] = {
    effect: " ".join(
        _FLAGS[tool].get(effect, "") for tool in ("pytest", "jest", "vitest", "playwright")
    )
    for effect in ("drops-paths", "drops-names", "picks-names", "tolerates", "floor", "retries")
}
_TAKE_TARGETS = ("pytest", "jest", "vitest", "mocha", "playwright", "go", "phpunit", "rspec")


def flag_options(tool: str, words: Sequence[str], line: int) -> Iterator[Option]:
    """The options among a command's words, and its targets as one that picks paths."""
    flags = _FLAGS.get(tool, {})
    effects = {flag: effect for effect, names in flags.items() for flag in names.split()}
    previous = ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if effect := effects.get(name):
            value = value if equals else "true" if effect in _SWITCHES else following
            if tool != "gradle" or name == "--tests" or re.search("(?i)test|check", value):
                yield Option(effect, name, value, line)
        elif tool in _TAKE_TARGETS and _is_target(word, previous) and previous not in effects:
            yield Option("picks-paths", "", word, line)
        previous = word


def _is_target(word: str, previous: str) -> bool:
    if not re.fullmatch(r"[\w./*][\w./*:{},-]*", word):
        return False
    after_flag = previous.startswith("-") and "=" not in previous
    if after_flag and not re.fullmatch(r"-[vqxs]+|--?(race|cover|coverage|ci|verbose|)", previous):
        return False
    return "/" in word or "test" in word or "spec" in word
