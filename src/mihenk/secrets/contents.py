"""Read the values out of the files that a project's commands can read."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from mihenk.secrets.entries import Entry, entries, last_fields, other_readings
from mihenk.secrets.files import holds_secrets
from mihenk.secrets.names import strength_of, word_set, words_of
from mihenk.text import decode

_MOST_LISTED = 20_000
_MOST_FILE_BYTES = 2**20
_MOST_BYTES = 4 * 2**20
# Of a file's values under ordinary names. More make it data, and each costs a search of all output.
_MOST_UNNAMED = 500
_SETTINGS = word_set(".json .yml .yaml .toml .ini .cfg .conf .properties .txt .csv .xml .config")
_PACKAGES = ("node_modules", "site-packages", "__pycache__", ".git")
# The last words of the names whose values are ordinary settings, which a log is full of.
_ORDINARY = word_set("""name title env environment mode stage level region zone tz timezone locale
    lang language host hostname domain url uri port driver connection adapter engine provider type
    kind channel format encoding charset version path dir root disk store mailer scheme protocol
    algorithm prefix model currency theme database db schema module""")


def values_under(path: Path) -> Iterator[Entry]:
    """Each value with its name, or with none if the name is not a telling one."""
    listed = [
        file
        for file in map(Path, islice(_walk(path), _MOST_LISTED))
        if (file.suffix.lower() in _SETTINGS or not file.suffix)
        and not holds_secrets(file.as_posix())
    ]
    listed.sort(key=lambda file: len(file.parts))
    credentials = _smallest_first(_credential_files(path, Path(path.anchor)))
    for file, text in _texts([path, *credentials, *listed]):
        yield from _values(file, text, is_private=file == path)


def credentials_under(folder: Path) -> Iterator[Entry]:
    """The same for the credential files alone, wherever they lie."""
    for file, text in _texts(_smallest_first(_credential_files(folder, folder))):
        if not text.startswith("-----BEGIN"):  # a key is masked by its form
            yield from _values(file, text, is_private=True)


def _values(file: Path, text: str, *, is_private: bool) -> Iterator[Entry]:
    found = list(entries(text))
    yield from (entry for entry in (*found, *other_readings(text)) if strength_of(entry[0]))
    is_credential_file = holds_secrets(file.as_posix())
    first = found[:_MOST_UNNAMED]
    if is_private or is_credential_file or len(found) == 1:
        yield from (("", value) for _name, value in first)
    if is_credential_file:
        yield from (("secret", value) for name, value in first if _is_own(name, value))
    if "pass" in file.name.lower():
        yield from islice(last_fields(text), _MOST_UNNAMED)
    if len(found) == 1 and not found[0][0]:  # the file's name is the value's
        yield file.stem, found[0][1]


def _is_own(name: str, value: str) -> bool:
    """Whether a plain word in a credential file is the user's own, and so may be a password."""
    words = words_of(name)
    is_word = len(value) >= 8 and re.fullmatch(r"[^\W\d]+(?:[ -][^\W\d]+)*", value)
    return bool(is_word and words) and words[-1] not in _ORDINARY


def _texts(files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    room = _MOST_BYTES
    for file in filter(os.path.isfile, files):
        try:
            with file.open("rb") as stream:
                data = stream.read(min(room, _MOST_FILE_BYTES))
        except OSError:  # then no command can read it either
            continue
        if b"\0" not in data or holds_secrets(file.as_posix()):
            room -= len(data)
            yield file, decode(data.replace(b"\0", b""))


def _credential_files(folder: Path, top: Path) -> Iterator[str]:
    """Each is judged by its path from `top`."""
    start = len(os.path.join(top, ""))
    return (file for file in _walk(folder) if holds_secrets(file[start:].replace(os.sep, "/")))


def _smallest_first(files: Iterable[str]) -> list[Path]:
    """So that a few large ones, such as Terraform's state, leave room for the rest."""
    return [Path(file) for file in sorted(filter(os.path.isfile, files), key=os.path.getsize)]


def _walk(path: Path, *, follows_links: bool = True) -> Iterator[str]:
    for folder, folders, names in os.walk(path):
        if os.path.basename(folder) in _PACKAGES:
            folders.clear()
            continue
        yield from (os.path.join(folder, name) for name in sorted(names))
        for inner in (os.path.join(folder, name) for name in folders if follows_links):
            if os.path.islink(inner):  # it may lead to a whole disk, or back here
                yield from islice(_walk(Path(inner), follows_links=False), _MOST_LISTED)
