"""Tell which of the user's ignored files may have been built from a project's source."""

import filecmp
import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from mihenk.checkout import folders
from mihenk.checkout.checkout import Checkout
from mihenk.checkout.packages import ALWAYS_COPIED, COMPILED_SOURCES
from mihenk.patterns import matcher, within

_WEB = ("js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro", "html")
_COMPILED = tuple(pattern.removeprefix("*.") for pattern in COMPILED_SOURCES)
# The endings of what a build writes, and of what it reads.
_SCRIPTS = {
    ("js", "mjs", "cjs", "html", "css"): (*_WEB, "css", "scss", "sass", "less"),
    ("py", "pyz", "whl"): ("py",),
}
_LIBRARIES = ("class", "jar", "war", "dll", "exe", "so", "dylib", "a", "o", "wasm", "node")
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_OUTPUT_FOLDER = (
    r"(?:^|/)[._]?(?:dist|build|out|output|target|lib|bin|esm?|cjs|public|static|site|www|next|"
    r"nuxt|svelte-kit|generated|bundles?|compiled)(?:-\w+)?/"
)
_INSTALLED = ("node_modules", "site-packages", ".venv", "venv", *ALWAYS_COPIED)


def may_be_built(root: Path, path: str) -> bool:
    return bool(_source_endings(root, path, ()))


def is_built_from(root: Path, path: str, sources: Collection[str]) -> bool:
    """By their names and languages, so it may be wrong either way."""
    endings = _source_endings(root, path, sources)
    return bool(endings) and any(_ending(source) in endings for source in sources)


def stale_copies(
    checkout: Checkout, copied: list[str], committed: Collection[str]
) -> dict[str, str]:
    """With their stamps, the copied files that are built from source which the user has changed."""
    if not copied:
        return {}
    same, *_ = filecmp.cmpfiles(checkout.root, checkout.project, committed, shallow=False)
    changed, is_copied = set(committed) - set(same), within(copied)
    return {
        path: stamp
        for path, stamp in folders.stamps(checkout.root).items()
        if folders.is_file(stamp) and is_copied(path) and path not in committed
        if is_built_from(checkout.root, path, changed)
    }


def _source_endings(root: Path, path: str, sources: Collection[str]) -> tuple[str, ...]:
    if matcher(_INSTALLED)(path):
        return ()
    ending = _ending(path)
    if ending in _LIBRARIES or (not ending and _is_program(root / path)):
        return _COMPILED
    read = next((read for written, read in _SCRIPTS.items() if ending in written), ())
    # Elsewhere such a file is more likely local settings, unless it is named after a source.
    is_output = read and (re.search(_OUTPUT_FOLDER, path) or _stem(path) in map(_stem, sources))
    return read if is_output else ()


def _is_program(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _PROGRAM_STARTS


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].removeprefix(".")


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].removesuffix(".min")
