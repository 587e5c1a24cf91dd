"""Audits the faulty poster grid and then the good one, with no model and no key."""

import subprocess
import sys
from pathlib import Path

EXPECTED_EXITS = {"rubric-faulty.md": 1, "rubric.md": 0}


def main() -> int:
    for rubric, expected in EXPECTED_EXITS.items():
        words = ["audit", rubric, "--no-model"]
        print(f"\n$ mihenk {' '.join(words)}", flush=True)
        done = subprocess.run([sys.executable, "-m", "mihenk", *words], cwd=Path(__file__).parent)
        if done.returncode != expected:
            print(f"That should have exited {expected}, not {done.returncode}.", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
