"""A first scan of CPython's own tests, against `ast.parse` on the same files. Exits 1 on a miss."""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from commit import medians, report, run

TESTS = Path(sysconfig.get_path("stdlib"), "test")
SCAN = [str(Path(sys.executable).with_name("mihenk")), "scan", "--json", "-o", "../found.json"]
PARSE = """
import ast, contextlib, pathlib, warnings
warnings.simplefilter("ignore")
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError, ValueError):
        ast.parse(path.read_bytes())
"""


def copy_tests(folder: Path, copies: int) -> Path:
    for number in range(copies):
        for file in TESTS.rglob("test_*.py"):
            target = folder / str(number) / file.relative_to(TESTS)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    return folder


def main() -> int:
    if not (TESTS / "test_os.py").exists():
        sys.exit(f"This Python was installed without its tests: there is no {TESTS}.")
    with tempfile.TemporaryDirectory() as scratch:
        once, thrice = (copy_tests(Path(scratch, str(n)), n) for n in (1, 3))
        parsing, scanning = medians(3, ([sys.executable, "-c", PARSE], once), (SCAN, once))
        small, large = (run(SCAN, folder)[1] for folder in (once, thrice))
    met = [
        report(
            "a scan, times `ast.parse`",
            scanning / parsing,
            0.6,
            f"{scanning:.2f} s against {parsing:.2f} s",
        ),
        report("memory with three times the files", large / small, 1.2, f"{large:.0f} MB"),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
