"""The tools of a model. Their names and arguments are Claude Code's, which models know.

Each is a class of its arguments, whose docstring the model reads. Text is masked where it is read,
before it is cut or numbered, so Edit meets the very masks that Read showed.
"""

import inspect
import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from mihenk.findings import Lines
from mihenk.providers import pictures, search
from mihenk.providers.base import Files, Image, Limits, Lookup, Request, Workspace
from mihenk.providers.confinement import (
    DeniedError,
    Folder,
    ToolError,
    locate,
    read_bytes,
    shown_text,
)
from mihenk.providers.limits import ANSWER_NOW, Meter, digest_of
from mihenk.providers.masked_file import MaskedFile
from mihenk.secrets import mask, masked
from mihenk.text import shorten, split_lines

LONGEST_RESULT = 40_000
_LONGEST_LINE = 2_000
_MOST_MATCHES = 200


class Tool(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """Models that must fill in every argument give null for those that they do not mean."""
        if not isinstance(given, dict):
            return given
        # To ignore a flag such as `-v` would give a wrong answer. Lines always have numbers.
        known = {"-n", *(field.alias for field in cls.model_fields.values())}
        if flags := [
            name for name in given if name[:1] == "-" and given[name] and name not in known
        ]:
            raise ValueError(f"{flags[0]} is not supported")
        return {name: value for name, value in given.items() if value is not None}

    def use(self, files: Files) -> str | bytes:
        """Text, or the file of a picture."""
        raise NotImplementedError

    def doing(self) -> str:
        """For the user who waits."""
        raise NotImplementedError

    def lines_in(self, result: str) -> tuple[Lines, ...]:
        """The lines of files that a result shows."""
        return ()


class _OnFile(Tool):
    file_path: str = Field(description="Relative to the root of the workspace.")

    def doing(self) -> str:
        return f"opening {self.file_path}"

    def place(self, files: Files) -> Path:
        assert isinstance(files, Folder)  # nothing else is writable
        return locate(files.workspace, self.file_path)


class _InFolder(Tool):
    pattern: str
    path: str = Field(".", description="Where to look, relative to the root of the workspace.")

    def doing(self) -> str:
        return f"searching for {self.pattern}" + f" in {self.path}" * (self.path not in ("", "."))


class Read(_OnFile):
    """Read a text file, with line numbers, or look at a PNG, JPEG, GIF or WebP image."""

    offset: int = Field(1, ge=0, description="The first line to show.")
    limit: int = Field(2000, ge=1, description="How many lines to show.")

    def doing(self) -> str:
        return f"reading {self.file_path}"

    def lines_in(self, result: str) -> tuple[Lines, ...]:
        numbers = [int(number) for number in re.findall(r"(?m)^(\d+)\t", result)]
        path = mask(posixpath.normpath(self.file_path))
        return (Lines(path, numbers[0], numbers[-1]),) if numbers else ()

    def use(self, files: Files) -> str | bytes:
        data = files.read(self.file_path)
        if isinstance(files, Folder) and pictures.format_of(data):
            return data
        lines = split_lines(shown_text(data))
        first = max(self.offset, 1)
        page, size = [], 0
        for number, line in enumerate(lines[first - 1 :][: self.limit], first):
            row = f"{number}\t{shorten(line, _LONGEST_LINE)}"
            if (size := size + len(row) + 1) > LONGEST_RESULT:
                break
            page.append(row)
        if (following := first + len(page)) <= len(lines):
            page.append(f"(The file has {len(lines)} lines. Go on with offset {following}.)")
        return "\n".join(page) or f"(The file has {len(lines)} lines.)"


class Grep(_InFolder):
    """Find the lines that match a regular expression, as `path:number:line`."""

    glob: str = Field("", description="Search only such files, as in `*.{ts,tsx} !tests/**`.")
    type: str = Field("", description="Search only files of this type, as in `py` or `rust`.")
    output_mode: Literal["content", "files_with_matches", "count"] = "content"
    ignore_case: bool = Field(False, alias="-i", description="Ignore letter case.")
    context: int = Field(0, alias="-C", ge=0, description="Lines to show around a match.")
    before: int = Field(0, alias="-B", ge=0, description="Lines to show before a match.")
    after: int = Field(0, alias="-A", ge=0, description="Lines to show after a match.")
    multiline: bool = Field(False, description="A match may span lines, and `.` is any character.")
    head_limit: int = Field(_MOST_MATCHES, ge=0, description="The most lines to give.")
    offset: int = Field(0, ge=0, description="How many lines to pass over first.")

    def lines_in(self, result: str) -> tuple[Lines, ...]:
        rows = re.findall(r"(?m)^(.+?):(\d+):", result)
        return tuple(Lines(path, int(number), int(number)) for path, number in rows)

    def use(self, files: Files) -> str:
        limit = min(self.head_limit or _MOST_MATCHES, _MOST_MATCHES)
        asked = search.Search(
            self.glob,
            limit,
            self.pattern,
            self.ignore_case,
            self.output_mode,
            before=min(self.before or self.context, limit // 2),
            after=min(self.after or self.context, limit),
            multiline=self.multiline,
            file_type=self.type,
            offset=self.offset,
        )
        return search.run(files.scope(self.path), asked)


class Glob(_InFolder):
    """List the files whose paths match a pattern such as `src/**/*.css`, less ignored ones."""

    def use(self, files: Files) -> str:
        return search.run(files.scope(self.path), search.Search(self.pattern, _MOST_MATCHES))


class Edit(_OnFile):
    """Replace exact text in a file. It must occur once, unless `replace_all` is set."""

    old_string: str = Field(min_length=1)
    new_string: str
    replace_all: bool = False

    def use(self, files: Files) -> str:
        path = self.place(files)
        file = _opened(path)
        edited = file.edited(self.old_string, self.new_string, replace_all=self.replace_all)
        return _save(path, edited)


class Write(_OnFile):
    """Create a file, or replace all of one."""

    content: str

    def use(self, files: Files) -> str:
        path = self.place(files)
        file = _opened(path) if path.exists() else MaskedFile("")
        return _save(path, file.rewritten(self.content))


def _opened(path: Path) -> MaskedFile:
    return MaskedFile(read_bytes(path).decode(errors="surrogateescape"))


def _save(path: Path, text: str) -> str:
    data = text.encode(errors="surrogateescape")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return "Saved."


class Toolbox:
    """The tools of one conversation. No call raises: the model is told what went wrong."""

    def __init__(
        self,
        workspace: Workspace | Files | None,
        attached: Sequence[Image] = (),
        limits: Limits | None = None,
        progress: Callable[[str], None] = lambda _message: None,
    ) -> None:
        self.denied: list[str] = []
        self.meter = Meter(limits)
        self._files = Folder(workspace) if isinstance(workspace, Workspace) else workspace
        self._progress = progress
        self._pictures = pictures.PictureBudget(attached)
        tools: list[type[Tool]] = [Read, Grep, Glob] if workspace else []
        tools += [Edit, Write] if workspace and workspace.writable else []
        self._tools = {tool.__name__: tool for tool in tools}

    @classmethod
    def of(cls, request: Request) -> "Toolbox":
        if request.limits:
            return cls(request.workspace, request.images, request.limits, request.progress)
        return cls(request.workspace, request.images)

    def offered(self, *, any_name: bool = True) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Each tool's name, purpose and schema of arguments; `-i` is `ignore_case` if need be."""
        for name, tool in self._tools.items():
            schema = tool.model_json_schema(by_alias=any_name)
            del schema["description"]
            yield name, inspect.getdoc(tool) or "", schema

    def use(self, name: str, arguments: str) -> str | bytes:
        """Masked text, or a picture that is fitted to the conversation."""
        if self._files is None or name not in self._tools:
            self.denied.append(name)
            return f"Refused: there is no tool {name}. Tools: {', '.join(self._tools) or 'none'}."
        if self.meter.is_capped:
            return ANSWER_NOW
        try:
            tool = self._tools[name].model_validate_json(arguments)
        except ValidationError as error:
            faults = (f"{' '.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return f"Error in the arguments of {name}: {'; '.join(faults)}"
        whole = self._result(tool, self._files)
        if isinstance(whole, bytes):
            return whole
        result = self.meter.within_limit(whole)
        given = json.dumps(masked(tool.model_dump(by_alias=True)))
        self.meter.lookups.append(Lookup(name, given, digest_of(whole), tool.lines_in(result)))
        return result

    def gives_the_same(self, lookup: Lookup) -> bool:
        """Whether an earlier look-up would have the same result now."""
        self.use(lookup.tool, lookup.arguments)
        return bool(self.meter.lookups) and self.meter.lookups.pop().digest == lookup.digest

    def _result(self, tool: Tool, files: Files) -> str | bytes:
        path = getattr(tool, "file_path", "") or getattr(tool, "path", "")
        call = f"{type(tool).__name__} {shorten(path, 200)}"
        self._progress(shorten(mask(tool.doing()), 100))
        try:
            result = tool.use(files)
            if isinstance(result, bytes):
                return self._pictures.fit(result)
        except DeniedError as error:
            self.denied.append(call)
            return f"Refused: {call}: {error}."
        except (ToolError, OSError, ValueError) as error:
            return f"Error: {call}: {getattr(error, 'strerror', error)}."
        return shorten(result, LONGEST_RESULT + 100)
