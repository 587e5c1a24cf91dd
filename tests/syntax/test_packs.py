"""Every entry of every pack, in a test file that is written for it.

The file is read as any other is, so an entry fails here if its language cannot spell it, if the
search by words misses it, or if nothing reads its meaning.
"""

import re
from pathlib import Path

import pytest

from mihenk import syntax
from mihenk.data_files import read_toml
from mihenk.syntax.assertions.matchers import DEMANDS, is_laxer, matcher
from mihenk.syntax.awareness import signs_in
from mihenk.syntax.callees import entries_for
from mihenk.syntax.facts.marks import MEANINGS as MARKS
from mihenk.syntax.facts.sleeps import sleeps_in
from mihenk.syntax.facts.timed_waits import timed_waits_in
from mihenk.syntax.packs import FOLDER
from mihenk.syntax.source import source_of
from mihenk.syntax.suites import ROLES

# By a test file's name, its text around a heading and one statement.
FRAMES = {
    "test_a.py": "{}\ndef test_a():\n    {}\n    assert done == 1\n",
    "a.test.ts": '{}\ntest("a", async () => {{\n  {};\n  expect(done).toBe(1);\n}});\n',
    "a_test.go": "package a\n{}\nfunc TestA(t *testing.T) {{\n{}\nassert.True(t, done)\n}}\n",
    "ATest.java": "{}\nclass ATest {{ @Test void a() {{\n  {};\n  assertTrue(done);\n}} }}",
    "ATest.kt": "{}\nclass ATest {{\n@Test fun a() {{\n  {}\n  assertTrue(done)\n}}\n}}",
    "ATests.cs": "{}\nclass ATests {{ [Fact] void A() {{\n  {};\n  Assert.True(done);\n}} }}",
    "ATest.php": "<?php {}\nclass ATest {{ function testA() {{\n  {};\n  assert($done);\n}} }}",
    "a_spec.rb": '{}\nit "a" do\n  {}\n  expect(done).to eq(1)\nend\n',
    "tests/a.rs": "{}\n#[test]\nfn a() {{\n  {};\n  assert_eq!(done, 1);\n}}\n",
}
KEYWORDS = {("ATest.kt", "when"): "`when`", ("a_spec.rb", "until"): "a.until"}
SOURCE = "\n".join(file.read_text("utf-8") for file in Path(syntax.__file__).parent.rglob("*.py"))


def entries(path):
    return source_of(path, "").packs.patterns.items()


def written(path, pattern, arguments="1"):
    """A call that the pattern should fit."""
    names = [*filter(None, pattern.owner.lstrip("=^").split(".")), pattern.name.replace("*", "x")]
    if keyword := KEYWORDS.get((path, *names)):
        return f"{keyword}({arguments})"
    is_php_object = path.endswith(".php") and names[0].startswith("$")
    if path.endswith(".php") and not is_php_object and len(names) > 1:
        return "\\".join(names[:-1]) + f"::{names[-1]}({arguments})"
    if path.endswith(".ts") and "-" in "".join(names):
        return f'require("{names[0]}"){"".join(f".{name}" for name in names[1:])}({arguments})'
    joint = "->" if is_php_object else "::" if path.endswith(".rs") else "."
    return f"{joint.join(names)}({arguments})"


def file_with(path, pattern, statement):
    signs = " ".join(pattern.entry.get("needs", ())[:1])
    note = f"# {signs}" if path.endswith((".py", ".rb")) else f"// {signs}"
    return source_of(path, FRAMES[path].format(note, statement))


@pytest.mark.parametrize("path", FRAMES)
def test_every_callee_is_found_with_its_meaning(path):
    missed = []
    for meaning, patterns in entries(path):
        for pattern in patterns:
            code = written(path, pattern)
            found = file_with(path, pattern, code).uses(meaning)
            if not any(pattern.entry in entries_for(node, meaning) for node in found):
                missed.append(f"{meaning}: {code}")
    assert missed == []


@pytest.mark.parametrize("path", FRAMES)
def test_every_sleep_is_a_sleep_of_the_length_that_its_unit_gives(path):
    for pattern in dict(entries(path))["sleep"]:
        (sleep,) = sleeps_in(file_with(path, pattern, written(path, pattern, "5")))
        unit = pattern.entry.get("unit")
        assert (sleep.runs, sleep.seconds) == ("test", unit and 5 * unit), pattern


@pytest.mark.parametrize("path", FRAMES)
def test_every_wait_has_its_limit_where_its_entry_says(path):
    named = {".py": "{}={}", ".ts": "{{{}: {}}}", ".rb": "{}: {}", ".kt": "{} = {}"}
    for pattern in dict(entries(path))["wait"]:
        entry = pattern.entry
        limit = f"{0.25 / entry['unit']:g}" if "unit" in entry else "ofMillis(250)"
        if "position" in entry:
            arguments = ", ".join([*["it"] * entry["position"], limit])
        else:
            arguments = named[Path(path).suffix].format(entry.get("option", "timeout"), limit)
        source = file_with(path, pattern, written(path, pattern, arguments))
        assert [wait.seconds for wait in timed_waits_in(source)] == [0.25], pattern


@pytest.mark.parametrize("path", FRAMES)
def test_something_reads_every_meaning_and_list(path):
    packs = source_of(path, "").packs
    made_up = {
        *(f"{role}-mark" for role in ROLES),
        *(f"{mark}-names" for mark in MARKS),
        *(
            f"{switch}-{kind}"
            for switch in ("fake-timers", "stopped-clock", "seed")
            for kind in ("notes", "settings", "by-patching")
        ),
    }
    assert [
        key
        for key in (*packs.patterns, *packs.lists)
        if f'"{key}"' not in SOURCE and key not in made_up
    ] == []


def test_every_meaning_and_list_that_is_read_is_in_some_pack():
    packs = [source_of(path, "").packs for path in FRAMES]
    known = {key for each in packs for key in (*each.patterns, *each.lists)}
    reading = (
        r'(?:means|entry_for|has_word)\([^"\n]*, "([\w-]+)"|\.(?:listed|calls|uses)\("([\w-]+)"'
    )
    assert {a or b for a, b in re.findall(reading, SOURCE)} - known == set()


def test_every_matcher_name_has_its_kind():
    pack = read_toml(f"{FOLDER}/matchers.toml")
    for kind, names in pack["kinds"].items():
        assert kind in {*DEMANDS, "message", "between", "keyed"}
        for name in names.replace("*", "x").split():
            assert matcher(f"should_not_be_{name}") == (kind, True), name
    assert all(
        is_laxer(f"a{old}", f"a{new}") and not is_laxer(f"a{new}", f"a{old}")
        for old, new in pack["laxer"]
    )


def test_every_sign_of_a_runner_is_seen():
    for listed in read_toml(f"{FOLDER}/runner_checks.toml").values():
        for sign in listed:
            assert sign.split() in [found.names for found in signs_in(sign)]
