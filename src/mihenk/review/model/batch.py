"""Sending several requests: cache first, then the cost question, then a few calls at a time."""

import json
import queue
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mihenk.errors import MihenkError
from mihenk.providers.base import Provider, ProviderError, Reply, Request, TemporaryError
from mihenk.providers.usage import Usage
from mihenk.review.model.answer import Parsed
from mihenk.review.model.cache import ReplyCache
from mihenk.review.options import Options
from mihenk.review.result import ModelRun

# Reads a reply's text, and what the model said before it.
Parser = Callable[[str, Sequence[str]], Parsed]
# Gives the requests as they can be paid for, less any at the end that cannot, or raises.
Funding = Callable[[Sequence[Request]], Sequence[Request]]

_REMINDER = (
    "\nAn earlier answer could not be used: {}. Give the JSON object and no other words. "
    'If you cannot read all of the change, say why in its "unable".\n'
)
# After this many failures in a row the cause is not in the pieces, and the rest are not sent.
# One that outlasted its retries says as much by itself.
_FAILURES_TO_GIVE_UP = 3


class Answer(NamedTuple):
    """A reply, an error, or both when the reply could not be used."""

    reply: Reply | None = None
    error: MihenkError | None = None
    usage: Usage = Usage()
    fields: Mapping[str, Any] = {}  # what could be read from the reply


class Batch:
    def __init__(self, provider: Provider, data_dir: Path, options: Options) -> None:
        self._provider, self._options = provider, options
        self._cache = ReplyCache(data_dir) if options.use_cache else None

    def send(
        self, requests: Sequence[Request], parse: Parser, fund: Funding, doing: str = ""
    ) -> tuple[list[Answer], ModelRun]:
        """An answer for every request. Failures and Ctrl-C are in the result, not raised."""
        answers: dict[int, Answer] = {}
        stopped: MihenkError | None = None
        interrupted = is_cached = False

        def report() -> None:
            done = f" ({len(answers)} of {len(requests)} done)" if len(requests) > 1 else ""
            name = self._provider.model or self._provider.name
            self._options.progress((doing or f"asking {name}") + done)

        try:
            answers |= self._cached(dict(enumerate(requests)), parse)
            missing = [index for index in range(len(requests)) if index not in answers]
            paid = fund([requests[index] for index in missing]) if missing else ()
            funded = dict(zip(missing, paid, strict=False))
            # A reply that met a limit still holds if there is no more to spend this time.
            answers |= self._cached({n: r for n, r in funded.items() if r != requests[n]}, parse)
            is_cached = len(answers) == len(requests) > 0
            if waiting := {n: request for n, request in funded.items() if n not in answers}:
                self._call(waiting, parse, answers, report)
        except MihenkError as error:
            stopped = error
        except KeyboardInterrupt:
            stopped = MihenkError("interrupted", "Run the command again to finish it.")
            interrupted = True
        ordered = [answers.get(index, Answer(error=stopped)) for index in range(len(requests))]
        run = self._summary(ordered)._replace(cached=is_cached, interrupted=interrupted)
        return ordered, run._replace(error=stopped or run.error)

    def _cached(self, requests: Mapping[int, Request], parse: Parser) -> dict[int, Answer]:
        if self._cache is None:
            return {}
        replies = ((n, self._cache.get(self._provider, each)) for n, each in requests.items())
        found = ((n, reply, parse(reply.text, ())) for n, reply in replies if reply)
        return {
            n: Answer(reply, fields=read.fields) for n, reply, read in found if not read.problem
        }

    def _call(
        self,
        requests: Mapping[int, Request],
        parse: Parser,
        answers: dict[int, Answer],
        report: Callable[[], None],
    ) -> None:
        done: queue.SimpleQueue[tuple[int, Answer | BaseException]] = queue.SimpleQueue()

        def work(index: int) -> None:
            try:
                done.put((index, self._ask(requests[index], parse)))
            except BaseException as error:
                done.put((index, error))

        waiting, running, failures = list(requests)[::-1], 0, 0
        last_error = None
        while running or (waiting and failures < _FAILURES_TO_GIVE_UP):
            report()
            while (
                waiting and running < self._provider.concurrency and failures < _FAILURES_TO_GIVE_UP
            ):
                # Daemon threads, unlike a pool's, do not hold the process after Ctrl-C.
                threading.Thread(target=work, args=(waiting.pop(),), daemon=True).start()
                running += 1
            index, answer = done.get()
            running -= 1
            if isinstance(answer, BaseException):
                answer = Answer(error=_unexpected(self._provider, answer))
            answers[index] = answer
            last_error = answer.error or last_error
            failures = failures + 1 if answer.error else 0
            if isinstance(answer.error, TemporaryError):
                failures = _FAILURES_TO_GIVE_UP
        if self._cache:
            self._cache.prune()
        if waiting and last_error:
            raise last_error

    def _ask(self, request: Request, parse: Parser) -> Answer:
        """An unusable reply is asked for once more, and both count as spent."""
        usage, reply, fields = Usage(), None, dict[str, Any]()
        asked = request._replace(progress=self._options.progress)
        if request.workspace:
            asked = asked._replace(objection=partial(_objection, parse))
        for _attempt in range(1 if request.workspace else 2):
            try:
                reply = self._provider.ask(asked)
            except ProviderError as error:
                return Answer(reply, error, usage.plus(error.usage), fields)
            usage = usage.plus(reply.usage)
            fields, problem = parse(reply.text, reply.earlier)
            if problem is None:
                if self._cache:
                    text = json.dumps(fields, ensure_ascii=False)
                    self._cache.put(self._provider, request, reply._replace(text=text))
                return Answer(reply, None, usage, fields)
            asked = asked._replace(prompt=request.prompt + _REMINDER.format(problem))
        unusable = MihenkError(
            f"the model's reply is unusable: {problem}", "Try again, or choose a stronger model."
        )
        return Answer(reply, unusable, usage, fields)

    def _summary(self, answers: list[Answer]) -> ModelRun:
        usage = Usage()
        for answer in answers:
            usage = usage.plus(answer.usage)
        unused = [answer.reply for answer in answers if answer.reply and answer.error]
        return ModelRun(
            self._provider.name,
            self._provider.model or next((a.reply.model for a in answers if a.reply), ""),
            usage,
            error=next((answer.error for answer in answers if answer.error), None),
            unparsed="\n".join(text for reply in unused for text in (*reply.earlier, reply.text)),
            lookups=sum(len(answer.reply.lookups) for answer in answers if answer.reply),
            is_capped=any(answer.reply.is_capped for answer in answers if answer.reply),
        )


def _objection(parse: Parser, reply: Reply) -> str | None:
    problem = parse(reply.text, reply.earlier).problem
    return problem and _REMINDER.format(problem).strip()


def _unexpected(provider: Provider, error: BaseException) -> MihenkError:
    """A fault in a vendor's library must not take the rules' findings with it."""
    if isinstance(error, MihenkError):
        return error
    return MihenkError(
        f"{provider.name} failed: {type(error).__name__}: {error}", "Try again, or report it."
    )
