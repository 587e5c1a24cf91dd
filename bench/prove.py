"""`mihenk prove` beside plain reruns, on the flaky tests in prove_samples/ and their sound twins.

    python -m bench.prove [--full] [WORD ...]

Words choose samples by cause, runner or name. A plain rerun is the runner's own command for the
one test, repeated until it has both passed and failed. Both get the same time: 15 to 60
seconds, by runner, or with --full the two minutes that `mihenk prove` takes by default.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from tests.support.runners import runner

SECONDS = {"go": 15, "pytest": 20, "jest": 30, "vitest": 30, "playwright": 60}


class Sample(NamedTuple):
    cause: str
    name: str
    runner: str
    test: str
    code: str
    fix: list[str]

    @property
    def twin(self) -> str:
        assert self.code.count(self.fix[0]) == 1, self.name
        return self.code.replace(*self.fix)


def samples() -> list[Sample]:
    return [
        Sample(file.stem, name, **fields)
        for file in sorted(Path(__file__).with_name("prove_samples").glob("*.toml"))
        for name, fields in tomllib.loads(file.read_text()).items()
    ]


def prove(sample: Sample, code: str) -> dict:
    tool = runner(sample.runner)
    with tempfile.TemporaryDirectory() as folder:
        tool.create(Path(folder), {tool.file: code})
        command = [sys.executable, "-m", "mihenk", "prove", f"{tool.file}::{sample.test}", "--json"]
        command.append(f"--max-time={SECONDS[sample.runner]}s")
        done = subprocess.run(command, cwd=folder, env=os.environ | tool.env, capture_output=True)
    answer = json.loads(done.stdout)
    if "error" in answer:
        return {"outcome": answer["error"]["message"], "runs": 0, "stress": None}
    return answer["results"][0]


def rerun(sample: Sample) -> Counter[bool]:
    """How many plain runs passed, and how many failed."""
    tool, passed = runner(sample.runner), Counter[bool]()
    with tempfile.TemporaryDirectory() as folder:
        tool.create(Path(folder), {tool.file: sample.code})
        end = time.monotonic() + SECONDS[sample.runner]
        while len(passed) < 2 and (left := end - time.monotonic()) > 0:
            command, env = [*tool.alone, sample.test], os.environ | tool.env
            code = process.run(command, cwd=Path(folder), env=env, timeout=left).code
            if code is not None:
                passed[code == 0] += 1
    return passed


def warm_up(sample: Sample) -> None:
    """Fill the compiler's cache, as any machine that has run the tests before has."""
    tool = runner(sample.runner)
    with tempfile.TemporaryDirectory() as folder:
        tool.create(Path(folder), {tool.file: sample.twin})
        command, env = [*tool.alone, sample.test], os.environ | tool.env
        process.run(command, cwd=Path(folder), env=env, timeout=None)


def measure(sample: Sample) -> Counter[str]:
    warm_up(sample)
    proof, plain, twin = prove(sample, sample.code), rerun(sample), prove(sample, sample.twin)
    again = proof.get("reproduced") or {"runs": 0, "failures": 0}
    kind = proof["stress"]["kind"] if proof["stress"] else "-"
    print(
        f"{sample.cause:11}{sample.runner:11}{sample.name:23}"
        f"{proof['outcome']} in {proof['runs']} ({kind}, again {again['failures']}/{again['runs']})"
        f" | plain {plain[False]}/{plain.total()} failed | twin {twin['outcome']}",
        flush=True,
    )
    return Counter(
        samples=1,
        proved=proof["outcome"] == "flaky",
        reproduced=again["failures"] > 0,
        plain=len(plain) == 2,
        twins_flaky=twin["outcome"] == "flaky",
        twins_stable=twin["outcome"] == "stable",
    )


def main(words: list[str]) -> None:
    if "--full" in words:
        words.remove("--full")
        SECONDS.update(dict.fromkeys(SECONDS, 120))
    totals: dict[str, Counter[str]] = {}
    for sample in samples():
        if {sample.cause, sample.runner, sample.name} >= set(words):
            totals.setdefault(sample.cause, Counter()).update(measure(sample))
    totals["all"] = sum(totals.values(), Counter[str]())
    columns = ("samples", "proved", "reproduced", "plain", "twins_flaky", "twins_stable")
    print("\n" + " " * 11 + "".join(f"{column.replace('_', ' '):>14}" for column in columns))
    for cause, total in totals.items():
        print(f"{cause:11}" + "".join(f"{total[column]:14d}" for column in columns))


if __name__ == "__main__":
    main(sys.argv[1:])
