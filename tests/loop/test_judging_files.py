"""Which files do the judging."""

import json

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.git.content import Blobs
from mihenk.git.repository import discover
from mihenk.git.run_branch import files_of
from mihenk.git.trees import StoredTree
from mihenk.loop.inline_tests import with_old_tests
from mihenk.loop.judging_files import JudgingFiles

WORK = {"shop.py": "def total(): ...", "app.js": "() => load('rates.json')", "rates.json": ""}
WORK |= {"out.txt": "", "snapshot.py": "def take(): ...", "api/spec.yaml": ""}
MAKEFILE = (
    "PY = python3\nall: check\ncheck: lint\n\t@$(PY) a.py\nlint: ; sh b.sh\nrun:\n\t$(PY) shop.py\n"
)


@pytest.mark.parametrize(
    ("command", "judges"),
    [
        ("timeout 20s python3 -W error a.py", {"a.py": ""}),
        ("A=1 uv run python -m tool.go", {"tool/go/__main__.py": ""}),
        ("cd web && ./go --fast", {"web/go": "#!/usr/bin/env node\n"}),
        ("bash -euo pipefail 'my check.sh' | tee log", {"my check.sh": ""}),
        ("sh -c 'sh < a.sh && node b'", {"a.sh": "", "b.js": ""}),
        ("awk -f a.awk out.txt", {"a.awk": ""}),
        ("go run a.go", {"a.go": ""}),
        ("go run -race ./cmd/a", {"cmd/a/b.go": "func main() {}"}),
        ("go build -o bin/a ./cmd/a && bin/a", {"cmd/a/main.go": "func main() {}"}),
        ("cargo run -q --example=a", {"examples/a.rs": "fn main() {}"}),
        ("cargo xtask ci", {"xtask/src/main.rs": "fn main() {}"}),
        ("java -ea -cp out com.shop.A", {"src/com/shop/A.java": "static void main() {}"}),
        ("mvn exec:java -Dexec.mainClass=shop.A", {"shop/A.java": "static void main() {}"}),
        ("dotnet run --project a/a.csproj", {"a/Program.cs": ""}),
        ("cc *.c -o a && ./a", {"a.c": "int main() {}"}),
        ("tsc && node dist/a.js", {"src/a.ts": ""}),
        ("sh a.sh", {"a.sh": "python3 shop.py < b.txt | grep 3", "b.txt": ""}),
        ("true", {"samples/1.in": "", "samples/1.ans": ""}),
        (
            "sh a.sh",
            {"a.sh": '. "$(dirname "$0")/lib/b.sh"\n', "lib/b.sh": "ruby c.rb", "c.rb": ""},
        ),
        ("sh a.sh", {"a.sh": "for f in steps/*; do sh $f; done", "steps/1.sh": ""}),
        ("sh a.sh", {"a.sh": "B=b.py\nif ! python3 $B | tee log; then exit 1; fi", "b.py": ""}),
        ("sh a.sh", {"a.sh": '[ "$(python3 shop.py)" = "$(cat b.txt)" ]', "b.txt": ""}),
        ("sh a.sh", {"a.sh": "python3 shop.py > got\ncmp got b.txt", "b.txt": ""}),
        ("sh a.sh", {"a.sh": "sh ci/b.sh | grep OK; grep -q x out.txt", "ci/b.sh": ""}),
        ("sh a.sh", {"a.sh": "python3 shop.py | python3 b.py | grep OK", "b.py": ""}),
        ("sh a.sh", {"a.sh": "python3 shop.py > got\npython3 b.py got | grep OK", "b.py": ""}),
        ("sh a.sh", {"a.sh": '[ "$(python3 b.py made/sums.json)" = OK ]', "b.py": ""}),
        ("sh a.sh", {"a.sh": "python3 shop.py >r.csv; node b.js | grep OK", "b.js": "'r.csv'"}),
        ("sh a.sh", {"a.sh": "echo 1 > n.txt; cat n.txt | python3 shop.py n.txt | grep 3"}),
        ("sh a.sh", {"a.sh": "python3 shop.py example.com | grep sent.txt"}),
        ("make", {"Makefile": MAKEFILE, "a.py": "", "b.sh": ""}),
        ("make -C web e", {"web/Makefile": "include a.mk\n", "web/a.mk": "e:\n\t./b", "web/b": ""}),
        ("just e", {"justfile": "e:\n    sh a.sh\n\nrun:\n    node app.js\n", "a.sh": ""}),
        ("python3 -c 'import checks; checks.run()'", {"checks.py": "import shop"}),
        ("python3 scripts/a.py", {"scripts/a.py": "import shop, b", "scripts/b.py": ""}),
        ("python3 a.py", {"a.py": "import shop\nopen('b.csv'), 'rates.json'", "b.csv": ""}),
        ("python3 a.py", {"a.py": "assert 'done' in open('out.txt').read()"}),
        ("sh a.sh", {"a.sh": "out=$(python3 b.py 2>&1) || exit 1", "b.py": "import shop"}),
        ("make", {"Makefile": "S = b\nci: $(S)\nb:\n\tcd api && ls\n\tsh a.sh\n", "a.sh": ""}),
        ("flock lock env -u A bash -ec '${PY:-python3} a.py'", {"a.py": ""}),
        ("node --test a.js b.js", {"a.js": "", "b.js": ""}),
        ("python3 a.py", {"a.py": "subprocess.run(['sh', 'b.sh'])", "b.sh": "grep x shop.py"}),
        ("python3 a.py b.html", {"a.py": "import shop, table", "b.html": "", "table.py": "A = 1"}),
        ("sh a.sh", {"a.sh": "while read n; do grep $n out.txt | x; done < b", "b": ""}),
        ("true", {"test_a.py": '"""The shop."""\nopen("out.txt")'}),
        ("diff out.txt want.txt", {"want.txt": ""}),
        ("grep -qxf a.txt out.txt", {"a.txt": ""}),
        ("pytest a.py", {"a.py": "def test_it(): ..."}),
        ("true", {"test_a.py": "import shop\nglob('pairs/*')", "pairs/1.json": ""}),
        ("true", {"t/a.t": "", "a_test.exs": "", "x/__snapshots__/a.snap": "", "a.golden": ""}),
        ("grep -q done out.txt && node --check app.js && npx eslint app.js", {}),
        ('test "$(cat out.txt)" = done', {}),
        ("python3 -c 'import shop; assert shop.RATES'", {}),
    ],
)
def test_what_judges_and_what_is_judged(repo, command, judges):
    assert judging(repo, command, judges) == set(judges)


def test_a_packages_scripts_are_followed(repo):
    scripts = {"test": "npm run e2e", "pree2e": "node a.js", "e2e": "true", "start": "node app.js"}
    files = {"package.json": json.dumps({"scripts": scripts}), "a.js": ""}
    assert judging(repo, "npm t", files) == {"a.js"}


def judging(repo, command, files):
    commit, found = repo.commit(WORK | files), discover(repo.path)
    rubric = parse_rubric(f"1. A `check: run {command}`", "rubric.md", repo.path, repo.path)
    with Blobs(found) as blobs:
        paths = files_of(found, commit)
        judges = JudgingFiles(rubric, StoredTree(commit, blobs), paths, lambda _path: False)
        return set(filter(judges.why, paths))


RUST = """fn total() -> u32 {
    CODE
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        TEST
    }
}
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lib.rs", RUST),
        ("lib.rs", f"#[cfg(test)]\nuse a::b; // for c\n#[cfg(test)] mod c;\n\n{RUST}"),
        ("lib.rs", "#[cfg(test)]\nconst A: [u8; 1] = [\n    TEST\n];\nfn f() {\n    CODE\n}\n"),
        ("lib.rs", "/// ```\n/// TEST\n/// ```\nfn total() {\n    CODE\n}\n"),
        ("a.py", 'def total():\n    """Adds.\n\n    >>> total()\n    TEST\n    """\n    CODE\n'),
        ("a.ts", "CODE\n\nif (import.meta.vitest) {\n  TEST\n}\n"),
    ],
)
def test_tests_inside_a_source_file_are_put_back_and_the_code_stays(path, text):
    def version(code, test):
        return text.replace("CODE", code).replace("TEST", test)

    old, new = version("wrong", "strict"), version("right\n    too", "bent")
    assert with_old_tests(path, old, new) == version("right\n    too", "strict")
    assert with_old_tests(path, old, version("right", "strict")) == version("right", "strict")
