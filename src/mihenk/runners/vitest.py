"""Vitest."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mihenk.runners.node import Case, NodeRunner, jest_style_cases, name_pattern


class Vitest(NodeRunner):
    module = "vitest"

    def arguments(
        self, file: Path, names: Sequence[str], shuffle: int | None, report: Path
    ) -> list[str]:
        return [
            *("run", str(file)),
            # With no names nothing matches, and every test is reported as skipped.
            f"--testNamePattern=^ ?{name_pattern(names)}$",
            *("--reporter=json", f"--outputFile.json={report}", "--includeTaskLocation"),
            "--reporter=dot",  # the report says nothing of an unhandled rejection
            *("--retry=0", "--bail=0", "--no-cache", "--coverage.enabled=false"),
            f"--sequence.shuffle.tests={str(shuffle is not None).lower()}",
            *(() if shuffle is None else (f"--sequence.seed={shuffle}",)),
        ]

    def cases(self, report: Any) -> Iterator[Case]:
        return jest_style_cases(report, self.file)
