"""What an error from an API library means, and whether the call is worth another try."""

import json
import re
import socket
import ssl
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2
from pydantic_ai import exceptions

from mihenk.providers.failures import Cause, cause_of


class NoStreamError(Exception):
    """A reply of status 200 that is not the stream of events that was asked for."""


_CAUSES: dict[type[BaseException], Cause] = {
    exceptions.ModelQuotaExceededError: Cause.CREDIT,
    exceptions.ModelRateLimitError: Cause.LIMIT,
    exceptions.ModelContextWindowExceededError: Cause.TOO_LONG,
    exceptions.ModelNotFoundError: Cause.MODEL,
    exceptions.ModelUnavailableError: Cause.SERVER,
    exceptions.ContentFilterError: Cause.REFUSAL,
    exceptions.UserError: Cause.REJECTED,
}
# The first that is anywhere in an error's chain of causes counts.
_TRANSPORT: dict[type[BaseException], Cause] = {
    ssl.SSLCertVerificationError: Cause.ROUTE,
    httpx2.UnsupportedProtocol: Cause.ROUTE,
    httpx2.LocalProtocolError: Cause.ROUTE,
    httpx2.ProxyError: Cause.CONNECTION,
    socket.gaierror: Cause.CONNECTION,
    ConnectionResetError: Cause.DROPPED,
    httpx2.ConnectError: Cause.CONNECTION,
    httpx2.ConnectTimeout: Cause.CONNECTION,
    httpx2.TransportError: Cause.DROPPED,
    httpx2.DecodingError: Cause.DROPPED,
}
# For an error inside a reply of status 200, the status that it would have had by itself.
_STATUSES = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "insufficient_quota": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "context_length_exceeded": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}
_DAY = 86_400
_PACIFIC_MIDNIGHT = 8 * 3600  # in UTC; in summer it comes an hour sooner


class Failure(NamedTuple):
    cause: Cause
    detail: str = ""  # the service's own words
    wait: float | None = None  # seconds until the service will take the call
    should_retry: bool | None = None  # the service's own advice, which outranks the cause

    @property
    def is_about_the_cap(self) -> bool:
        return self.cause in (Cause.REJECTED, Cause.TOO_LONG) and "max_tokens" in self.detail

    @property
    def may_be_the_tools(self) -> bool:
        """Nor is there a common way to say that a model takes no tools: 400, 404 and 500 occur."""
        named = re.search(r"(?i)\btools?\b|tool.choice|function.call", self.detail)
        is_other = self.cause in (Cause.SERVER, Cause.MODEL)
        return (self.cause is Cause.REJECTED or bool(is_other and named)) and not self.should_retry

    @property
    def may_be_the_schema(self) -> bool:
        """Servers have no common way to say that they take no schema, or not this one."""
        named = any(word in self.detail for word in ("schema", "response_format", "grammar"))
        is_refusal = self.cause is Cause.REJECTED or (self.cause is Cause.SERVER and named)
        return is_refusal and not self.should_retry


def explain(error: Exception, response: httpx2.Response | None) -> Failure:
    """`response` is the one that the library failed on, if any came."""
    if any(isinstance(each, NoStreamError) for each in _chain(error)):
        return failure_inside(response) or Failure(Cause.GARBLED)
    failure = _from_transport(error) or failure_inside(response) or _from_library(error)
    if response is None:
        return failure
    advice = {"true": True, "false": False}.get(response.headers.get("x-should-retry", ""))
    wait = exceptions.ModelHTTPError(500, "", headers=response.headers).retry_after
    if wait is None and re.fullmatch(
        r"\d+\.\d+", seconds := response.headers.get("retry-after", "")
    ):
        wait = float(seconds)  # the vendors' clients take a fraction too
    return failure._replace(
        wait=wait if failure.wait is None else failure.wait, should_retry=advice
    )


def failure_inside(response: httpx2.Response | None) -> Failure | None:
    """A fault after the status 200 was sent. The libraries take most for a malformed reply."""
    if response is None or not response.is_success:
        return None
    try:
        text = response.text.strip()
        body = json.loads(text)
    except (httpx2.ResponseNotRead, RecursionError):
        return None
    except ValueError:
        return Failure(Cause.DROPPED, "it is incomplete") if text[:1] in ("", "{") else None
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            words = _message_in(error)
            return Failure(cause_of(_status_of(error), words) or Cause.SERVER, words)
        case {"done": False}:  # Ollama's, when its runner stops
            return Failure(Cause.DROPPED, "it is incomplete")
    return None


def _status_of(error: Any) -> int:
    names = [error.get("code"), error.get("type")] if isinstance(error, dict) else []
    for name in map(str, names):
        if status := int(name) if name.isdecimal() and len(name) == 3 else _STATUSES.get(name):
            return status
    return 500


def _from_transport(error: Exception) -> Failure | None:
    chain = list(_chain(error))
    for kind, cause in _TRANSPORT.items():
        if found := next((each for each in chain if isinstance(each, kind)), None):
            words = str(found) or type(found).__name__
            is_proxy = kind is httpx2.ProxyError
            return Failure(cause, f"the proxy says: {words}" if is_proxy else words)
    return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):  # a chain can be a ring
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _from_library(error: Exception) -> Failure:
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    if isinstance(error, exceptions.ModelHTTPError):
        return _from_status(error, cause)
    if isinstance(error, exceptions.ModelEmptyResponseError):
        return Failure(Cause.SERVER, "its reply holds no answer")
    return Failure(cause, str(error).partition("\n")[0]) if cause else Failure(Cause.GARBLED)


def _from_status(error: exceptions.ModelHTTPError, cause: Cause | None) -> Failure:
    words = _message_in(error.body)
    # An error inside a stream has no status of its own.
    detail = words if error.in_stream else f"HTTP {error.status_code}: {words}".removesuffix(": ")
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
