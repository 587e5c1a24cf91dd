"""Patterns and globs as models write them for ripgrep. What cannot be followed is refused."""

import re
from collections.abc import Iterator

from mihenk.patterns import PathTest, matcher
from mihenk.providers.confinement import ToolError

# What a match must hold: for one of the alternatives, each of its texts and groups.
Needs = list[list["str | Needs"]]

_TOKEN = r"""(?sx)
    \\(?:x\w\w | u\w{4} | U\w{8} | N\{.*?\} | \d+ | .)
  | \[\^?\]?(?:\[:\^?\w+:\] | \\. | [^\]])*\]
  | \(\?(?:P=\w+ | \#[^)]* | [a-zA-Z]+)\)
  | \((?:\?(?:<?[=!] | P?<\w+> | \(\w+\) | > | [a-zA-Z-]*:))?
  | (?:[?*+] | \{\d*,?\d*\})[?+]?
  | .
"""
_POSIX = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9a-fA-F",
}
# Before version 14, ripgrep had no such word boundaries, so a model may mean the brackets.
_ESCAPES = {r"\<": r"(?:<|\b(?=\w))", r"\>": r"(?:>|\b(?<=\w))", r"\z": r"\Z"}
_TYPES = {
    "c": "c,h",
    "cpp": "cpp,cc,cxx,hpp,hh,hxx,h,inl",
    "csharp": "cs",
    "css": "css,scss",
    "elixir": "ex,exs,eex,heex",
    "html": "html,htm,ejs",
    "java": "java,jsp,properties",
    "javascript": "js,jsx,mjs,cjs,vue",
    "kotlin": "kt,kts",
    "markdown": "md,markdown,mdx",
    "python": "py,pyi",
    "ruby": "rb,rake,gemspec",
    "rust": "rs",
    "sh": "sh,bash,zsh",
    "typescript": "ts,tsx,mts,cts",
    "yaml": "yaml,yml",
}
_SHORT_TYPES = {"js": "javascript", "md": "markdown", "py": "python", "ts": "typescript"}


def for_python(pattern: str, *, multiline: bool) -> str:
    tokens = re.findall(_TOKEN, pattern)
    if not multiline and {"\n", r"\n"} & set(tokens):
        raise ToolError("a pattern with a line break needs `multiline`")
    return "".join(map(_translated, tokens))


def _translated(token: str) -> str:
    if not token.startswith("["):
        return _ESCAPES.get(token) or re.sub(r"^\(\?<(?=\w)", "(?P<", token)
    if re.search(r"(?:&&|--|~~)\[|^\[:\w+:\]$", token):
        raise ToolError(f"{token} is not supported; write a class such as [a-z] or [[:alpha:]]")
    if unknown := set(re.findall(r"\[:(\^?\w+):\]", token)) - _POSIX.keys():
        raise ToolError(f"the class [:{min(unknown)}:] is not supported")
    return re.sub(r"\[:(\w+):\]", lambda found: _POSIX[found[1]], token)


def needs_of(pattern: str) -> Needs:
    """Of a valid pattern. An alternative that needs no word at all is an empty list."""
    is_spaced = re.search(r"\(\?[a-z]*x", pattern)
    return [[]] if is_spaced else _alternatives(iter(re.findall(_TOKEN, pattern)))


def _alternatives(tokens: Iterator[str]) -> Needs:
    """Up to the end of the group. None stands for a part that is no fixed text."""
    branches: list[list[str | Needs | None]] = [[]]
    for token in tokens:
        parts = branches[-1]
        if token == ")":
            break
        if token == "|":
            branches.append([])
        elif token[0] == "(" and token[-1] != ")":
            group = _alternatives(tokens)
            parts.append(None if token[-1] in "=!" or not all(group) else group)
        elif re.match(r"[?*+]|\{.", token):
            is_optional = not re.match(r"\+|\{0*[1-9]", token)
            parts[len(parts) - is_optional :] = [None]
        else:
            parts.append(token[-1] if re.fullmatch(r"\\[^\w\n]|[^.^$\n]", token) else None)
    return list(map(_joined, branches))


def _joined(parts: list[str | Needs | None]) -> list[str | Needs]:
    joined: list[str | Needs | None] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return [p for p in joined if p and (isinstance(p, list) or re.search(r"\w", p))]


def holds(text: str, needs: Needs) -> bool:
    return any(
        all(part in text if isinstance(part, str) else holds(text, part) for part in parts)
        for parts in needs
    )


def of_type(name: str) -> PathTest:
    """One of ripgrep's file types. Most of those not listed are named for their extension."""
    name = _SHORT_TYPES.get(name, name)
    return matcher(_without_braces(f"*.{{{_TYPES.get(name, name)}}}" if name else "*"))


def file_test(globs: str, root: str, start: str) -> PathTest:
    """Globs are apart by commas or spaces, and count from the root or from `start`."""
    if re.search(r"[?*+@!]\(", globs):
        raise ToolError("extended globs such as @(a|b) are not supported; write {a,b}")
    listed = re.findall(r"(?:\{[^{}]*\}|[^,\s])+", globs.replace(f"{root}/", "/"))
    if any(".." in glob.split("/") for glob in listed):
        raise ToolError("a glob cannot hold `..`; give another `path`")
    wanted = [glob for glob in listed if not glob.startswith("!")]
    # A name may itself hold a space or a comma.
    whole = [globs] if 1 < len(wanted) == len(listed) else []
    takes = _any_of([*wanted, *whole] or ["*"], start)
    leaves = _any_of([glob[1:] for glob in listed if glob.startswith("!")], start)
    return lambda path: takes(path) and not leaves(path)


def _any_of(globs: list[str], start: str) -> PathTest:
    plain = [one for glob in globs for one in _without_braces(glob.removeprefix("./"))]
    # Web frameworks name folders like `[id]`.
    test = matcher([*plain, *(re.sub(r"(?<!\\)[][]", r"\\\g<0>", glob) for glob in plain)])
    return lambda path: test(path) or test(path.removeprefix(f"{start}/"))


def _without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two patterns, since gitignore syntax has no braces."""
    choice = re.search(r"\{([^{}]*)\}", glob)
    if choice is None:
        return [glob]
    before, after = glob[: choice.start()], glob[choice.end() :]
    return [one for word in choice[1].split(",") for one in _without_braces(before + word + after)]
