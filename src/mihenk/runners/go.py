"""`go test`. The tests are built once and their program is run, so no result is ever cached."""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners import base, go_tags
from mihenk.runners.base import Circle, Launch, Runner
from mihenk.runners.environment import INJECTED
from mihenk.runners.model import Conditions, Status, Test, Verdict
from mihenk.text import decode

Event = dict[str, str]

_PACKAGE = "package:{{.Name}}{{range .IgnoredGoFiles}}/{{.}}{{end}}"


class GoTest(Runner):
    can_repeat = True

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
        self._file = file
        self.tags: list[str] = []  # the flag that the file needs, if any, known once it is built

    def suite_of(self, test: Test) -> object:
        return self._folder, *self.tags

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
        return self.launch_many(
            [test, *map(Test.from_id, conditions.neighbours)], conditions, space
        )

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        command = [
            *self._program,
            *("-test.v=test2json", "-test.paniconexit0", f"-test.run={_pattern(tests)}"),
            f"-test.shuffle={'off' if conditions.shuffle is None else conditions.shuffle}",
            f"-test.count={conditions.repeat or 1}",
        ]
        env = {}
        if self._may_seed and conditions.seed is not None:
            settings = ",".join(filter(None, (os.environ.get("GODEBUG"), "randseednop=0")))
            env = {"_MIHENK_SEED": str(conditions.seed), "GODEBUG": settings}
        return Launch(command, space.root / self._folder, env)

    def progress(self, output: str, space: WorkingCopy) -> object:
        return re.findall(r'(?m)^\{.*"Action":"run".*\}$', output)[-1:]

    def plain(self, test: Test, conditions: Conditions) -> Launch | None:
        tests = [*map(Test.from_id, conditions.neighbours), test]
        command = ["go", "test", *self.tags, f"-count={conditions.repeat or 1}"]
        command += [] if conditions.shuffle is None else [f"-shuffle={conditions.shuffle}"]
        return Launch([*command, f"-run={_pattern(tests)}"], self._folder, {})

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        events = _events(done)
        verdict = base.verdict_among(self._verdicts(events, test), test, done)
        if verdict.status == "passed":
            # A neighbour that ends the program leaves no "fail", and then the run does not count.
            has_failure = any(each["Action"] == "fail" and "Test" in each for each in events)
            return verdict._replace(output=_outside_tests(events), explains_exit=has_failure)
        if verdict.output in ("", done.stdout):
            return verdict._replace(output=_printed(events) or done.stdout)
        return verdict

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        return self._verdicts(_events(done), None)

    def _verdicts(self, events: list[Event], wanted: Test | None) -> list[tuple[Test, Verdict]]:
        """A subtest that is wanted stands in for its parent."""
        tests = {each.name: each for each in self._tests}
        if wanted:
            tests.pop(wanted.name.partition("/")[0], None)
            tests[wanted.name] = wanted
        runs: list[tuple[Test, list[Event]]] = []
        latest: dict[str, list[Event]] = {}
        running = None
        for event in events:
            name = event.get("Test", "")
            if event["Action"] == "run" and name in tests:
                runs.append((tests[name], []))
                latest[name] = runs[-1][1]
            is_wanted = wanted and f"{name}/".startswith(f"{wanted.name}/")
            own = latest.get(wanted.name if wanted and is_wanted else name.partition("/")[0])
            if own is not None:
                own.append(event)
            if event["Action"] in ("run", "cont"):
                running = own
        return [(test, _verdict(test, own, is_last=own is running)) for test, own in runs]

    def _build(self, deadline: float) -> None:
        builds = Path(tempfile.mkdtemp(dir=self._space.home))
        package, left_out = self._choose_tags(deadline)
        seeding = (INJECTED / "seed.go.txt").read_text().replace("PACKAGE", package)
        (builds / "seed.go").write_text(seeding)
        added = self._space.root / self._folder / "0_mihenk_test.go"
        overlay = builds / "overlay.json"
        overlay.write_text(json.dumps({"Replace": {str(added): str(builds / "seed.go")}}))
        program = str(builds / "package.test")
        flags = [*self.tags, "-vet=off", f"-overlay={overlay}"]
        self._run(deadline, "go", "test", "-c", *flags, "-o", program)
        listed = self._list(program, deadline)
        self._tests = [
            Test(file, match[1], text.count("\n", 0, match.start()) + 1)
            for file, text in self._sources.items()
            for match in re.finditer(r"(?m)^func (\w+)\(", text)
            if match[1] in listed and Path(file).name not in left_out
        ]
        converter = self._run(deadline, "go", "tool", "-n", "test2json").strip().split("\n")[-1]
        self._program = [converter, program]

    def _choose_tags(self, deadline: float) -> tuple[str, list[str]]:
        """The package's name, and the files that its build leaves out."""

        def ask(tags: list[str]) -> tuple[str, list[str]]:
            said = self._run(deadline, "go", "list", *tags, "-e", "-f", _PACKAGE, ".")
            name, *left_out = said.rpartition("package:")[2].strip().split("/")
            return name, left_out

        name, answer = Path(self._file).name, ask([])
        if name not in answer[1]:
            return answer
        platforms = re.split(r"[/\s]", self._run(deadline, "go", "tool", "dist", "list"))
        for tags in go_tags.choices(self._sources[self._file], platforms):
            self.tags = [f"-tags={','.join(tags)}"]
            if name not in (answer := ask(self.tags))[1]:
                return answer
        raise MihenkError(
            f"the build constraints of {self._file} leave it out here",
            "Run it on the system that it is for, or set GOFLAGS as its build does.",
        )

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


def _pattern(tests: Sequence[Test]) -> str:
    return "|".join("/".join(f"^{base.escaped(p)}$" for p in t.name.split("/")) for t in tests)


def _events(done: process.Finished) -> list[Event]:
    return [json.loads(line) for line in re.findall(r"(?m)^\{.*\}$", done.stdout)]


def _verdict(test: Test, events: list[Event], *, is_last: bool) -> Verdict:
    actions = {each["Action"] for each in events if each["Test"] == test.name}
    if "pass" in actions:
        return Verdict("passed")
    # When the program dies, the test that had started last is the one that was running.
    died = is_last and "skip" not in actions
    status: Status = "failed" if "fail" in actions or died else "not run"
    return Verdict(status, _printed(events), explains_exit="skip" in actions)


def _printed(events: list[Event]) -> str:
    return re.sub(r"(?m)^=== .*\n", "", "".join(each.get("Output", "") for each in events))


def _outside_tests(events: list[Event]) -> str:
    """What `TestMain` printed."""
    return "".join(each.get("Output", "") for each in events if "Test" not in each)
