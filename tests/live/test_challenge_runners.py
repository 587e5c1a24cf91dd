"""The same changes, challenged through Jest, Vitest, `go test` and `cargo test`."""

from typing import NamedTuple

import pytest

from tests.support.challenging import Project, cards, edits
from tests.support.runners import runner

pytestmark = pytest.mark.live


class Sample(NamedTuple):
    """In `source` BODY is that of `fee(kilos)`; in `test` CHECKS are made of `check` or `vague`."""

    source_path: str
    source: str
    test_path: str
    test: str
    check: str
    vague: str
    branch: str
    endless: str  # without its subtraction, this never ends

    def files(self, body, *checks):
        source = self.source.replace("BODY", body)
        test = self.test.replace("CHECKS", "\n".join(checks))
        if self.source_path == self.test_path:
            return {self.source_path: source + test}
        return {self.source_path: source, self.test_path: test}

    def exact(self, kilos, fee):
        return self.check.replace("KILOS", str(kilos)).replace("FEE", str(fee))


JEST = Sample(
    "fee.js",
    "function fee(kilos) {\nBODY\n}\nmodule.exports = { fee };\n",
    "fee.test.js",
    'const { fee } = require("./fee");\n\ntest("fee", () => {\nCHECKS\n});\n',
    "expect(fee(KILOS)).toBe(FEE);",
    "expect(fee(1)).toBeGreaterThan(0);",
    "if (kilos > 20) {\nreturn 9;\n}",
    "while (kilos != 0) {\nkilos--;\n}\nreturn 5;",
)
SAMPLES = {
    "jest": JEST,
    "vitest": JEST._replace(
        source_path="fee.ts",
        source="export function fee(kilos: number): number {\nBODY\n}\n",
        test='import { expect, test } from "vitest";\nimport { fee } from "./fee";\n\n'
        'test("fee", () => {\nCHECKS\n});\n',
    ),
    "go": Sample(
        "fee/fee.go",
        "package fee\n\nfunc Fee(kilos int) int {\nBODY\n}\n",
        "fee/fee_test.go",
        'package fee\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\nCHECKS\n}\n',
        'if got := Fee(KILOS); got != FEE {\nt.Errorf("got %d", got)\n}',
        'if got := Fee(1); got <= 0 {\nt.Errorf("got %d", got)\n}',
        "if kilos > 20 {\nreturn 9;\n}",
        "for kilos != 0 {\nkilos--\n}\nreturn 5",
    ),
    "cargo": Sample(
        "src/lib.rs",
        "pub fn fee(mut kilos: u32) -> u32 {\nBODY\n}\n",
        "src/lib.rs",
        "\n#[cfg(test)]\nmod tests {\nuse super::*;\n\n#[test]\nfn fees() {\nCHECKS\n}\n}\n",
        "assert_eq!(fee(KILOS), FEE);",
        "assert!(fee(1) > 0);",
        "if kilos > 20 {\nreturn 9;\n}",
        "while kilos != 0 {\nkilos -= 1;\n}\nreturn 5;",
    ),
}


@pytest.fixture(scope="session", params=SAMPLES)
def tool(request):
    return runner(request.param), SAMPLES[request.param]


@pytest.fixture
def sample(tool):
    return tool[1]


@pytest.fixture
def challenge(repo, tool, sample):
    before = sample.files("return 5;", sample.exact(1, 5))
    return lambda *after: Project(repo, tool[0], before, sample.files(*after)).challenge()


def test_a_tested_change_passes(challenge, sample):
    checks = (sample.exact(*pair) for pair in ((1, 5), (20, 5), (21, 9)))
    done = challenge(f"{sample.branch}\nreturn 5;", *checks)
    counts = done.json["meta"]["challenge"]
    assert (done.code, cards(done), counts["survived"]) == (0, [], 0)
    assert counts["caught"] >= 4


def test_an_untested_boundary_survives(challenge, sample):
    done = challenge(f"{sample.branch}\nreturn 5;", sample.exact(1, 5), sample.exact(30, 9))
    assert cards(done) == [("untested-change", "medium", sample.source_path)]
    assert "kilos >= 20" in edits(done)[0]


def test_a_test_that_takes_any_positive_number_lets_a_wrong_one_survive(repo, tool, sample):
    before, after = (sample.files(f"return {fee};", sample.vague) for fee in ("5", "kilos"))
    done = Project(repo, tool[0], before, after).challenge()
    assert cards(done) == [("untested-change", "medium", sample.source_path)]
    assert "wrong value" in done.json["findings"][0]["description"]


def test_a_failing_test_is_shown_at_its_place(challenge, sample, repo):
    done = challenge("return 4;", sample.exact(1, 5))
    ((rule, file, line),) = done.places
    assert (rule, file) == ("failing-test", sample.test_path)
    assert "fee" in (repo.path / file).read_text().split("\n")[line - 1].lower()
    assert "4" in done.json["findings"][0]["proof"]["output"]


def test_a_loosened_test_hides_a_failure(challenge, sample):
    assert cards(challenge("return 4;", sample.vague))[0] == (
        "hidden-failure",
        "high",
        sample.test_path,
    )


def test_an_exact_value_may_follow_a_change(challenge, sample):
    done = challenge("return 4;", sample.exact(1, 4))
    assert (done.code, cards(done)) == (0, [])


def test_code_that_does_not_compile_fails(challenge, sample):
    done = challenge("return 5 +;", sample.exact(1, 5))
    assert [each[0] for each in cards(done)] == ["failing-test"]


def test_an_edit_that_hangs_is_caught(challenge, sample):
    checks = (sample.exact(1, 5), sample.exact(2, 5))
    done = challenge(sample.endless, *checks)
    # The rewrite changes no result, which is only `low` beside a changed test.
    assert (done.code, cards(done)) == (0, [("untested-change", "low", sample.source_path)])


@pytest.fixture(scope="session", params=["vitest-1.0", "vitest-1", "vitest-2"])
def old_vitest(request):
    return runner(request.param)


def test_older_versions_of_vitest_work_too(repo, old_vitest):
    sample = SAMPLES["vitest"]
    before = sample.files("return 5;", sample.exact(1, 5))
    done = Project(
        repo, old_vitest, before, sample.files("return 4;", sample.exact(1, 4))
    ).challenge()
    assert (done.code, done.json["meta"]["challenge"]["caught"]) == (0, 2)


@pytest.mark.parametrize(
    ("body", "code"),
    [("expect(process.argv.slice(2)).toEqual([]);", 1), ("process.exit(3);", 2)],
)
def test_jest_hides_its_arguments_and_an_early_exit_is_no_pass(repo, body, code):
    other = {"a.test.js": f'require("./fee");\ntest("a", () => {{ {body} }});\n'}
    before = JEST.files("return 5;", JEST.exact(1, 5)) | other
    after = JEST.files(f"{JEST.branch}\nreturn 5;", JEST.exact(1, 5), JEST.exact(30, 9))
    done = Project(repo, runner("jest"), before, after).challenge()
    assert (done.code, len(cards(done)), "left out" in done.stderr) == (code, 2 - code, code == 2)
