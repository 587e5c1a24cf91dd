"""The audit beside plain Playwright, on real apps with planted faults. Exits 1 on a missed target.

python -m bench.apps [APP ...] [--variant NAME] [--tool NAME] [--repeat N] [--busy] [--keep DIR]
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

from bench.apps.assertions import axe_source, run_assertions
from bench.apps.catalog import APPS, VARIANTS, module, read_variant, rubric_path
from bench.apps.proxy import proxied
from bench.apps.score import Run, Verdict, Verdicts, report
from mihenk.audit.rubric import read_rubric

TOOLS = ("mihenk", "playwright")
# It also stops by itself when its parent is gone.
SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(10**6))"


def run_audit(rubric: Path, url: str, folder: Path) -> Verdicts:
    folder.mkdir(parents=True, exist_ok=True)
    text = re.sub(r"(?m)^url: .*", f"url: {url}", rubric.read_text("utf-8"))
    (folder / "rubric.md").write_text(text, "utf-8")
    command = [sys.executable, "-m", "mihenk", "audit", "--no-model", "--json", "-o", "audit"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    items = json.loads(done.stdout or "{}").get("items")
    if items is None:
        refusal = Verdict("blocked", f"exit {done.returncode}: {done.stdout or done.stderr}")
        return {int(item.id): refusal for item in read_rubric(rubric).items}
    return {int(item["id"]): Verdict(item["status"], item["reason"]) for item in items}


def measure(app: str, options: argparse.Namespace, scratch: Path) -> Iterator[Run]:
    home = scratch / app
    home.mkdir()
    with module(app, "server").serve(home) as server:
        repeats = range(1, options.repeat + 1)
        for repeat, name, tool in product(repeats, options.variant, options.tool):
            variant = read_variant(app, name)
            server.reset()
            with proxied(server.port, variant.faults) as proxy:
                began = time.monotonic()
                if tool == "mihenk":
                    folder = (options.keep or scratch) / f"{app}-{name}-{repeat}"
                    verdicts = run_audit(rubric_path(app), proxy.url, folder)
                else:
                    verdicts = run_assertions(module(app, "plain"), proxy.url)
                seconds = time.monotonic() - began
            print(f"{app} {name}, {tool}, pass {repeat}: {seconds:.1f} s", flush=True)
            for fault in proxy.unplanted:
                print(f"  never served: {fault.what}")
            yield Run(tool, app, name, repeat, seconds, verdicts, variant.failing)


@contextmanager
def busy_cores() -> Iterator[None]:
    command = [sys.executable, "-c", SPIN, str(os.getpid())]
    children = [subprocess.Popen(command) for _ in range(os.cpu_count() or 1)]
    try:
        yield
    finally:
        for child in children:
            child.kill()
            child.wait()


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.apps", description=__doc__.splitlines()[0])
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"any of {', '.join(APPS)}")
    parser.add_argument("--variant", action="append", choices=VARIANTS)
    parser.add_argument("--tool", action="append", choices=TOOLS)
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="run N passes")
    parser.add_argument("--busy", action="store_true", help="keep every core loaded")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the audits' reports there")
    options = parser.parse_args()
    if unknown := set(options.apps) - set(APPS):
        parser.error(f"no such app: {', '.join(sorted(unknown))}")
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    options.apps = [app for app in APPS if app in (options.apps or APPS)]
    options.variant = options.variant or VARIANTS
    options.tool = options.tool or TOOLS
    return options


def main() -> int:
    options = read_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are ended.
    checked = {
        app: {int(item.id): bool(item.checks) for item in read_rubric(rubric_path(app)).items}
        for app in options.apps
    }
    axe_source()  # Whatever must be installed is, before anything is timed.
    for app in options.apps:
        module(app, "server").install()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.busy:
            stack.enter_context(busy_cores())
        runs = [run for app in options.apps for run in measure(app, options, scratch)]
    return 0 if report(runs, checked) else 1


if __name__ == "__main__":
    sys.exit(main())
