"""Split a module into its definitions by their indentation, and tell what each one does."""

import re
from dataclasses import dataclass
from functools import cached_property

_NAME = (
    r"(?:func \([^()]*\) |pub\(\w+\) |(?:export|default|async|pub|public|private|internal|static|"
    r"const|let|var|val|def|function|func|fun|fn|class|module)"
    r"[ *]+|(?:module\.)?exports\.|self\.)*(?!(?:if|for|while|with|try|else|import|from)\b)"
    r"([\w$]+)(?:\.exports)?(?:\[[^\]]* .*?\](?=\())?(?:: [^=\n]+)? *(?:=(?!=)|[(:<{]|$)"
)
# A method or a field of Java, C# or C, whose type stands before its name.
_TYPED = (
    r"(?!(?:return|new|throw|else|package|import|using) )(?:[\w<>\[\],.?*]+ )+\**(\w+) *(?=\(|= )"
)
_ALL_IN_CLASSES = (".java", ".cs")
_TYPE_FIRST = (*_ALL_IN_CLASSES, ".c", ".h", ".cc", ".cpp", ".hpp")
_FUNCTION = r"\b(?:def|function|func|fun|fn|lambda)\b|=>|\) *(?:\{|throws )|\bvoid \w+\("
_METHOD = (
    r"(?:(?:async|static|public|private|pub(?:\(\w+\))?) +)*"
    r"(?:(?:def|function|fun|fn) |\w+\([^()]*\) *\{|\w+: .*(?:=>|\{$))"
)
_HOLDS_METHODS = r"\b(?:class|module|object|impl)[ <]|= *\{$"
_STOPS = r"\b(?:raise|throw|panic|abort|die)\b|\b[eE]xit(?:Code)?\b|\.(?:fail|Fatal|Error)f?\("
ASSERTS = r"\bassert(?!ion)|\bexpect\(|\.should\b|\b(?:strict|deep|deepStrict)Equal\("
_COMPARES = r"[=!]=|\s[<>]=?\s|close\(|\b(?:not )?in\b(?!.*:$)|\bis\b"


@dataclass(frozen=True)
class Definition:
    path: str
    name: str  # empty for a statement
    text: str

    @cached_property
    def is_function(self) -> bool:
        return bool(self.name and re.search(_FUNCTION, self.text.partition("\n")[0]))

    @cached_property
    def parameters(self) -> list[str]:
        text = re.sub(r"^\s*(?:func \([^()]*\)|pub\(\w+\))", "", self.text)
        listed = re.search(r"\(([^()]*)\)|lambda ([^:]*)", text) if self.is_function else None
        name = r"(\w+)\s*(?:,|$)" if self.path.endswith(_TYPE_FIRST) else r"(?:^|,)\s*(\w+)"
        names = re.findall(name, listed[1] or listed[2] or "") if listed else []
        return [name for name in names if name not in ("self", "cls")]

    @cached_property
    def can_fail(self) -> bool:
        return bool(re.search(f"{ASSERTS}|{_STOPS}", self.text))

    @cached_property
    def gives_verdict(self) -> bool:
        return bool(re.search(rf"(?:return|=>|lambda.*:) .*(?:{_COMPARES})", self.text))

    @cached_property
    def has_effect(self) -> bool:
        """Whether it gives a value other than a verdict, or changes an object."""
        gives = r"\b(?:return|yield) +(?![Tt]rue\b|[Ff]alse\b|None\b|[01]\b)[^\s;}]"
        if self.path.endswith(".rs"):  # whose last expression is its result
            signature = self.text.partition("{")[0]
            return bool(re.search(r"&mut |-> (?!bool|Result<\(\))", signature))
        if self.path.endswith(_ALL_IN_CLASSES) and "static " not in self.text.partition("(")[0]:
            return not self.gives_verdict  # it changes its object with no `this`
        if self.path.endswith((".go", ".kt", *_TYPE_FIRST)):
            gives += r"|(?m:^\s*\*?\w(?:[\w.\[\]]|->)* *(?:[-+*]?=[^=]|\+\+|--))"
        return bool(re.search(rf"{gives}|\b(?:self|this)\.[\w.\[\]]+ *[-+*]?=[^=]", self.text))

    @cached_property
    def compares_its_parameters(self) -> bool:
        """Whether it asks if two of them are the same, or nearly."""
        one = rf"\b(?:{'|'.join(self.parameters)})\b"
        side = rf"(?:(?!len\()[\w.]+\()?{one}(?:, \d+)?\)?"
        same = rf"{side} *[=!]==? *{side}(?![.\[])|abs\({one} *- *{one}\) *[<>]"
        by_call = rf"(?i:equal|close|_eq!)\w*\({one}, *{one}|{one}\.(?i:equals|abs_diff)\({one}"
        return len(self.parameters) > 1 and bool(re.search(f"{same}|{by_call}", self.text))


def definitions_in(path: str, text: str) -> list[Definition]:
    """Methods stand by themselves. Comments and blank lines are left out."""
    groups: list[list[str]] = []
    holds_methods, depth = False, 0
    is_typed = path.endswith(_TYPE_FIRST)
    for line in text.splitlines():
        content = line.strip()
        if not content or content.startswith(("#", "//", "/*", "* ", "*/")):
            continue
        indent = len(line) - len(line.lstrip())
        is_member = re.match(_TYPED if is_typed else _METHOD, content)
        in_class = holds_methods or path.endswith(_ALL_IN_CLASSES)
        is_method = in_class and (not depth or indent <= depth) and is_member
        if not indent and not re.match(r"[)\]}]|(?:end|else|elif|except)\b", content):
            holds_methods = bool(re.search(_HOLDS_METHODS, content))
            groups.append([])
            depth = 0
        elif is_method or not groups:
            groups.append([])
            depth = indent
        groups[-1].append(line)
    return [
        Definition(path, _name(group[0].strip(), is_typed), "\n".join(group)) for group in groups
    ]


def _name(line: str, is_typed: bool) -> str:
    if is_typed and (member := re.match(_TYPED, line)):
        return member[1]
    found = re.match(_NAME, line)
    is_call = re.match(r"[\w$]+\(", line) and not re.match(_METHOD, line)
    return found[1] if found and not is_call else ""
