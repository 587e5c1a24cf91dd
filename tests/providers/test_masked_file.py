"""Edits of a file whose secrets the model sees masked."""

import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.providers.confinement import ToolError
from mihenk.providers.masked_file import MaskedFile
from mihenk.secrets import mask

ONE, TWO = "ghp_" + "a1B2" * 9, "ghp_" + "c3D4" * 9
M = "[masked GitHub token]"
BODY = base64.encodebytes(random.Random(1).randbytes(171)).decode()
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}-----END RSA PRIVATE KEY-----"
DEV, PROD = (f"{n}:\n  host: a\n  auth: '{v}'\n" for n, v in (("dev", ONE), ("prod", TWO)))
PARTS = [
    f"a = '{ONE}'",
    f"b = ['{TWO}', '{ONE}']",
    f'K = """{PEM}"""',
    PEM,
    ONE,
    'password: "a b"',
    "",
    "x[masked]",
]


def edited(text, old, new, replace_all=False):
    return MaskedFile(text).edited(old, new, replace_all=replace_all)


@given(st.lists(st.sampled_from(PARTS), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_an_edit_across_any_masks_changes_only_what_it_changes(parts, line_end):
    lines = [line for number, part in enumerate(parts) for line in (f"# {number}", part)]
    text = "\n".join(["first", *lines, "last"])
    changed = text.replace("first", "1\n2").replace("last", "3")
    saved = "\ufeff" + text.replace("\n", line_end)
    assert edited(saved, mask(text), mask(changed)) == "\ufeff" + changed.replace("\n", line_end)
    assert edited(saved, "last", "3") == saved.replace("last", "3")
    assert MaskedFile(saved).rewritten(mask(changed)) == changed


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        (f"a = '{ONE}'\n", f"a = '{M}'", f"if x:\n  b = f('{M}')", f"if x:\n  b = f('{ONE}')\n"),
        (f"a = '{ONE}'\n", f"'{M}'", "env('A')", "a = env('A')\n"),
        (
            f"a='{ONE}'\nb='{TWO}'",
            f"a='{M}'\nb='{M}'",
            f"b='{M}'\na='{M}'",
            f"b='{TWO}'\na='{ONE}'",
        ),
        (DEV + PROD, mask(DEV + PROD), mask(PROD + DEV), PROD + DEV),
        (DEV + PROD, mask(DEV + PROD), mask(PROD), PROD),
        (f"token = '{ONE}'", "token", "auth", f"auth = '{ONE}'"),
        (
            f"A = `{PEM}`\n",
            "A = `[masked private key]",
            "B = `[masked private key]",
            f"B = `{PEM}`\n",
        ),
        (f"{PEM}\nend", mask(PEM), mask(PEM).replace("\n" * 4, "\n"), f"{PEM}\nend"),
        ("masked = f()\n1", "1", "pixels[masked]", "masked = f()\npixels[masked]"),
        (f"# {M}\n", f"# {M}", f"// {M} {M}", f"// {M} {M}\n"),
    ],
    ids=[
        *("wrapped", "replaced", "swapped lines", "swapped blocks", "block deleted"),
        *("a marker's word", "start of a key", "no blank lines", "an index", "no real mask"),
    ],
)
def test_each_mask_that_is_kept_gets_its_own_value(text, old, new, result):
    assert edited(text, old, new) == result


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (ONE[:9], "", "not in the file"),
        ("'[masked Git", "'", "not in the file"),
        ("dev:", f"dev: '{M}'", "stands for no value"),
        (mask(DEV), mask(DEV).replace(M, "[masked]"), "stands for no value"),
        (mask(DEV + PROD), f"x: '{M}'\ny: '{M}'", "one such line at a time"),
        (mask(DEV + PROD), mask(DEV + PROD).replace("host: a", "host: b"), "one such line"),
        ("password", "p", "would then be shown"),
        ("dev:", "dev: mysql -p[masked]", "stands for no value"),
    ],
    ids=[
        "a guess",
        "half a mask",
        "from elsewhere",
        "misquoted",
        "renamed",
        "twins",
        "revealed",
        "glued",
    ],
)
def test_an_edit_that_could_lose_swap_or_reveal_a_value_is_refused(old, new, words):
    with pytest.raises(ToolError, match=words):
        edited(f'{DEV}{PROD}password: "tr0ub4dor"\n', old, new)


def test_all_places_are_replaced_in_a_file_of_mixed_line_ends():
    text = f"a = '{ONE}'\r\na = '{TWO}'\n"
    result = edited(text, f"a = '{M}'", f"#\nb = '{M}'", replace_all=True)
    assert result == f"#\r\nb = '{ONE}'\r\n#\nb = '{TWO}'\n"
