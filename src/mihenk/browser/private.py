"""The values that login steps take from the environment, which no evidence or message may hold."""

import base64
import dataclasses
import html
import json
import os
import re
from collections.abc import Sequence
from urllib.parse import quote, quote_plus

from mihenk import secrets
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError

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
        spellings = sorted({one for value in values for one in _spellings(value)}, key=len)
        # Written so that Python and JavaScript read it alike.
        self.pattern = "|".join(map(_pattern, reversed(spellings)))

    def expand(self, step: Step) -> Step:
        target, text = (
            re.sub(_VARIABLE, lambda match: os.environ[match[1]], written)
            for written in (step.target, step.text)
        )
        return dataclasses.replace(step, target=target, text=text)

    def mask(self, text: str) -> str:
        """The text without these values, or any other secret."""
        if self.pattern:
            text = re.sub(self.pattern, "[masked]", text, flags=re.IGNORECASE)
        return secrets.mask(text)


def _spellings(value: str) -> set[str]:
    return {
        value,
        quote(value, safe=""),
        quote(value, safe="!'()*~"),  # encodeURIComponent
        quote(value, safe="!$&'()*+,/:;=?@[]^`{|}~#%\\"),  # as a browser tidies an address
        quote_plus(value),
        quote_plus(value, safe="*").replace("~", "%7E"),  # a submitted form
        html.escape(value),
        json.dumps(value)[1:-1],
        base64.b64encode(value.encode()).decode().rstrip("="),
    }


def _pattern(spelling: str) -> str:
    exact = re.escape(spelling)
    if len(spelling) >= _SHORTEST_WITHIN_WORDS:
        return exact
    return f"(?<![a-z0-9]){exact}(?![a-z0-9])"
