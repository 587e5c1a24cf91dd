"""Jest. `inject/preload.cjs` turns off `jest.retryTimes`, for which there is no flag."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mihenk.checkout.temporary import shared_folder
from mihenk.runners.node import Case, NodeRunner, jest_style_cases, name_pattern
from mihenk.runners.scripts import Flags


class Jest(NodeRunner):
    module = "jest"
    flags = Flags(
        switches=("--forceExit", "--runInBand"),
        with_a_value=(
            *("--config", "--env", "--preset", "--rootDir", "--testEnvironment"),
            *("--testTimeout", "--globalSetup", "--globalTeardown"),
        ),
        with_a_list=(
            *("--projects", "--selectProjects", "--ignoreProjects", "--roots", "--setupFiles"),
            *("--setupFilesAfterEnv", "--testMatch", "--testRegex", "--testPathIgnorePatterns"),
            *("--transformIgnorePatterns", "--modulePathIgnorePatterns"),
        ),
    )

    def arguments(
        self, file: Path, names: Sequence[str], shuffle: int | None, report: Path
    ) -> list[str]:
        return [
            *("--runTestsByPath", str(file)),
            # With no names nothing matches, and every test is reported as skipped.
            f"--testNamePattern=^{name_pattern(names)}$",
            *("--json", f"--outputFile={report}", "--testLocationInResults", "--reporters=default"),
            *("--runInBand", "--coverage=false", "--watchman=false"),
            f"--cacheDirectory={shared_folder() / 'jest'}",  # compiled code, not results
            *_order(shuffle),
        ]

    def plain_arguments(self, file: str, names: Sequence[str], shuffle: int | None) -> list[str]:
        return ["--runTestsByPath", file, "-t", f"^{name_pattern(names)}$", *_order(shuffle)]

    def report_variables(self, report: Path) -> dict[str, str]:
        """Not `--forceExit`, which would hide what fails just after its test has ended."""
        return {"_MIHENK_EXIT_AFTER": str(report)}

    def cases(self, report: Any) -> Iterator[Case]:
        return jest_style_cases(report, self.file)


def _order(shuffle: int | None) -> list[str]:
    return [] if shuffle is None else ["--randomize", f"--seed={shuffle}"]
