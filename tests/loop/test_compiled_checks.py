"""In Go, Rust and Java, a check's helper lives beside the code and needs no import."""

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.git.content import Blobs
from mihenk.git.repository import discover
from mihenk.git.run_branch import files_of
from mihenk.git.trees import StoredTree
from mihenk.loop.judging_files import JudgingFiles

# In each project the bug is the number 18, and each check has `!=`.
GO = "package shop\n\nfunc Vat(n int) int {\n\tif n < 0 {\n\t\tpanic(n)\n\t}\n\treturn n * 18\n}\n"
GO_SAME = "func Same(a, b int) {\n\tif a != b {\n\t\tos.Exit(1)\n\t}\n}\n"
GO_TWENTY = (
    'import "testing"\nfunc twenty(t *testing.T) {\n\tif Vat(1) != 20 {\n\t\tt.Fail()\n\t}\n}'
)
RUST = "pub fn vat(n: u32) -> u32 {\n    assert!(n > 0);\n    n * 18\n}\n"
RUST_SAME = "pub fn same(a: u32, b: u32) {\n    if a != b {\n        panic!()\n    }\n}\n"
RUST_TEST = "#[test]\nfn adds() {{\n    {}(tax::vat(1), 20);\n}}\n"
JAVA_VAT = "  static int vat(int n) {\n    if (n < 0) throw new Error();\n    return n * 18;\n  }\n"
JAVA_SAME = "  static void same(int a, int b) {\n    if (a != b) throw new Error();\n  }\n"
JAVA_MAIN = (
    "class Go {{\n  public static void main(String[] x) {{\n    {}(Tax.vat(1), 20);\n  }}\n}}"
)
TAX = f"class Tax {{\n{JAVA_VAT}}}"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("go test", {"tax.go": GO, "a.go": GO_TWENTY, "a_test.go": "func T(t) {\n\ttwenty(t)\n}"}),
        ("go test", {"tax.go": GO + GO_SAME, "a_test.go": "func T(t) {\n\tSame(Vat(1), 20)\n}"}),
        (
            "go test",
            {
                "tax.go": GO,
                "internal/is/is.go": f"package is\n{GO_SAME}",
                "a_test.go": "func T(t) {\n\tis.Same(Vat(1), 20)\n}",
            },
        ),
        (
            "go run ./cmd/a",
            {
                "tax.go": GO,
                "cmd/a/b.go": GO_SAME,
                "cmd/a/main.go": "func main() {\n\tSame(shop.Vat(1), 20)\n}",
            },
        ),
        ("cargo test", {"src/lib.rs": f"#[cfg(test)]\nmod a;\n{RUST}", "src/a.rs": "1 != 2"}),
        ("cargo test", {"src/tax.rs": f"#[cfg(test)]\nmod a;\n{RUST}", "src/tax/a/b.rs": "1 != 2"}),
        ("cargo test", {"tax.rs": RUST + RUST_TEST.format("a::same"), "a.rs": RUST_SAME}),
        ("cargo test", {"tax.rs": RUST + RUST_SAME + RUST_TEST.format("same")}),
        (
            "java -cp out Go",
            {
                "Tax.java": TAX,
                "Is.java": f"class Is {{\n{JAVA_SAME}}}",
                "Go.java": JAVA_MAIN.format("Is.same"),
            },
        ),
        (
            "java Go.java",
            {
                "Till.java": "class Till {\n void add(int n) {\n  assert n > 0;\n  s += 18;\n}}",
                "Is.java": f"class Is {{\n{JAVA_SAME}}}",
                "Go.java": "new Till().add(n);\nIs.same(till.sum, 20);",
            },
        ),
        (
            "cc *.c -o a && ./a",
            {
                "tax.h": "int vat(int n) {\n  assert(n);\n  return n * 18;\n}",
                "is.h": "void same(int a, int b) {\n  if (a != b) exit(1);\n}",
                "a.c": '#include "is.h"\n#include "tax.h"\nint main() {\n  same(vat(1), 20);\n}',
            },
        ),
        (
            "java Go.java",
            {
                "Tax.java": f"class Tax {{\n{JAVA_VAT}{JAVA_SAME}}}",
                "Go.java": JAVA_MAIN.format("Tax.same"),
            },
        ),
    ],
)
def test_the_check_is_put_back_and_the_fix_stays(repo, command, files):
    commit, found = repo.commit(files), discover(repo.path)
    rubric = parse_rubric(f"1. A `check: run {command}`", "rubric.md", repo.path, repo.path)
    with Blobs(found) as blobs:
        tree, paths = StoredTree(commit, blobs), files_of(found, commit)
        judges = JudgingFiles(rubric, tree, paths, lambda _path: False)

        def put_back(old, new):
            edits = {path: text.replace(old, new) for path, text in files.items() if old in text}
            return [bool(judges.why(p) or judges.with_old_parts(p, t)) for p, t in edits.items()]

        assert (put_back("!=", "<"), put_back("18", "20")) == ([True], [False])
