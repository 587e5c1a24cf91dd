from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.audit.rubric import LARGEST_BYTES, parse_rubric, read_rubric
from mihenk.errors import MihenkError

WHOLE = """\
---
version: 1
start: npm run dev -- --port {port}
prepare: npm ci
copy: [.env.local]
viewport: 1000x800
network_delay: 1s
login:
  - open: /login
  - fill: {"#user": ada, "#password": "${PASSWORD}"}
  - press: Enter
scenarios:
  switch:
    open: /films
    setup: [{scroll: 1200}, {hover: .poster}]
    action:
      - click: "#region-ko"
      - wait_for: .poster
  phone: {viewport: 390x844, network_delay: 250}
gates: [npm run lint, true]
source: src/
protect: [eslint.config.js]
---
# Bölge değişimi

1. Eski afişler yenilere karışır. `check: crossfade #grid` `scenario: switch`
2. It feels *calm*, and
   `.toast` stays away.
3. It is fast. `check: fps 50` `check: run npm run size`
"""
PAGE = "---\nserve: .\n---\n"
TWO_SCENARIOS = "---\nserve: .\nscenarios: {wide: , phone: }\n---\n"


def parse(text):
    return parse_rubric(text, "r.md", Path("/project"), Path("/project"))


def texts(markdown):
    return [item.text for item in parse(markdown).items]


def meaning(rubric):
    steps = [str(step) for scenario in rubric.plan.scenarios for step in scenario.action]
    items = [(i.id, i.text, [(name, c.text) for name, c in i.checks]) for i in rubric.items]
    return steps, items, [gate.text for gate in rubric.gates]


def test_every_key_is_read():
    rubric = parse(WHOLE)
    switch, phone = rubric.plan.scenarios

    assert rubric.title == "Bölge değişimi"
    assert rubric.plan.site.start == "npm run dev -- --port {port}"
    assert [(s.kind, s.target, s.text) for s in rubric.plan.login] == [
        ("open", "/login", ""),
        ("fill", "#user", "ada"),
        ("fill", "#password", "${PASSWORD}"),
        ("press", "Enter", ""),
    ]
    assert (switch.open, switch.viewport, switch.network_delay_ms) == ("/films", (1000, 800), 1000)
    assert (phone.open, phone.viewport, phone.network_delay_ms) == ("/", (390, 844), 250)
    assert [str(step) for step in switch.setup] == ["scroll: 1200", "hover: .poster"]
    assert [step.where for step in switch.action] == ["r.md:17", "r.md:18"]
    assert [check.text for check in switch.checks] == ["crossfade #grid", "fps 50"]
    assert [check.text for check in phone.checks] == ["fps 50"]
    assert rubric.gates == (("npm run lint", "r.md:20"), ("true", "r.md:20"))
    assert rubric.prepare == (("npm ci", "r.md:4"),)
    assert [each.text for each in (*rubric.copy, *rubric.source, *rubric.protect)] == [
        ".env.local",
        "src/",
        "eslint.config.js",
    ]
    assert [(item.id, item.text, item.scenarios) for item in rubric.items] == [
        ("1", "Eski afişler yenilere karışır.", ("switch",)),
        ("2", "It feels calm, and `.toast` stays away.", ("switch", "phone")),
        ("3", "It is fast.", ("switch", "phone")),
    ]
    assert rubric.items[2].commands == (("npm run size", "r.md:29"),)


@pytest.mark.parametrize(
    "saved",
    [
        WHOLE.replace("\n", "\r\n"),
        WHOLE.replace("\n", "\r"),
        "\ufeff" + WHOLE,
        "\n\n" + WHOLE + "\n\n",
        "# A title on top\n\n" + WHOLE,
        WHOLE.replace("\n", " \n"),
        WHOLE.replace(" ", "\xa0"),
        WHOLE.rstrip(),
        WHOLE.replace("gates", "Gates").replace("click", "Click").replace("`check", "`Check"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "r.md").write_bytes(saved.encode())
    assert meaning(read_rubric(tmp_path / "r.md")) == meaning(parse(WHOLE))


@pytest.mark.parametrize(
    "markdown",
    [
        "1. One\n2. Two",
        "7) One\n7) Two",
        "- One\n* Two",
        "- [ ] One\n- [x] Two",
        "• One\n• Two",
        "1.One\n2.Two",
        "1.\tOne\n2.\tTwo",
        "# A\n\nProse.\n\n1. One\n\n## B\n\nMore prose:\n2. Two",
        "- One\n\n---\n\n- Two\n-\n",
        "- One\n<!--\n- Not yet\n-->\n- Two <!-- an aside -->",
        "```\n- An example\n```\n- One\n- Two",
        "- **One**\n- [Two](https://example.invalid)",
    ],
)
def test_lists_as_people_write_them(markdown):
    assert texts(markdown) == ["One", "Two"]


def test_wrapped_lines_and_nested_points_belong_to_their_item():
    markdown = "10. It loads\nsoon, in\n    1.5 s:\n    - a <b> tag\n      - deeper\n11. Two"
    assert texts(markdown) == ["It loads soon, in 1.5 s:\n- a <b> tag\n  - deeper", "Two"]


def test_a_comment_is_dropped_but_not_from_a_command_or_a_quoted_selector():
    steps = "login:\n  - click: nav a  # the first\n  - click: 'nav #next' #then"
    rubric = parse(f"---\nserve: .\n{steps}\n---\n- Marked `check: run grep '<!-- ok -->' a`")
    assert [step.target for step in rubric.plan.login] == ["nav a", "nav #next"]
    assert rubric.items[0].commands[0].text == "grep '<!-- ok -->' a"


def test_a_nested_point_keeps_its_own_scenario():
    (item,) = parse(
        TWO_SCENARIOS + "- Shapes\n"
        "  - tall `check: aspect-ratio 2:3 a` `scenario: wide`\n"
        "  - square `check: aspect-ratio 1:1 a` `scenario: Phone`\n"
    ).items
    assert [(name, check.number) for name, check in item.checks] == [("wide", 2 / 3), ("phone", 1)]


def test_an_item_of_a_check_alone_is_named_by_it():
    assert texts(PAGE + "- `check: no-layout-shift`") == ["no-layout-shift"]


def test_a_page_with_no_scenario_is_seen_at_rest():
    (scenario,) = parse(PAGE + "- Calm").plan.scenarios
    assert (scenario.name, scenario.open, scenario.action) == ("page", "/", ())


def front(lines):
    return f"---\n{lines}\n---\n- Calm"


@pytest.mark.parametrize(
    ("text", "line", "word"),
    [
        ("", 1, "empty"),
        (PAGE + "Only prose.", 1, "empty"),
        ("---\nserve: .\n- Calm", 1, "never closed"),
        ("serve: .\n\n- Calm", 1, "`serve`"),
        (front("serve: .\nscenarois: {}"), 3, "`scenarois`. Did you mean scenarios?"),
        (front("serve: .\nserve: site"), 3, "`serve` is given twice"),
        (front("serve: .\nstart: npm start"), 3, "`start`"),
        (front("serve:"), 2, "`serve` has no value"),
        (front("serve ."), 2, "`serve .`"),
        (front("url: localhost:3000"), 2, "`localhost:3000`"),
        (front("version: 2\nnovelty: 1"), 2, "version `2`"),
        (front("serve: .\nviewport: wide"), 3, "`wide`"),
        (front("serve: .\nnetwork_delay: soon"), 3, "`soon`"),
        (front("serve: .\n\tgates: x"), 3, "gates: x"),
        (front('gates: "open\nserve: .'), 2, '"open'),
        (front("serve: .\n\x07"), 3, "control character"),
        (front("gates: " + "[" * 1000), 2, "too deeply"),
        (front("gates:\n  - echo a: b"), 3, "`gates`"),
        (front("source:\n  - '!'"), 3, "'!'"),
        (front("scenarios: {a: }"), 2, "needs a page"),
        (front("serve: .\nscenarios:\n  ../up:"), 4, "`../up`"),
        (front("serve: .\nscenarios:\n  a:\n  A:"), 5, "`A`"),
        (front("serve: .\nscenarios:\n  a:\n    actions: []"), 5, "`actions`"),
        (front("serve: .\nscenarios:\n  a:\n    action:\n      - tap: a"), 6, "`tap`"),
        (front("serve: .\nscenarios:\n  a:\n    action:\n      - click: #a"), 6, "needs quotes"),
        (front("serve: .\nscenarios:\n  a:\n    action:\n      - click a"), 6, "`click a`"),
        (front("serve: .\nlogin:\n  - click: nav #next"), 4, "`click: nav #next` needs quotes"),
        (front("serve: .\nlogin:\n  - hover: [role=tab]"), 4, "`hover: '[role=tab]'`"),
        (front("serve: .\nlogin:\n  - fill:\n      a: Room #4"), 5, "`a: Room #4`"),
        (front("serve: .\nlogin:" + "\n  - press: a" * 101), 104, "more than 100 steps"),
        (front("serve: .\nlogin:\n  - fill: {a: ${B}}"), 4, "needs quotes"),
        (PAGE + "- One\n- Two\n  lines `check: crosfade a`", 6, "`crosfade`"),
        (PAGE + "- One `check: crossfade`", 4, "crossfade SELECTOR"),
        (PAGE + "- One `checks: crossfade a`", 4, "`checks`"),
        (PAGE + "- One `check: run`", 4, "no command"),
        (TWO_SCENARIOS + "- One `scenario: phones`", 5, "`phones`. Did you mean phone?"),
        ("- One `check: no-layout-shift`", 1, "needs a page"),
        ("Prose\n\n    - One", 3, "`- One`"),
        ("".join(f"{'  ' * depth}- a\n" for depth in range(30)), 9, "too deeply"),
        ("- a\n" * 201, 201, "more than 200"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_bad_rubric_is_refused_by_file_line_and_word(text, line, word):
    with pytest.raises(MihenkError) as caught:
        parse(text)
    assert str(caught.value).startswith(f"r.md:{line}: ")
    assert word in str(caught.value)
    assert caught.value.hint


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("- Bir\n- Şık".encode("cp1254"), "r.md:2: this is not UTF-8"),
        ("- One".encode("utf-16"), "r.md:1: this is not UTF-8"),
        (b"\x1b[31m1. One\x1b[0m\n2. Two", "r.md:1: this holds a terminal's colour code"),
        (b"- a" * LARGEST_BYTES, "is over 256 KB"),
    ],
    ids=["Windows Turkish", "UTF-16", "coloured", "huge"],
)
def test_a_file_that_cannot_be_read_as_written_is_refused(tmp_path, content, said):
    (tmp_path / "r.md").write_bytes(content)
    with pytest.raises(MihenkError, match=said):
        read_rubric(tmp_path / "r.md")


@given(st.data())
def test_any_slip_of_the_hand_gives_a_rubric_or_a_located_error(data):
    start = data.draw(st.integers(0, len(WHOLE)))
    end = start + data.draw(st.integers(0, 30))
    try:
        outcome = parse(WHOLE[:start] + data.draw(st.text('-:`#[]{}*&!"\n a')) + WHOLE[end:]).name
    except MihenkError as error:
        outcome = error.message
    assert outcome.startswith("r.md")


def test_patterns_start_at_the_rubric_and_paths_at_the_root():
    text = front("source: ['*.css', ./app/, ../shared/ui, '!old.css']")
    rubric = parse_rubric(text, "r.md", Path("/project/[web]"), Path("/project"))
    paths = ["[web]/a/b.css", "[web]/app/x.js", "shared/ui/y.js", "[web]/old.css", "z.css"]
    assert list(filter(rubric.matcher(rubric.source), paths)) == paths[:3]
