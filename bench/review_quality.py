"""How many real regressions the model's review finds, with and without tools and verification.

    python bench/review_quality.py run OUTPUT [--clones CLONES] [--relay FOLDER]
    python bench/review_quality.py score OUTPUT

Without --relay, the provider is the one that mihenk is set up with. A run that was stopped goes
on where it was. See docs/review-figures.md.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

if not __package__:  # run by its path, as the other benchmarks are
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from bench.relay_folder import Folder, save
from bench.relay_server import serve
from bench.review_cases import LABELS, MODES, Case, clone, read_cases, shards
from bench.review_scores import report

RELAY_SETTINGS = {
    "MIHENK_PROVIDER": "openai-compatible",
    "MIHENK_MODEL": "relay",
    "MIHENK_PROVIDERS_OPENAI_COMPATIBLE_CONTEXT_TOKENS": "200000",
    "MIHENK_PROVIDERS_OPENAI_COMPATIBLE_TIMEOUT": "86400",
    "no_proxy": "127.0.0.1",
}


class Benchmark:
    """Each mode of each shard is a queue, whose cases run one after another."""

    def __init__(self, args: argparse.Namespace, cases: list[Case]) -> None:
        self.mihenk, self.clones, self.output = args.mihenk, args.clones, args.output.resolve()
        self.relay = Folder(args.relay) if args.relay else None
        self.queues = {
            f"{mode}-{number}": (mode, shard)
            for mode in MODES
            for number, shard in enumerate(shards(cases, args.shards), 1)
        }
        self.tried = {(case, mode): threading.Event() for case in cases for mode in MODES}
        self.cloning = threading.Lock()
        self.stopped = False
        self.address = ""

    def run(self) -> None:
        for name in ("results", "clones"):
            (self.output / name).mkdir(parents=True, exist_ok=True)
        for queue in self.queues if self.relay else ():
            self.relay.open(queue)
        with (
            serve(self.relay) if self.relay else nullcontext("") as self.address,
            ThreadPoolExecutor(len(self.queues)) as pool,
        ):
            try:
                list(pool.map(self.run_queue, self.queues))
            finally:
                self.stopped = True

    def run_queue(self, queue: str) -> None:
        mode, cases = self.queues[queue]
        try:
            for case in cases:
                if self.relay and mode == "verify":
                    self.tried[case, "tools"].wait()
                if self.stopped:
                    return
                if not case.result_path(self.output, mode).exists():
                    print(f"{queue} {case.id}: {self.review(case, mode, queue)}", flush=True)
                self.tried[case, mode].set()
            if self.relay:
                self.relay.finish(queue)
        finally:
            for case in cases:
                self.tried[case, mode].set()

    def review(self, case: Case, mode: str, queue: str) -> str:
        """Saves the result if the model gave one, and says how it went."""
        # The relay plays that review back, which leaves only the verification to this queue.
        if self.relay and mode == "verify" and not case.result_path(self.output, "tools").exists():
            return "failed: it has no review with tools to verify"
        folder = self.output / "clones" / case.id
        with self.cloning:
            try:
                if not folder.exists():
                    clone(case, self.clones, folder)
            except subprocess.CalledProcessError as error:
                return f"failed: {error.stderr.strip()}"
        command = [self.mihenk, "diff", "HEAD^..HEAD", "--json", "--no-cache", "--yes"]
        started = time.monotonic()
        done = subprocess.run(
            [*command, *MODES[mode]],
            cwd=folder,
            env=self.environment(queue),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        seconds = time.monotonic() - started
        review = json.loads(done.stdout or "{}")
        meta = review.get("meta", {})
        if error := meta.get("error") or review.get("error") or (not meta and done.stderr):
            return f"failed: {error}"
        if meta.get("mode") != ("single" if mode == "diff" else "tools"):
            return f"failed: the review's mode was {meta.get('mode')}"
        result = {"seconds": seconds, "relayed": bool(self.relay), "review": review}
        save(case.result_path(self.output, mode), result)
        return "done"

    def environment(self, queue: str) -> dict[str, str]:
        if not self.relay:
            return dict(os.environ)
        # The user's own settings and keys have no part in a relayed run.
        kept = {name: value for name, value in os.environ.items() if not name.startswith("MIHENK_")}
        own = {"MIHENK_BASE_URL": f"{self.address}/{queue}", "XDG_CONFIG_HOME": str(self.output)}
        return kept | RELAY_SETTINGS | own


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    run, score = commands.add_parser("run"), commands.add_parser("score")
    for command in (run, score):
        command.add_argument("output", type=Path, help="the folder of the results")
        command.add_argument("--cases", type=Path, default=LABELS / "review-cases.csv")
    run.add_argument("--clones", type=Path, help="a folder with a clone at each OWNER+NAME")
    run.add_argument(
        "--mihenk", type=os.path.abspath, default=Path(sys.executable).with_name("mihenk")
    )
    run.add_argument("--relay", type=Path, metavar="FOLDER", help="wait for answers there")
    run.add_argument(
        "--shards",
        type=int,
        choices=range(1, 13),
        default=4,
        metavar="N",
        help="cases at once in each mode",
    )
    score.add_argument("--labels", type=Path, default=LABELS / "review-findings.csv")
    score.add_argument("--all", action="store_true", help="offer findings at any place to label")
    return parser.parse_args()


if __name__ == "__main__":
    args = arguments()
    cases = read_cases(args.cases)
    if args.command == "score":
        print(*report(cases, args.output, args.labels, args.all), sep="\n")
    else:
        Benchmark(args, cases).run()
        paths = [case.result_path(args.output, mode) for case in cases for mode in MODES]
        if missing := sum(not path.exists() for path in paths):
            sys.exit(f"{missing} of {len(paths)} reviews failed; run it again to retry them")
