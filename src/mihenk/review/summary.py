"""Summarising a change: its parts one by one where it is large, and then the whole from those."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mihenk import templates
from mihenk.changes import Skipped
from mihenk.errors import MihenkError
from mihenk.git import history
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.providers.base import Provider, Request
from mihenk.review.digest import SCHEMA, Digest, digest_in, joined, parse_summary
from mihenk.review.model.batch import Batch
from mihenk.review.model.budget import Budget
from mihenk.review.model.intent import MOST_COMMITS, first_lines, messages_within
from mihenk.review.model.pieces import Piece, split, tokens_in
from mihenk.review.model.prompt import LANGUAGE_NAMES, as_sent, marker_for, room_beside
from mihenk.review.options import Options
from mihenk.review.policy import Policy
from mihenk.review.reading import read_change
from mihenk.review.result import ModelRun
from mihenk.text import count

_MOST_NAMED_FILES = 20


class Summary(NamedTuple):
    digest: Digest
    lang: str
    model: ModelRun
    # Files whose content the model did not read; `unchecked` marks those that it should have.
    skipped: tuple[Skipped, ...]

    @property
    def unread(self) -> list[Skipped]:
        return [skip for skip in self.skipped if skip.unchecked]


class Summariser:
    def __init__(
        self,
        repo: Repository,
        comparison: Comparison,
        policy: Policy,
        provider: Provider | None,
        options: Options,
    ) -> None:
        self._repo, self._settings, self._options = repo, policy.settings, options
        self._provider = provider
        language = LANGUAGE_NAMES[policy.settings["lang"]]
        self._system = templates.render(__package__, "summary-system.md", language=language)
        room = room_beside(self._system, provider)
        self._messages = messages_within(
            history.messages(repo, comparison, MOST_COMMITS), room // 4
        )
        with Blobs(repo) as blobs:
            reading = read_change(blobs, comparison, policy, options.wanted)
        withheld = [Skipped(f.path, "withheld") for f in reading.files if f.is_withheld]
        self._skipped = (*reading.skipped, *withheld)
        self._room = room - tokens_in(self._messages)
        # A new lock file or picture is worth a word, even though its content is not sent.
        names = _names_of(self._skipped, self._room // 8)
        self._pieces = split(reading.files, self._room - tokens_in(names))
        if names:
            last = self._pieces.pop() if self._pieces else Piece((), "")
            self._pieces.append(last._replace(text=last.text + names))

    def requests(self) -> list[Request]:
        """The first requests, as they would be sent."""
        return as_sent(self._requests(), self._provider)

    def _requests(self) -> list[Request]:
        kind = "part" if len(self._pieces) > 1 else "change"
        return [self._request(kind, piece.text) for piece in self._pieces]

    def run(self, provider: Provider) -> Summary:
        """Raises if no part could be summarised; otherwise the result names what is missing."""
        batch = Batch(provider, self._repo.data_dir, self._options)
        budget = Budget(provider, self._settings, self._options)
        digests, run = _send(batch, budget, self._requests())
        parts = list(filter(None, digests))
        if not parts:
            raise run.error or MihenkError("there is nothing to summarise")
        pairs = zip(self._pieces, digests, strict=True)
        missed = dict.fromkeys(path for piece, got in pairs if not got for path in piece.paths)
        unread = [Skipped(path, "not read by the model", unchecked=True) for path in missed]
        whole, text = joined(parts), json.dumps([p.fields() for p in parts], ensure_ascii=False)
        # Parts that are too many to condense, or whose condensing fails, stand side by side.
        if len(parts) > 1 and not run.error and tokens_in(text) <= self._room:
            [condensed], last = _send(batch, budget, [self._request("summaries", text)])
            whole = condensed or whole
            run = last._replace(usage=run.usage.plus(last.usage), cached=run.cached and last.cached)
        return Summary(whole, self._settings["lang"], run, (*self._skipped, *unread))

    def _request(self, kind: str, text: str) -> Request:
        prompt = templates.render(
            __package__,
            "summary-request.md",
            kind=kind,
            text=text.removesuffix("\n"),
            messages=self._messages,
            marker=marker_for(self._messages + text),
        )
        return Request(self._system, prompt, SCHEMA)


def _send(
    batch: Batch, budget: Budget, requests: Sequence[Request]
) -> tuple[list[Digest | None], ModelRun]:
    answers, run = batch.send(requests, parse_summary, budget.agreed)
    if run.interrupted:
        raise KeyboardInterrupt
    return [None if answer.error else digest_in(answer.fields) for answer in answers], run


def _names_of(skipped: Sequence[Skipped], tokens: int) -> str:
    rows = [
        f"FILE {json.dumps(skip.file)} (changed; not shown: {skip.reason})\n"
        for skip in skipped[:_MOST_NAMED_FILES]
    ]
    named = first_lines(rows, tokens)
    rest = len(skipped) - len(named)
    return "".join(named) + (f"{count(rest, 'more file')} changed, not shown\n" if rest else "")
