"""Editing a file that the model sees masked: each mask that it keeps gets its real value back."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mihenk.providers.confinement import ToolError
from mihenk.providers.outgoing import MARKER
from mihenk.secrets import mask

_BOM = "\ufeff"
_VARIABLE = r"(?<!\[)\bmasked\b *(?:[:,)=]|in\b)"  # where code defines one of that name
_CONTEXT_LINES = 12
_CONTEXT_CHARACTERS = 1000


class _Secret(NamedTuple):
    marker: str
    value: str
    start: int  # in the shown text, where the marker has the value's line breaks after it
    real_start: int
    breaks_after: int  # the file's own, which follow those

    @property
    def end(self) -> int:
        return self.start + len(self.marker) + self.value.count("\n")


class MaskedFile:
    """A file's text, and that text as it is shown: masked, and with plain line feeds."""

    def __init__(self, text: str) -> None:
        self._text = text
        plain = _plain(text)
        self._shown = mask(plain)
        self._secrets = list(_aligned(plain, self._shown))
        self._has_variable = bool(re.search(_VARIABLE, self._shown))
        breaks = re.finditer("\r\n", text.removeprefix(_BOM))
        self._returns = [found.start() - number for number, found in enumerate(breaks)]

    def edited(self, old: str, new: str, *, replace_all: bool) -> str:
        """`old` is looked for in what is shown alone, or a guess at a secret could be tested."""
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        places = [m.span() for m in re.finditer(re.escape(old), self._shown) if self._is_whole(m)]
        if not places:
            masks = "; Read it again, as part may now be masked" if self._secrets else ""
            raise ToolError(f"old_string is not in the file{masks}")
        if len(places) > 1 and not replace_all:
            raise ToolError(
                f"old_string occurs {len(places)} times; add context, or set replace_all"
            )
        result, intended, done = [_BOM * self._text.startswith(_BOM)], [], 0
        for start, end in places:
            touched = self._touched(start, end)
            first = min([start, *(secret.start for secret in touched)])
            last = max([end, *(secret.end for secret in touched)])
            if first < done:
                raise ToolError("old_string occurs among the blank lines of a mask; add context")
            piece = self._shown[first:start] + new + self._shown[end:last]
            if touched:  # line breaks that lie past the piece stay where they are
                within = min(touched[-1].breaks_after, last - touched[-1].end)
                touched[-1] = touched[-1]._replace(breaks_after=within)
            real = self._restored(piece, touched, first)
            result += [self._text[self._offset(done) : self._offset(first)]]
            result += [real.replace("\n", self._line_end(self._offset(first)))]
            intended += [self._shown[done:first], piece]
            done = last
        text = "".join([*result, self._text[self._offset(done) :]])
        return self._checked(text, "".join([*intended, self._shown[done:]]))

    def rewritten(self, content: str) -> str:
        return self._checked(self._restored(content, self._secrets, 0), content)

    def _touched(self, start: int, end: int) -> list[_Secret]:
        first = bisect_right(self._secrets, start, key=lambda secret: secret.end)
        return self._secrets[first : bisect_left(self._secrets, end, key=lambda s: s.start)]

    def _is_whole(self, found: re.Match[str]) -> bool:
        """The words of a marker are not the file's."""
        return not any(
            secret.value != secret.marker and 0 < edge - secret.start < len(secret.marker)
            for secret in self._touched(*found.span())
            for edge in found.span()
        )

    def _offset(self, shown: int) -> int:
        """From a place in the shown text, outside the masks, to that place in the file."""
        plain = shown
        if before := bisect_right(self._secrets, shown, key=lambda secret: secret.end):
            secret = self._secrets[before - 1]
            plain = secret.real_start + len(secret.value) + shown - secret.end
        return self._text.startswith(_BOM) + plain + bisect_left(self._returns, plain)

    def _line_end(self, offset: int) -> str:
        found = self._text.find("\n", offset)
        found = self._text.rfind("\n") if found < 0 else found
        return "\r\n" if found > 0 and self._text[found - 1] == "\r" else "\n"

    def _restored(self, new: str, replaced: Sequence[_Secret], begin: int) -> str:
        """The new text with values for masks. It replaces shown text that starts at `begin`."""
        known: dict[tuple[str, ...], list[_Secret]] = {}
        for secret in replaced:
            for context in _contexts(secret.marker, self._shown, begin, secret.start):
                known.setdefault(context, []).append(secret)
        uses = Counter(re.findall(MARKER, new))
        taken: set[_Secret] = set()
        has_variable = self._has_variable or re.search(_VARIABLE, new)

        def value_for(found: re.Match[str]) -> str:
            if has_variable and found[1] == "[masked]" and (found[1],) not in known:
                before = new[max(0, found.start() - 1) : found.start()]
                if re.match(r"[\w\])]", before):
                    return found[0]  # code, such as `pixels[masked]`
            secret = _meant(found, known, uses[found[1]], taken)
            if secret is None:
                return found[0]
            given = found[2].count("\n")
            kept = max(given - secret.value.count("\n"), min(given, secret.breaks_after))
            line_end = "\r\n" if "\r" in found[2] else "\n"
            return (secret.value + "\n" * kept).replace("\n", line_end)

        return re.sub(rf"({MARKER})((?:\r?\n)*)", value_for, new)

    def _checked(self, text: str, intended: str) -> str:
        """A value is masked for the name beside it, so an edit of that name could reveal it."""
        if self._secrets:
            written = iter(_visible(intended))
            if not all(character in written for character in _visible(mask(_plain(text)))):
                raise ToolError(
                    "a masked value would then be shown; keep the name or form that marks it "
                    "as a secret"
                )
        return text


def _meant(
    found: re.Match[str],
    known: dict[tuple[str, ...], list[_Secret]],
    uses: int,
    taken: set[_Secret],
) -> _Secret | None:
    """The secret that a mask in new text stands for, told by the text before it. Never a guess."""
    marker, text = found[1], found.string
    alike = known.get((marker,), [])
    if alike and all(secret.value == marker for secret in alike):
        return None  # the file's own text
    if not alike:
        raise ToolError(
            f"{marker} stands for no value in the text that is replaced, and a mask is never "
            "saved; a secret cannot be copied from elsewhere"
        )
    if len(alike) == uses == 1:
        return alike[0]
    for depth, context in enumerate(_contexts(marker, text, 0, found.start())):
        secrets = known.get(context, [])
        if depth and secrets and all(other.value == secrets[0].value for other in secrets):
            # Lines further up are weaker evidence, so no value is given out twice on it.
            if depth > 1 and len(secrets) == 1 and secrets[0] in taken:
                break
            taken.add(secrets[0])
            return secrets[0]
    raise ToolError(
        f"it is unclear which value a {marker} stands for; Edit one such line at a time"
    )


def _contexts(marker: str, text: str, begin: int, place: int) -> list[tuple[str, ...]]:
    """The marker; then with the start of its line; then with one line more each time."""
    before = text[max(begin, place - _CONTEXT_CHARACTERS) : place].split("\n")
    lines = ["".join(line.split()) for line in reversed(before)]
    lines = [lines[0], *filter(None, lines[1:]), ""][:_CONTEXT_LINES]
    return [(marker, *lines[:depth]) for depth in range(len(lines) + 1)]


def _aligned(plain: str, shown: str) -> Iterator[_Secret]:
    """What each marker replaced. The text between markers is the file's, on the same lines."""
    masks = list(re.finditer(rf"({MARKER})(\n*)", shown))
    position = masks[0].start() if masks else 0
    for found, following in zip(masks, [*masks[1:], None], strict=False):
        between = shown[found.end() : following.start() if following else None]
        earliest = position + 1
        for number in range(len(found[2])):
            earliest = plain.index("\n", earliest if number else position) + 1
        end = plain.index(between, earliest) if following else len(plain) - len(between)
        value = plain[position:end].rstrip("\n")
        yield _Secret(found[1], value, found.start(), position, end - position - len(value))
        position = end + len(between)


def _plain(text: str) -> str:
    return text.removeprefix(_BOM).replace("\r\n", "\n")


def _visible(shown: str) -> str:
    return re.sub(rf"{MARKER}|\s", "", shown)
