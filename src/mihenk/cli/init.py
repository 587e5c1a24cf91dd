"""Write a starter mihenk.toml and MIHENK.md in the repository's root. Nothing is overwritten."""

import argparse
import os

from mihenk import templates
from mihenk.cli import console
from mihenk.config.settings import GUIDANCE_FILES, REPO_FILE
from mihenk.errors import Exit
from mihenk.git.repository import discover
from mihenk.storage import write_atomically

EXAMPLES = ("mihenk init",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> Exit:
    root = discover().root
    # A new MIHENK.md would take the place of guidance that is read under its other name.
    for names in ((REPO_FILE,), GUIDANCE_FILES):
        if present := [name for name in names if os.path.lexists(root / name)]:
            console.notice(f"kept {present[0]}, which is already there.")
        else:
            write_atomically(root / names[0], templates.render("mihenk.team", names[0]))
            console.notice(f"wrote {names[0]}.")
    console.notice("edit and commit them, then run `mihenk install-hook` to check each commit.")
    return Exit.PASSED
