"""Facts from source code. No other package sees a syntax tree.

A `grammar` lowers a file's tree to `node`s, which are the same for every language. `packs` say what
the calls of each library mean. `bindings`, `callees` and `expansion` resolve names, and from all
that `facts` and `assertions` make the plain data that rules read.

Importing this package costs nothing: a grammar, its packs and the parser load on first use.
"""

_NAMES = {
    "py": "python",
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("ts", "tsx", "mts", "cts"), "typescript"),
    "go": "go",
    "java": "java",
    **dict.fromkeys(("kt", "kts"), "kotlin"),
    "cs": "csharp",
    "php": "php",
    "rb": "ruby",
    "rs": "rust",
}


class UnreadableError(Exception):
    """The file is minified or nested too deeply to be checked. The message is the reason."""


def language_name(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _NAMES.get(extension.lower()) if dot else None


def grammar_name(path: str) -> str | None:
    name = language_name(path)
    return "javascript" if name == "typescript" else name
