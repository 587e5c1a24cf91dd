import pytest

from mihenk.syntax import UnreadableError, language_name
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.callees import spellings
from mihenk.syntax.layout import layout_of
from mihenk.syntax.paths import is_test_path
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import tests_in as declared_in

SAMPLES = {
    "test_a.py": (
        """
import numpy as np, pytest
from time import sleep as nap
class TestCart:
    def setUp(self): np.random.seed(1)
    @pytest.mark.skip(reason="x")
    def test_adds(self):
        nap(1)
        assert total == 1
        self.assertEqual(total, 1)
""",
        ["suite TestCart", "hook TestCart > setUp", "case TestCart > test_adds skip"],
        {"numpy.random.seed", "time.sleep"},
        ["assert total == 1", "self.assertEqual(total, 1)"],
    ),
    "a.test.tsx": (
        """
import test from "ava"
import { setTimeout as nap } from "node:timers/promises"
const { strictEqual } = require("assert")
describe.each([1])("cart", () => {
  beforeEach(() => render(<Cart />))
  test.skip("adds", async (t) => {
    test.skip(isSlow, "why")
    await nap(1)
    expect(total).to.be.true
    expect(total!).not.toBe(expect.any(Number))
    strictEqual(total, 1)
    t.is(total, 1)
  })
})
""",
        ["suite cart", "hook cart > beforeEach", "case cart > adds"],
        {"timers.promises.setTimeout", "expect.not.toBe"},
        [
            "expect(total).to.be.true",
            "expect(total!).not.toBe(expect.any(Number))",
            "strictEqual(total, 1)",
            "t.is(total, 1)",
        ],
    ),
    "a_test.go": (
        """
package a
import (r "math/rand/v2"; "github.com/stretchr/testify/require")
func TestCart(t *testing.T) {
    t.Run("adds", func(t *testing.T) {
        if r.IntN(2) != 1 { t.Fatal(err.Error()) }
        require.Equal(t, 1, total)
    })
}
""",
        ["case TestCart", "case TestCart > adds"],
        {"math.rand.IntN"},
        ["r.IntN(2) != 1", "require.Equal(t, 1, total)"],
    ),
    "CartTest.java": (
        """
import static java.lang.Thread.sleep;
class CartTest {
  @Test @Disabled("x") void adds() { sleep(1); new Box<Item>(); assertThat(total).isEqualTo(1); }
  void helper() {}
}
""",
        ["suite CartTest", "case CartTest > adds Test Disabled"],
        {"java.lang.Thread.sleep", "Box"},
        ["assertThat(total).isEqualTo(1)"],
    ),
    "CartTest.kt": (
        """
import kotlinx.coroutines.delay as nap
class CartTest {
  @Test fun `adds up`() = runTest {
    nap(1)
    total shouldBe 1
  }
}
class CartSpec : FunSpec({
  test("empties") { assertEquals(0, total) }
  "is new" { cart?.load() }
})
""",
        ["suite CartTest", "case CartTest > adds up Test", "case empties", "case is new"],
        {"kotlinx.coroutines.delay", "cart.load"},
        ["total shouldBe 1", "assertEquals(0, total)"],
    ),
    "CartTests.cs": (
        """
using T = System.Threading.Thread;
class CartTests {
  [Fact(Skip = "x")] public void Adds() {
    T.Sleep(1); Random r = new(); cart?.Load<Item>();
    total.Should().Be(1); Assert.Equal(1, total);
  }
}
""",
        ["suite CartTests", "case CartTests > Adds Fact"],
        {"System.Threading.Thread.Sleep", "Random", "cart.Load"},
        ["total.Should().Be(1)", "Assert.Equal(1, total)"],
    ),
    "CartTest.php": (
        """<?php
use function Amp\\delay as nap;
class CartTest extends TestCase {
  /** @test */
  public function adds() { nap(1); \\usleep(1); $this->assertSame(1, $total); }
  #[Test] public function empties() {}
}
it('is new', function () { expect($total)->toBe(0); });
""",
        ["suite CartTest", "case CartTest > adds", "case CartTest > empties Test", "case is new"],
        {"Amp.delay", "usleep"},
        ["$this->assertSame(1, $total)", "expect($total)->toBe(0)"],
    ),
    "cart_spec.rb": (
        """
RSpec.describe Cart do
  it "adds" do
    skip
    Shop::Cart.new(size: 1)
    expect(total).to eq 1
  end
end
""",
        ["suite Cart", "case Cart > adds"],
        {"skip", "Shop.Cart.new"},
        ["expect(total).to eq 1"],
    ),
    "tests/cart.rs": (
        """
use std::{thread::{self, sleep as nap}, time::*};
#[cfg(test)]
mod cart {
    #[tokio::test]
    #[ignore = "x"]
    async fn adds() -> Result<()> {
        nap(Duration::new::<u8>(1));
        assert_eq!(total(vec![1]).await?, 1, "why {}", thread::current());
        in_braces! { assert!(paid); }
    }
}
""",
        ["suite cart cfg", "case cart > adds test ignore"],
        {"std.thread.sleep", "std.time.Duration.new", "std.thread.current"},
        ['assert_eq!(total(vec![1]).await?, 1, "why {}", thread::current())', "assert!(paid)"],
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_reads_tests_calls_and_assertions(path):
    text, tests, callees, assertions = SAMPLES[path]
    source = source_of(path, text)
    assert [
        " ".join(
            [
                test.role,
                test.qualified_name,
                *(each.name for each in getattr(test.node, "decorators", ())),
            ]
        )
        for test in declared_in(source)
        if test.role
    ] == tests
    calls = filter(source.is_call, source.root.walk())
    assert callees <= {each[2:] for call in calls for each in spellings(call)}
    assert [each.place.text for each in found_in(source.root)] == assertions


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_cut_off_anywhere_is_still_read(path):
    text = SAMPLES[path][0]
    for length in range(0, len(text), 3):
        source = source_of(path, text[:length])
        found = [*declared_in(source), *found_in(source.root)]
        assert all(0 <= each.node.start <= each.node.end <= length for each in found)


@pytest.mark.parametrize(
    "path",
    [
        *SAMPLES,
        "conftest.py",
        "pkg/tests/helpers.py",
        "src/__tests__/a.js",
        "cypress/e2e/a.cy.ts",
        "app.e2e-spec.ts",
        "jest.setup.js",
        "lib/src/commonTest/kotlin/Util.kt",
        "src/test/java/Waits.java",
        "Shop.UnitTests/Waits.cs",
        "Shop.Test.Support/Waits.cs",
        "Shop.UITest/Waits.cs",
        "src/Shop.Harness/QueueTestBase.cs",
        "spec/support/waits.rb",
    ],
)
def test_knows_test_paths(path):
    assert is_test_path(path)


@pytest.mark.parametrize(
    "path",
    [
        "contest.py",
        "latest.js",
        "src/Audit.java",
        "tests/data.json",
        "attest/a.go",
        "py",
        "packages/test/src/a.ts",
        "src/MSTest.Analyzers/Rule.cs",
    ],
)
def test_knows_other_paths(path):
    assert not is_test_path(path)


def test_names_languages():
    paths = ["a.PY", "a.mts", "a.jsx", "a.zig", "go"]
    assert [language_name(p) for p in paths] == ["python", "typescript", "javascript", None, None]
    assert source_of("a.zig", "") is None


def test_gives_the_lines_of_comments_statements_and_functions():
    source = layout_of(
        "a.test.js",
        "// é alone\nit('a', () => {\n  wait(\n    1, // beside\n  )\n"
        "  items.map(() => {\n    '// no'\n  })\n})\n",
    )
    assert source.comments() == [(1, 1, "// é alone", True), (4, 4, "// beside", False)]
    assert [source.statement_lines(line) for line in (1, 4, 7)] == [(1, 1), (3, 5), (7, 7)]
    assert [source.function_lines(line) for line in (1, 7)] == [None, (2, 9)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("f(1);" * 5_000, "minified"), ("f(\n" * 5_000 + ")" * 5_000, "nested")],
    ids=["minified", "nested"],
)
def test_refuses_what_would_stall(text, reason):
    with pytest.raises(UnreadableError, match=reason):
        _ = source_of("a.js", text).root
