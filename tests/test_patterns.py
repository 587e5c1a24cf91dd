from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from mihenk.patterns import matcher

NAMES = st.sampled_from(["a", "b", "a.ts", "B", "gen", "a b"])
PIECES = st.lists(NAMES | st.sampled_from(["*", "**", "*.ts", "?", "[ab]"]), min_size=1, max_size=3)
PATTERNS = st.builds(
    lambda start, pieces, end: start + "/".join(pieces) + end,
    st.sampled_from(["", "", "/", "!", "#", " "]),
    PIECES,
    st.sampled_from(["", "/", " "]),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(PATTERNS, max_size=3), st.lists(NAMES, min_size=1, max_size=4).map("/".join))
def test_sparing_the_library_changes_no_answer(patterns, path):
    assert matcher(patterns)(path) == GitIgnoreSpec.from_lines(patterns).match_file(path)
