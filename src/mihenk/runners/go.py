"""`go test`. The tests are built once and their program is run, so no result is ever cached."""

import json
import os
import re
import tempfile
from pathlib import Path

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base
from mihenk.runners.base import Circle, Launch
from mihenk.runners.environment import INJECTED
from mihenk.runners.model import Conditions, Status, Test, Verdict
from mihenk.text import decode


class GoTest:
    def __init__(self, file: str, space: WorkingCopy) -> None:
        self._space, self._folder = space, Path(file).parent
        self._sources = {
            (self._folder / path.name).as_posix(): decode(path.read_bytes())
            for path in sorted((space.project / self._folder).glob("*.go"))
        }
        # From Go 1.24 on, to let our seed act would also wake a `rand.Seed` that does nothing.
        self._may_seed = not any("rand.Seed(" in text for text in self._sources.values())
        self._program: list[str] = []
        self._tests: list[Test] = []

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        if not self._program:
            self._build(deadline)
        return [test for test in self._tests if test.file == file]

    def neighbours(self, test: Test) -> list[Circle]:
        # A subtest stands in for its parent, which would bring all its other subtests along.
        parent = test.name.partition("/")[0]
        package = [test if each.name == parent else each for each in self._tests]
        return [lambda _deadline: package]

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        names = [test.name, *(Test.from_id(each).name for each in conditions.neighbours)]
        patterns = ("/".join(f"^{base.escaped(part)}$" for part in n.split("/")) for n in names)
        command = [
            *self._program,
            *("-test.v=test2json", "-test.paniconexit0", f"-test.run={'|'.join(patterns)}"),
            f"-test.shuffle={'off' if conditions.shuffle is None else conditions.shuffle}",
        ]
        env = {}
        if self._may_seed and conditions.seed is not None:
            settings = ",".join(filter(None, (os.environ.get("GODEBUG"), "randseednop=0")))
            env = {"_MIHENK_SEED": str(conditions.seed), "GODEBUG": settings}
        return Launch(command, space.root / self._folder, env)

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        events = [json.loads(line) for line in re.findall(r"(?m)^\{.*\}$", done.stdout)]
        actions = {each["Action"] for each in events if each.get("Test") == test.name}
        own = [each for each in events if f"{each.get('Test')}/".startswith(f"{test.name}/")]
        output = "".join(each.get("Output", "") for each in own or events)
        output = re.sub(r"(?m)^=== .*\n", "", output)
        if "pass" in actions:
            # A neighbour that ends the program leaves no "fail", and then the run does not count.
            has_failure = any(each["Action"] == "fail" and "Test" in each for each in events)
            return Verdict("passed", _outside_tests(events), explains_exit=has_failure)
        # When the program dies, the test that had started last is the one that was running.
        started = [each for each in events if each["Action"] in ("run", "cont")]
        died = started and started[-1] in own and "skip" not in actions
        status: Status = "failed" if "fail" in actions or died else "not run"
        return Verdict(status, output or done.stdout, explains_exit="skip" in actions)

    def _build(self, deadline: float) -> None:
        builds = Path(tempfile.mkdtemp(dir=self._space.home))
        package = self._run(deadline, "go", "list", "-e", "-f", "{{.Name}}", ".").split()[-1:]
        seeding = (INJECTED / "seed.go.txt").read_text().replace("PACKAGE", "".join(package))
        (builds / "seed.go").write_text(seeding)
        added = self._space.root / self._folder / "0_mihenk_test.go"
        overlay = builds / "overlay.json"
        overlay.write_text(json.dumps({"Replace": {str(added): str(builds / "seed.go")}}))
        program = str(builds / "package.test")
        self._run(deadline, "go", "test", "-c", "-vet=off", f"-overlay={overlay}", "-o", program)
        listed = self._list(program, deadline)
        self._tests = [
            Test(file, match[1], text.count("\n", 0, match.start()) + 1)
            for file, text in self._sources.items()
            for match in re.finditer(r"(?m)^func (\w+)\(", text)
            if match[1] in listed
        ]
        converter = self._run(deadline, "go", "tool", "-n", "test2json").strip().split("\n")[-1]
        self._program = [converter, program]

    def _list(self, program: str, deadline: float) -> set[str]:
        """A `TestMain` that fails after the tests fails here too, and that is for a run to show."""
        command = [program, "-test.list=^(Test|Example|Fuzz)"]
        launch = Launch(command, self._space.root / self._folder, {})
        done = base.prepare(launch, self._space, deadline)
        listed = set(re.findall(r"(?m)(?:Test|Example|Fuzz)\w*$", done.stdout))
        if done.code and not listed:
            raise base.load_error("go test", f"./{self._folder}", done.stdout, self._space)
        return listed

    def _run(self, deadline: float, *command: str) -> str:
        launch = Launch(command, self._space.root / self._folder, {})
        done = base.prepare(launch, self._space, deadline)
        if done.code:
            raise base.load_error("go test", f"./{self._folder}", done.stdout, self._space)
        return done.stdout


def _outside_tests(events: list[dict[str, str]]) -> str:
    """What `TestMain` printed."""
    return "".join(each.get("Output", "") for each in events if "Test" not in each)
