"""The values that login steps take from the environment, which no evidence or message may hold."""

import dataclasses
import os
import re
from collections.abc import Sequence

from mihenk import secrets
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError
from mihenk.secrets.spellings import spellings

_VARIABLE = r"\$\{(\w+)\}"
# A shorter value is masked only where it stands alone: `ed` must not be cut out of `failed`.
_SHORTEST_WITHIN_WORDS = 5


class PrivateValues:
    def __init__(self, login: Sequence[Step]) -> None:
        values = set()
        for step in login:
            for name in re.findall(_VARIABLE, f"{step.target} {step.text}"):
                if not os.environ.get(name):
                    raise MihenkError(
                        f"{step.where}: the login needs ${{{name}}}, which is not set",
                        f"Set {name} in the environment.",
                    )
                values.add(os.environ[name])
                secrets.hide(os.environ[name])
        self.spellings = {one for value in values for one in spellings(value)}
        self._pattern = pattern_of(self.spellings)

    def expand(self, step: Step) -> Step:
        target, text = (
            re.sub(_VARIABLE, lambda match: os.environ[match[1]], written)
            for written in (step.target, step.text)
        )
        return dataclasses.replace(step, target=target, text=text)

    def mask(self, text: str) -> str:
        """The text without these values, or any other secret."""
        matches = re.finditer(self._pattern, text, re.IGNORECASE) if self._pattern else ()
        return secrets.mask(text, (match.span() for match in matches))

    def mask_output(self, text: str) -> str:
        """The same for what a page or a command showed, which may be any value that it can read."""
        return self.mask(secrets.mask_output(text))


def pattern_of(values: set[str]) -> str:
    """Written so that Python and JavaScript read it alike."""
    return "|".join(map(_pattern, sorted(values, key=lambda value: (-len(value), value))))


def _pattern(spelling: str) -> str:
    exact = re.escape(spelling)
    if len(spelling) >= _SHORTEST_WITHIN_WORDS:
        return exact
    return f"(?<![a-z0-9]){exact}(?![a-z0-9])"
