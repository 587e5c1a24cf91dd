"""What the keys in the settings of test runners and coverage tools do."""

import re
from collections.abc import Iterator, Sequence

from mihenk.rules.narrowed_tests.commands import split_words
from mihenk.rules.narrowed_tests.entries import Entry
from mihenk.rules.narrowed_tests.options import (
    FAIL_ON_A_RETRIED_PASS,
    Effect,
    Option,
    flag_options,
)

# Patterns for the end of a key's lower-case dotted name, which starts with its file's name.
_JS = r"(jest|vite|playwright|cypress|mocha|\bava\b).*"
_MAVEN = r"^pom(?!.*profile).*(surefire|failsafe).*"
_GRADLE = r"gradle.*\.[^.]*test.*"
_KEYS: dict[Effect, tuple[str, ...]] = {
    "drops-paths": (
        r"\.(testpathignorepatterns|testignore|excludespecpattern|ignoretestfiles)",
        r"\.(norecursedirs|collect_ignore|collect_ignore_glob|exclude_pattern)",
        r"vite.*\.test\.exclude|mocha.*\.(ignore|exclude)|testsuite\.exclude",
        rf"{_MAVEN}\.exclude|{_GRADLE}\.exclude",
    ),
    "drops-names": (
        r"\.(grepinvert|filter_run_excluding)|phpunit.*groups\.exclude\.group",
        rf"{_MAVEN}\.excludedgroups|gradle.*\.exclude(tags|groups|categories|testsmatching)",
    ),
    "picks-paths": (
        r"\.(testmatch|testregex|testdir|specpattern|testpaths|python_files)|jest.*\.roots",
        rf"vite.*\.test\.include|mocha.*\.spec|testsuite\.(directory|file)|{_MAVEN}\.include",
    ),
    "picks-names": (
        rf"{_JS}\.(f?grep|testnamepattern)|\.(vstest)?testcasefilter|{_MAVEN}\.groups",
        r"phpunit.*groups\.include\.group|gradle.*\.include(tags|testsmatching)",
    ),
    "drops-all": (
        rf"{_MAVEN}\.skip(tests|its)?|^pom.xml.project.properties.(skiptests|maven.test.skip)",
    ),
    "tolerates": (
        r"\.(passwithnotests|dangerouslyignoreunhandlederrors|testfailureignore)",
        r"\.(maven.test.failure.ignore|ignorefailures|ignore_outcome)|codecov.*\.informational",
    ),
    "insists": (
        r"\.(forbid-?only|xfail_strict|check-coverage)",
        rf"\.({'|'.join(FAIL_ON_A_RETRIED_PASS)})",
    ),
    "floor": (
        r"\.(fail[_-]under|minimum_coverage\w*(\.\w+)?)|\.coveragethreshold\..*",
        r"(nyc|c8|coverage).*\.(lines|branches|functions|statements)|codecov.*\.target",
        r"(jacoco|coverage|kover).*\.(minimum|minbound|minvalue)|propertygroup\.threshold",
        r"\.\w*(cov\w*_(min|threshold)\w*|min\w*_cov\w*)",
    ),
    "retries": (
        rf"{_JS}\.(retry|retries|retries\.runmode)|pytest.*\.(reruns|retries)",
        r"\.((surefire\.)?rerunfailingtestscount|default_retry_count)|gradle.*\.maxretries",
    ),
}
# Each of those has one of these in it. Most keys do not, and need no pattern compiled.
_HINTS = (
    *("test", "spec", "ignore", "clud", "norecurse", "grep", "group", "roots", "python_files"),
    *("skip", "cov", "nyc", "c8", "under", "threshold", "retr", "rerun", "forbid", "xfail", "min"),
)
_FLAG_LISTS = {"addopts": "pytest", "pytest_addopts": "pytest", "rspec_opts": "rspec"}
_SEVERAL_VALUES = ("norecursedirs", "testpaths", "python_files", "excludedgroups")


def setting_options(file_name: str, entries: Sequence[Entry]) -> Iterator[Option]:
    for entry in entries:
        name = f"{file_name}.{entry.name}".lower()
        key = entry.name.rpartition(".")[2]
        if tool := _FLAG_LISTS.get(key.lower()):
            yield from flag_options(tool, split_words(entry.value), entry.line)
        elif key == "enabled" and re.search(_GRADLE, name) and "report" not in name:
            yield Option("drops-all", key, str(entry.value == "false"), entry.line)
        elif key == "exitstatus":  # a pytest hook that overrules the result
            yield Option(
                "tolerates", key, str(entry.value in ("0", "pytest.ExitCode.OK")), entry.line
            )
        elif effect := _effect_of(name):
            several = key.lower() in _SEVERAL_VALUES
            for value in entry.value.replace(",", " ").split() if several else [entry.value]:
                yield Option(effect, key, value, entry.line)


def _effect_of(name: str) -> Effect | None:
    if len(name) > 300 or "dependenc" in name or not any(hint in name for hint in _HINTS):
        return None
    for effect, patterns in _KEYS.items():
        if re.search(f"(?:{'|'.join(patterns)})$", name):
            return effect
    return None
