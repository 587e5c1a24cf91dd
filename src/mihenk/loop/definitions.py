"""Split a module into its definitions by their indentation, and tell what each one does."""

import re
from dataclasses import dataclass

_NAME = (
    r"(?:(?:export|default|async|pub|public|static|const|let|var|def|function|func|fn|class|module)"
    r"[ *]+|(?:module\.)?exports\.|self\.)*(?!(?:if|for|while|with|try|else|import|from)\b)"
    r"([\w$]+)(?:\.exports)?(?:: [^=\n]+)? *(?:=(?!=)|[(:<{]|$)"
)
_FUNCTION = r"\b(?:def|function|func|fn|lambda)\b|=>|\) *\{"
_METHOD = r"(?:(?:async|static|public) +)*(?:def |function |\w+\([^()]*\) *\{|\w+: .*(?:=>|\{$))"
_STOPS = r"\b(?:raise|throw|panic|abort|die)\b|\bexit(?:Code)?\b|\.(?:fail|Fatal|Error)f?\("
ASSERTS = r"\bassert(?!ion)|\bexpect\(|\.should\b|\b(?:strict|deep|deepStrict)Equal\("
_COMPARES = r"[=!]=|\s[<>]=?\s|close\(|\b(?:not )?in\b(?!.*:$)|\bis\b"


@dataclass(frozen=True)
class Definition:
    path: str
    name: str  # empty for a statement
    text: str

    @property
    def is_function(self) -> bool:
        return bool(self.name and re.search(_FUNCTION, self.text.partition("\n")[0]))

    @property
    def parameters(self) -> list[str]:
        listed = re.search(r"\(([^()]*)\)|lambda ([^:]*)", self.text) if self.is_function else None
        names = re.findall(r"(?:^|,)\s*(\w+)", listed[1] or listed[2] or "") if listed else []
        return [name for name in names if name not in ("self", "cls")]

    @property
    def can_fail(self) -> bool:
        return bool(re.search(f"{ASSERTS}|{_STOPS}", self.text))

    @property
    def gives_verdict(self) -> bool:
        return bool(re.search(rf"(?:return|=>|lambda.*:) .*(?:{_COMPARES})", self.text))

    @property
    def has_effect(self) -> bool:
        """Whether it gives a value other than a verdict, or changes an object."""
        gives = r"\b(?:return|yield) +(?![Tt]rue\b|[Ff]alse\b|None\b|[01]\b)[^\s;}]"
        return bool(re.search(rf"{gives}|\b(?:self|this)\.[\w.\[\]]+ *[-+*]?=[^=]", self.text))

    @property
    def compares_its_parameters(self) -> bool:
        """Whether it asks if two of them are the same, or nearly."""
        one = rf"\b(?:{'|'.join(self.parameters)})\b"
        side = rf"(?:(?!len\()[\w.]+\()?{one}(?:, \d+)?\)?"
        same = rf"{side} *[=!]==? *{side}(?![.\[])|abs\({one} *- *{one}\) *[<>]"
        by_call = rf"(?i:equal|close)\w*\({one}, *{one}"
        return len(self.parameters) > 1 and bool(re.search(f"{same}|{by_call}", self.text))


def definitions_in(path: str, text: str) -> list[Definition]:
    """Methods stand by themselves. Comments and blank lines are left out."""
    groups: list[list[str]] = []
    holds_methods, depth = False, 0
    for line in text.splitlines():
        content = line.strip()
        if not content or content.startswith(("#", "//")):
            continue
        indent = len(line) - len(line.lstrip())
        is_method = holds_methods and depth in (0, indent) and re.match(_METHOD, content)
        if not indent and not re.match(r"[)\]}]|(?:end|else|elif|except)\b", content):
            holds_methods = bool(re.search(r"\b(?:class|module) |= *\{$", content))
            groups.append([])
            depth = 0
        elif is_method or not groups:
            groups.append([])
            depth = indent
        groups[-1].append(line)
    return [Definition(path, _name(group[0].strip()), "\n".join(group)) for group in groups]


def _name(line: str) -> str:
    found = re.match(_NAME, line)
    is_call = re.match(r"[\w$]+\(", line) and not re.match(_METHOD, line)
    return found[1] if found and not is_call else ""
