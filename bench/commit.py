"""How long a review with no model takes, as ratios within one run. Exits 1 on a missed target."""

import compileall
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import mihenk

MIHENK = [str(Path(sys.executable).with_name("mihenk")), "--no-model"]
BARE_PYTHON = [sys.executable, "-c", "pass"]
GITS_SHARE = ["git", "diff", "--cached", "--raw"]

PYTHON_TESTS, TYPESCRIPT_TESTS = "tests/test_{file}.py", "web/{file}.test.ts"
# Each block is ten lines. Every tenth test also has a sleep, which is a finding.
BLOCKS = {
    PYTHON_TESTS: "def test_order_{n}(shop):\n    order = shop.order({n})\n"
    "    order.add('tea', 2)\n    order.submit()\n    {wait}\n    assert order.paid\n"
    "    assert order.total == {n}\n    assert order.lines == ['tea']\n\n\n",
    "shop/{file}.py": "def total_{n}(lines):\n    total = {n}\n    for line in lines:\n"
    "        if line.free:\n            continue\n        total += line.price\n"
    "    log(total)\n    return total\n\n\n",
    TYPESCRIPT_TESTS: "test('order {n}', async () => {{\n  const order = make({n});\n"
    "  order.add('tea', 2);\n  await order.submit();\n  {wait};\n  expect(order.paid).toBe(true);\n"
    "  expect(order.total).toBe({n});\n  expect(order.lines).toEqual(['tea']);\n}});\n\n",
    "web/{file}.ts": "export function total{n}(lines: Line[]) {{\n  let total = {n};\n"
    "  for (const line of lines) {{\n    if (line.free) continue;\n    total += line.price;\n"
    "  }}\n  log(total);\n  return total;\n}}\n\n",
}
SLEEPS = {".py": "time.sleep(2)", ".ts": "await new Promise((done) => setTimeout(done, 500))"}


def git(repo: Path, *args: str, stdin: str = "") -> str:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    command = ["git", "-C", str(repo), *identity, *args]
    return subprocess.check_output(command, input=stdin, text=True).strip()


def write_files(repo: Path, names: list[str], numbers: range, *, reworded: bool = False) -> None:
    for index, name in enumerate(names):
        path = repo / name.format(file=f"part{index}")
        waits = {n: SLEEPS[path.suffix] if n % 20 == 1 else "order.settle()" for n in numbers}
        heading = "import time\n" if path.suffix == ".py" else ""
        text = heading + "".join(BLOCKS[name].format(n=n, wait=waits[n]) for n in numbers)
        path.parent.mkdir(exist_ok=True)
        path.write_text(re.sub("tea|paid|submit|total", r"new_\g<0>", text) if reworded else text)
    git(repo, "add", "--ignore-removal", ".")


def mixed(files: int) -> list[str]:
    return list(islice(cycle(BLOCKS), files))


def new_repository(repo: Path, other_files: int = 0) -> Path:
    repo.mkdir()
    git(repo, "init", "--quiet")
    (repo / ".mihenkignore").write_text("vendor/\n*.generated.ts\n")
    blob = git(repo, "hash-object", "-w", "--stdin", stdin="other\n")
    others = "".join(f"100644 {blob}\tother/{n // 100}/{n}.py\n" for n in range(other_files))
    git(repo, "update-index", "--index-info", stdin=others)
    return repo


def doubled(repo: Path, names: list[str], lines: int) -> Path:
    """A new block goes in after each old one."""
    blocks = 2 * lines // len(names) // 10
    write_files(repo, names, range(0, blocks, 2))
    git(repo, "commit", "--quiet", "--message", "Before")
    write_files(repo, names, range(blocks))
    return repo


def reworded(repo: Path, names: list[str], lines: int) -> Path:
    """Five lines of each test, with all its assertions, give way to five others."""
    blocks = range(lines // len(names) // 10)
    write_files(repo, names, blocks)
    git(repo, "commit", "--quiet", "--message", "Before")
    write_files(repo, names, blocks, reworded=True)
    return repo


def run(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return time.perf_counter() - began, kilobytes / 1024


def medians(rounds: int, *jobs: tuple[list[str], Path]) -> list[float]:
    """The jobs take turns, so that a busy moment falls on all of them."""
    times = [[run(*job)[0] for job in jobs] for _ in range(rounds + 1)][1:]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def report(what: str, figure: float, most: float, detail: str) -> bool:
    verdict = "ok" if figure <= most else "MISSED"
    print(f"{what}: {figure:.3g} (at most {most:g}: {verdict}); {detail}")
    return figure <= most


def ordinary_commit(scratch: Path) -> list[bool]:
    sources = [name for name in mixed(20) if name not in (PYTHON_TESTS, TYPESCRIPT_TESTS)]
    kinds = {
        ("with no tests in it", 4.5): doubled(new_repository(scratch / "plain"), sources, 1000),
        ("that adds tests", 6.5): doubled(new_repository(scratch / "small"), mixed(10), 1000),
        ("that edits tests", 9.0): reworded(new_repository(scratch / "edited"), mixed(10), 1000),
    }
    small = scratch / "small"
    large = doubled(new_repository(scratch / "large", other_files=100_000), mixed(10), 1000)
    bare, *reviews, in_large, git_small, git_large = medians(
        30,
        (BARE_PYTHON, small),
        *((MIHENK, repo) for repo in (*kinds.values(), large)),
        *((GITS_SHARE, repo) for repo in (small, large)),
    )
    gits_growth = git_large - git_small
    return [
        *(
            report(
                f"a commit of 1,000 lines {what}, times `python -c pass`",
                seconds / bare,
                most,
                f"{seconds * 1000:.0f} ms against {bare * 1000:.0f} ms",
            )
            for (what, most), seconds in zip(kinds, reviews, strict=True)
        ),
        report(
            "the second among 100,000 files, less git's growth, times the small repository",
            (in_large - gits_growth) / reviews[1],
            1.2,
            f"{in_large * 1000:.0f} ms, of which `git diff` grew by {gits_growth * 1000:.0f} ms",
        ),
    ]


# By name: what happens to the files, and which there are in a change of so many lines.
SHAPES: dict[str, tuple[Callable[[Path, list[str], int], Path], Callable[[int], list[str]]]] = {
    "added to many files": (doubled, lambda lines: mixed(lines // 100)),
    "added to one Python test file": (doubled, lambda _lines: [PYTHON_TESTS]),
    "added to one TypeScript test file": (doubled, lambda _lines: [TYPESCRIPT_TESTS]),
    "edited in many test files": (
        reworded,
        lambda lines: [PYTHON_TESTS, TYPESCRIPT_TESTS] * (lines // 200),
    ),
    "edited in one TypeScript test file": (reworded, lambda _lines: [TYPESCRIPT_TESTS]),
}


def large_change(scratch: Path, shape: str) -> list[bool]:
    stage, names = SHAPES[shape]
    lesser, greater = (
        stage(new_repository(scratch / f"{shape} {lines}"), names(lines), lines)
        for lines in (10_000, 100_000)
    )
    (short,), (long, megabytes) = medians(3, (MIHENK, lesser)), run(MIHENK, greater)
    what = f"100,000 lines {shape}"
    return [
        report(f"{what}, times 10,000", long / short, 12, f"{long:.2f} s against {short:.2f} s"),
        report(f"{what}, megabytes", megabytes, 500, "peak resident size"),
    ]


def main() -> int:
    # An installed copy has its bytecode. A checkout has none under PYTHONDONTWRITEBYTECODE.
    compileall.compile_dir(Path(mihenk.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        met = ordinary_commit(Path(scratch))
        met += [each for shape in SHAPES for each in large_change(Path(scratch), shape)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
