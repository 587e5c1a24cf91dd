"""What an error from an API library means."""

import json
import time
from typing import NamedTuple

import httpx2
from pydantic_ai import exceptions

from mihenk.providers.failures import Cause, cause_of

_CAUSES: dict[type[Exception], Cause] = {
    exceptions.ModelAuthenticationError: Cause.KEY,
    exceptions.ModelQuotaExceededError: Cause.CREDIT,
    exceptions.ModelRateLimitError: Cause.LIMIT,
    exceptions.ModelContextWindowExceededError: Cause.TOO_LONG,
    exceptions.ModelNotFoundError: Cause.MODEL,
    exceptions.ContentFilterError: Cause.REFUSAL,
    exceptions.ModelConnectionError: Cause.CONNECTION,
    httpx2.TransportError: Cause.CONNECTION,
    exceptions.UserError: Cause.REJECTED,
}
_DAY = 86_400
_PACIFIC_MIDNIGHT = 8 * 3600  # in UTC; in summer it comes an hour sooner


class Failure(NamedTuple):
    cause: Cause
    detail: str = ""  # the service's own words
    wait: float | None = None  # seconds until the service will take the call

    @property
    def may_pass(self) -> bool:
        return self.cause in (Cause.LIMIT, Cause.SERVER, Cause.CONNECTION)

    @property
    def is_about_the_cap(self) -> bool:
        return self.cause in (Cause.REJECTED, Cause.TOO_LONG) and "max_tokens" in self.detail

    @property
    def may_be_the_schema(self) -> bool:
        """Servers have no common way to say that they take no schema, or not this one."""
        named = any(word in self.detail for word in ("schema", "response_format", "grammar"))
        return self.cause is Cause.REJECTED or (self.cause is Cause.SERVER and named)


def explain(error: Exception) -> Failure:
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    if isinstance(error, exceptions.ModelHTTPError):
        return _from_response(error, cause)
    if cause is Cause.CONNECTION:
        return Failure(cause, str(error.__cause__ or error))
    return Failure(cause, str(error).partition("\n")[0]) if cause else Failure(Cause.GARBLED)


def _from_response(error: exceptions.ModelHTTPError, cause: Cause | None) -> Failure:
    words = _message_in(error.body)
    detail = f"HTTP {error.status_code}: {words}".removesuffix(": ")
    if cause is Cause.CREDIT and "PerDay" in str(error.body):
        # Google's daily quota, which comes with the short wait of its limit by the minute.
        return Failure(Cause.LIMIT, detail, (_PACIFIC_MIDNIGHT - time.time()) % _DAY)
    if cause in (Cause.CREDIT, Cause.LIMIT):  # the library takes some of each for the other
        cause = cause_of(None, words) or cause
    cause = cause or cause_of(error.status_code, words) or Cause.REJECTED
    return Failure(cause, detail, error.retry_after)


def _message_in(body: object) -> str:
    if isinstance(body, str) and body.startswith("{"):
        try:
            body = json.loads(body)
        except ValueError:
            return ""
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message") or body.get("detail"))
    return "" if body is None or str(body).lstrip().startswith("<") else str(body)
