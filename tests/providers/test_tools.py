import json
import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mihenk import secrets
from mihenk.providers import search
from mihenk.providers.base import Workspace
from mihenk.providers.search_syntax import holds, needs_of
from mihenk.providers.tools import LONGEST_RESULT, Toolbox
from tests.support.pictures import picture

TOKEN = "ghp_" + "a1B2" * 9
FILES = {
    "src/app.ts": "const Fade = 200\nrun(Fade)\n",
    "src/ui/grid.tsx": "fade()\n",
    "src/ui/.gitignore": "made.ts\n",
    "src/ui/made.ts": "fade()\n",
    "node_modules/lib/index.ts": "fade()\n",
    ".gitignore": "node_modules/\n",
    ".git/config": "fade private",
    ".env.local": "fade private",
    "local/data.json": "fade private",
    "../outside/file.ts": "fade private",
}


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "folder-link").symlink_to("../outside")
    (root / "file-link.ts").symlink_to("../outside/file.ts")
    (root / "broken-link").symlink_to("../outside/new")
    (root / "env-link").symlink_to(".env.local")
    return root


@pytest.fixture
def box(root):
    return Toolbox(Workspace(root, writable=True, hidden=("local/",)))


@pytest.fixture
def use(box):
    return lambda tool, **arguments: box.use(tool, json.dumps(arguments))


@pytest.mark.parametrize(
    "path",
    [
        "../outside/file.ts",
        "src/../../outside/file.ts",
        "{root}/../outside/file.ts",
        "../root-sibling/file",
        "folder-link/file.ts",
        "file-link.ts",
        "broken-link",
        "env-link",
        ".env.local",
        ".git/config",
        ".GIT/config",
        "src/.git",
        "local/data.json",
    ],
)
def test_no_tool_leaves_the_workspace_or_touches_a_hidden_file(root, box, use, path):
    path = path.format(root=root)
    results = [
        use("Read", file_path=path),
        use("Write", file_path=path, content="changed"),
        use("Edit", file_path=path, old_string="private", new_string="changed"),
        use("Grep", pattern="fade", path=path),
        use("Glob", pattern="*", path=path),
    ]
    assert all(result.startswith("Refused") for result in results)
    assert box.denied == [f"{tool} {path}" for tool in ("Read", "Write", "Edit", "Grep", "Glob")]
    assert all((root / name).read_text() == text for name, text in FILES.items())
    assert os.listdir(root.parent / "outside") == ["file.ts"]


def test_an_absolute_path_inside_the_workspace_works(root, use):
    assert use("Read", file_path=str(root / "src/ui/grid.tsx")) == "1\tfade()"


def test_reading_goes_page_by_page_to_the_end(root, use):
    (root / "long.txt").write_text("".join(f"{'x' * 90} {n}\n" for n in range(1, 601)))
    page = use("Read", file_path="long.txt")
    following = int(page.rpartition("offset ")[2].rstrip(".)"))
    assert len(page) < LONGEST_RESULT + 100
    assert page.split("\n")[-2].endswith(f" {following - 1}")
    assert use("Read", file_path="long.txt", offset=following).endswith(" 600")
    assert use("Read", file_path="long.txt", offset=7, limit=1).startswith("7\t")


def test_an_image_is_known_by_its_bytes(root, use):
    (root / "photo").write_bytes(picture(kind="JPEG"))
    assert use("Read", file_path="photo") == picture(kind="JPEG")


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("Read", {"file_path": "missing"}, "no such file"),
        ("Read", {"file_path": "src"}, "use Glob"),
        ("Read", {"file_path": "pipe"}, "no such file"),
        ("Read", {"file_path": "binary"}, "not a text file"),
        ("Read", {"file_path": "a\0b"}, "null"),
        ("Read", {"path": "src/app.ts"}, "file_path: Field required"),
        ("Write", {"file_path": "pipe", "content": ""}, "no such file"),
        ("Write", {"file_path": "src/app.ts/x", "content": ""}, "File exists"),
        ("Edit", {"file_path": "src/app.ts", "old_string": "Fade", "new_string": ""}, "2 times"),
        ("Edit", {"file_path": "src/app.ts", "old_string": "zz", "new_string": ""}, "not in the"),
        ("Grep", {"pattern": "("}, "not valid"),
        ("Grep", {"pattern": r"200\nrun"}, "multiline"),
        ("Grep", {"pattern": "fade", "-n": True, "-v": True}, "-v is not supported"),
        ("Grep", {"pattern": "[[:^alpha:]]"}, "not supported"),
        ("Grep", {"pattern": r"\p{L}"}, "not valid"),
        ("Grep", {"pattern": "fade", "type": "cobol"}, "nothing was searched"),
        ("Glob", {"pattern": "../outside/*"}, "another `path`"),
        ("Glob", {"pattern": "/elsewhere/**/*.ts"}, "outside the workspace"),
        ("Glob", {"pattern": "*.@(ts|tsx)"}, "not supported"),
        ("Glob", {"pattern": "*", "path": "missing"}, "no such folder"),
    ],
)
def test_a_mistake_goes_back_to_the_model(root, box, use, tool, arguments, words):
    os.mkfifo(root / "pipe")
    (root / "binary").write_bytes(b"\0\1")
    result = use(tool, **arguments)
    assert result.startswith("Error")
    assert words in result
    assert box.denied == []


def test_arguments_that_are_not_json_go_back_to_the_model(box):
    assert "Invalid JSON" in box.use("Read", '{"file_path": ')


@pytest.mark.parametrize(
    ("tool", "arguments", "result"),
    [
        ("Grep", {"pattern": "fade"}, "src/ui/grid.tsx:1:fade()"),
        (
            "Grep",
            {"pattern": "fade", "-i": True, "output_mode": "count"},
            "src/app.ts:2\nsrc/ui/grid.tsx:1",
        ),
        (
            "Grep",
            {"pattern": "run", "-C": 1, "path": "src/app.ts"},
            "src/app.ts:1:const Fade = 200\nsrc/app.ts:2:run(Fade)",
        ),
        (
            "Grep",
            {"pattern": ".", "glob": "*.ts", "head_limit": 1},
            "src/app.ts:1:const Fade = 200\n(There is more. Narrow the search.)",
        ),
        ("Glob", {"pattern": "**/*.{ts,tsx}"}, "src/app.ts\nsrc/ui/grid.tsx"),
        ("Glob", {"pattern": "lib/*.ts", "path": "node_modules"}, "node_modules/lib/index.ts"),
    ],
)
def test_searches_pass_over_ignored_hidden_and_linked_files(use, tool, arguments, result):
    assert use(tool, **arguments) == result


@pytest.mark.parametrize(
    ("arguments", "places"),
    [
        ({"pattern": "[[:upper:]]ade[[:space:]]"}, "app.ts:1"),
        ({"pattern": r"\<run\>", "path": None, "glob": None, "-C": None}, "app.ts:2"),
        ({"pattern": r"200\s+run", "multiline": True}, "app.ts:1 app.ts:2"),
        ({"pattern": "const", "-A": 1}, "app.ts:1 app.ts:2"),
        ({"pattern": "const", "-B": 1}, "app.ts:1"),
        ({"pattern": "ade", "glob": "!src/ui/**", "offset": 1}, "app.ts:2"),
        ({"pattern": r"ade\(|run", "glob": "*.md,*.tsx"}, "ui/grid.tsx:1"),
        ({"pattern": "fade", "type": "ts"}, "ui/grid.tsx:1"),
        ({"pattern": "fade", "glob": "src/[id]/*"}, "[id]/a.md:1"),
    ],
)
def test_grep_takes_what_models_write_for_ripgrep(root, use, arguments, places):
    (root / "src/[id]").mkdir()
    (root / "src/[id]/a.md").write_text("fade\n" if "fade" in arguments["pattern"] else "")
    assert re.findall(r"(?m)^src/(.+?:\d+):", use("Grep", **arguments)) == places.split()


def test_a_glob_may_be_absolute(root, use):
    assert use("Glob", pattern=f"{root}/src/*.ts") == "src/app.ts"


def test_a_file_with_one_word_of_a_group_is_not_worth_masking():
    needs = needs_of(r"(get|set)_user(s)?\((?!x)")
    assert [holds(text, needs) for text in ("get(", "_user(", "set_user(")] == [False, False, True]


PARTS = ["a", "b", "ab", ".", "[a|]", r"\|", r"\x61", "|", "(", "(?!", ")", "?", "*", "+", "{0,2}"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=7).map("".join), st.text("ab|", max_size=5))
def test_whatever_matches_holds_what_its_pattern_needs(pattern, text):
    with suppress(re.error):
        assert not re.search(pattern, text) or holds(text, needs_of(pattern))


def test_a_pattern_that_backtracks_for_ever_is_stopped(root, use, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 0.5)
    (root / "a.txt").write_text("a" * 80 + "!")
    assert "simplify the pattern" in use("Grep", pattern="^(a+)+$")


def test_an_edit_keeps_the_files_line_ends_and_odd_bytes(root, use):
    (root / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n\xff")
    use("Edit", file_path="a.txt", old_string="one\ntwo", new_string="1\n2")
    use("Edit", file_path="a.txt", old_string="2", new_string="2\n3")
    assert (root / "a.txt").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\n3\r\n\xff"


def test_writing_makes_folders_and_editing_can_replace_all(root, use):
    use("Write", file_path="new/deep/a.txt", content="ı ı")
    use("Edit", file_path="new/deep/a.txt", old_string="ı", new_string="i", replace_all=True)
    assert (root / "new/deep/a.txt").read_text() == "i i"


def test_a_secret_is_never_shown_nor_overwritten_by_its_mask(root, use):
    (root / "a.py").write_text(f"token = '{TOKEN}'\n")
    shown = use("Read", file_path="a.py").partition("\t")[2]
    assert shown == "token = '[masked GitHub token]'"
    assert use("Grep", pattern=TOKEN[:8]) == "Nothing matches."
    assert use("Write", file_path="a.py", content=f"{shown}\nmore = 1\n") == "Saved."
    assert (root / "a.py").read_text() == f"token = '{TOKEN}'\nmore = 1\n"
    assert use("Write", file_path="b.py", content=shown).startswith("Error")
    assert not (root / "b.py").exists()


@pytest.mark.parametrize("guess", [TOKEN[:8], "ghp_wrong"])
def test_no_pattern_tells_a_right_guess_at_a_secret_from_a_wrong_one(root, use, guess):
    (root / "a.py").write_text(f"connect(key='{TOKEN}')\n")
    assert use("Grep", pattern=rf"\[masked|{guess}") == "Nothing matches."
    assert use("Grep", pattern=rf"'(?!{guess})\W") == "Nothing matches."
    assert use("Grep", pattern=rf"\w(?=.*{guess})|\[mask", multiline=True).startswith("a.py:1:")
    found = "a.py:1:connect(key='[masked GitHub token]')"
    assert use("Grep", pattern=rf"\bconnect\(key='(?!{guess})") == found


def test_one_of_the_users_own_values_cannot_be_searched_for(root, use):
    secrets.hide("plain words here")
    (root / "a.txt").write_text("plain words here\n")
    assert use("Grep", pattern="plain w", output_mode="count") == "Nothing matches."


def test_a_search_masks_the_users_own_values_and_the_names_of_files(root, use):
    secrets.hide("known-to-this-process-alone")
    (root / f"{TOKEN}.txt").write_text(f"{'x' * 280} known-to-this-process-alone\n")
    assert use("Grep", pattern="xxx") == f"[masked GitHub token].txt:1:{'x' * 280} [masked]"
