import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.changes import FileChange, Hunk
from mihenk.git.line_diff import diff_lines
from mihenk.text import split_lines

# Lines that look like the parts of a patch, among ordinary ones.
LINES = st.sampled_from(
    [
        "a",
        "b",
        "c",
        "",
        " ",
        "+++ b/new/0",
        "++ b/new/1",
        "@@ -1 +1 @@",
        "\\ No newline",
        "\r",
        "\0",
    ]
) | st.text(st.characters(codec="utf-8", exclude_characters="\n"), max_size=5)
TEXTS = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(LINES, max_size=12),
    st.sampled_from(["", "\n"]),
)


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=4))
def test_the_hunks_turn_each_old_text_into_the_new_one(pairs):
    for (old_text, new_text), hunks in zip(pairs, diff_lines(pairs), strict=True):
        lines, new_lines = split_lines(old_text), split_lines(new_text)
        for old, new in reversed(hunks):
            lines[old.start - 1 : old.stop - 1] = new_lines[new.start - 1 : new.stop - 1]
        assert lines == new_lines


@given(TEXTS, TEXTS)
def test_every_old_line_has_a_place_and_a_kept_one_has_its_own(old_text, new_text):
    hunks = diff_lines([(old_text, new_text)])[0]
    change = FileChange("a", "a", old_text, new_text, hunks, ())
    new_lines = split_lines(new_text)
    for number, line in enumerate(split_lines(old_text), 1):
        place = change.nearest_line(number)
        assert 1 <= place <= max(1, len(new_lines))
        if not any(number in hunk.old for hunk in hunks):
            assert new_lines[place - 1] == line


@given(st.lists(st.booleans(), min_size=1, max_size=20))
def test_exactly_the_inserted_lines_are_new(is_inserted):
    numbered = list(enumerate(is_inserted, 1))
    old_text = "".join(f"{number}\n" for number, inserted in numbered if not inserted)
    new_text = "".join(f"{number}\n" for number, _ in numbered)
    hunks = diff_lines([(old_text, new_text)])[0]
    assert [n for hunk in hunks for n in hunk.new] == [n for n, inserted in numbered if inserted]


@pytest.mark.parametrize("name", [".", "missing"])
def test_the_copies_are_removed_whatever_the_temporary_folder(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path / name))
    assert diff_lines([("a\nb\n", "a\nc\n")]) == [(Hunk(range(2, 3), range(2, 3)),)]
    assert list(tmp_path.iterdir()) == []
