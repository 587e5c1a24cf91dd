"""The pinned test runners that `prove` is tried with. Call these from session fixtures."""

import shutil

from tests.support.tools import conda_packages, npm_packages


def node_modules():
    pinned = ("jest@30.5.2", "vitest@4.1.12", "@playwright/test@1.66.1")
    return npm_packages("runners", *pinned) / "node_modules"


def go_program():
    return shutil.which("go") or str(conda_packages("go", "go-nocgo=1.26.3") / "bin" / "go")
