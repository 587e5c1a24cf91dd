"""Vitest."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mihenk.runners.node import Case, NodeRunner, jest_style_cases, name_pattern
from mihenk.runners.scripts import Flags

_HAS_FULL_OPTIONS, _HAS_LOCATIONS = (1, 4), (3, 0)


class Vitest(NodeRunner):
    module = "vitest"
    flags = Flags(
        switches=("--globals", "--dom", "--no-isolate", "--no-file-parallelism", "--no-threads"),
        with_a_value=(
            *("--config", "--root", "--dir", "--project", "--workspace", "--exclude", "--mode"),
            *("--environment", "--pool", "--configLoader", "--testTimeout", "--test-timeout"),
            *("--hookTimeout", "--hook-timeout"),
        ),
    )

    def arguments(
        self, file: Path, names: Sequence[str], shuffle: int | None, report: Path
    ) -> list[str]:
        return [
            *("run", str(file)),
            # With no names nothing matches, and every test is reported as skipped.
            f"--testNamePattern=^ ?{name_pattern(names)}$",
            *("--reporter=json", f"--outputFile.json={report}"),
            *(["--includeTaskLocation"] if self.version >= _HAS_LOCATIONS else []),
            "--reporter=dot",  # the report says nothing of an unhandled rejection
            *("--retry=0", "--bail=0", *self.without_extras, *self.without_type_check),
            *self._order(shuffle),
        ]

    def plain_arguments(self, file: str, names: Sequence[str], shuffle: int | None) -> list[str]:
        order = [] if shuffle is None else self._order(shuffle)
        return ["run", file, "-t", f"^ ?{name_pattern(names)}$", *order]

    @property
    def without_extras(self) -> list[str]:
        """No cache and no coverage. Early versions take the text `false` for true."""
        if self.version < _HAS_FULL_OPTIONS:
            return ["--no-coverage"]
        return ["--no-cache", "--coverage.enabled=false"]

    @property
    def without_type_check(self) -> list[str]:
        """An error in any file of source would fail the run."""
        return [] if self.version < _HAS_FULL_OPTIONS else ["--typecheck.enabled=false"]

    @property
    def one_file_at_a_time(self) -> list[str]:
        return [] if self.version < _HAS_FULL_OPTIONS else ["--no-file-parallelism"]

    def _order(self, shuffle: int | None) -> list[str]:
        is_early = self.version < _HAS_FULL_OPTIONS
        if shuffle is None:
            return [] if is_early else ["--sequence.shuffle.tests=false"]
        return [f"--sequence.shuffle{'' if is_early else '.tests'}", f"--sequence.seed={shuffle}"]

    def cases(self, report: Any) -> Iterator[Case]:
        return jest_style_cases(report, self.file)
