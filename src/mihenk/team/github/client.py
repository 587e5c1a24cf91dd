"""GitHub's API: paging, rate limits and what its refusals mean."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx2

from mihenk import __version__
from mihenk.errors import MihenkError
from mihenk.secrets import mask
from mihenk.team.github.address import Project
from mihenk.team.github.login import how_to_log_in
from mihenk.text import shorten

_TIMEOUT_SECONDS = 60
_MOST_ATTEMPTS = 4
_LONGEST_WAIT = 300  # a limit that lasts longer is reported instead
_UNTOLD_WAIT = 60  # GitHub's advice for a limit that names no time
_BETWEEN_WRITES = 1.0  # likewise


class GitHubError(MihenkError):
    status = 0


class NotAllowedError(GitHubError):
    """The token is valid and may not do this. GitHub may say so with 404, to hide what is there."""


class Client:
    def __init__(self, project: Project, token: str, progress: Callable[[str], None]) -> None:
        self.project, self.token, self.progress = project, token, progress
        self._last_write = -_BETWEEN_WRITES
        headers = {"Accept": "application/vnd.github+json", "User-Agent": f"mihenk/{__version__}"}
        # A renamed repository redirects. The library keeps the token from any other origin.
        self._http = httpx2.Client(
            headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}),
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=True,
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._http.close()

    def get(self, path: str) -> Any:
        return self._json(self._send("GET", self.project.api + path))

    def pages(self, path: str, query: str = "") -> Iterator[Any]:
        """Every item of a list. A page is only asked for once the one before is used up."""
        url: str | None = f"{self.project.api}{path}?per_page=100{query}"
        while url:
            response = self._send("GET", url)
            yield from self._json(response)
            following = response.links.get("next", {}).get("url")
            # Only the place in the list is taken from the answer; the token stays with this host.
            url = following and str(response.url.copy_with(query=httpx2.URL(following).query))

    def write(self, method: str, path: str, body: object) -> Any:
        self._pace()
        return self._json(self._send(method, self.project.api + path, body))

    def graphql(self, query: str, **variables: object) -> Any:
        if query.lstrip().startswith("mutation"):
            self._pace()
        body = {"query": query, "variables": variables}
        answer = self._json(self._send("POST", self.project.graphql, body))
        if errors := answer.get("errors"):
            raise GitHubError(f"GitHub refused a query: {errors[0].get('message')}")
        return answer["data"]

    def _pace(self) -> None:
        time.sleep(max(0.0, self._last_write + _BETWEEN_WRITES - time.monotonic()))
        self._last_write = time.monotonic()

    def _send(self, method: str, url: str, body: object = None) -> httpx2.Response:
        for attempt in range(1, _MOST_ATTEMPTS + 1):
            try:
                response = self._http.request(method, url, json=body)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise GitHubError(
                    f"cannot reach {self.project.api}: {error or type(error).__name__}",
                    "Check the address and the network.",
                ) from error
            if response.is_success:
                return response
            wait = _seconds_of_limit(response, attempt)
            # A POST that the server failed on may have been carried out, and must not be repeated.
            if wait is None and response.is_server_error and method != "POST":
                wait = attempt / 2
            if wait is None or wait > _LONGEST_WAIT or attempt == _MOST_ATTEMPTS:
                break
            self.progress(f"GitHub answered {response.status_code}; waiting {wait:.0f} s")
            time.sleep(wait)
        raise self._refusal(response)

    def _refusal(self, response: httpx2.Response) -> GitHubError:
        status, said = response.status_code, _message_in(response)
        kind, hint = GitHubError, "Try again later."
        if (wait := _seconds_of_limit(response, 1)) is not None:
            login = "" if self.token else f" {how_to_log_in(self.project)}"
            hint = f"The rate limit lifts in about {max(1, round(wait / 60))} min.{login}"
        elif status == 401:
            hint = how_to_log_in(self.project)
        elif status in (403, 404):
            kind, hint = NotAllowedError, "Check the address, and that the token has access."
        elif status == 422:
            hint = "Fix that and try again."
        error = kind(f"GitHub answered {status}: {said}", hint)
        error.status = status
        return error

    def _json(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            raise not_github(self.project) from error


def not_github(project: Project) -> GitHubError:
    return GitHubError(f"{project.api} does not answer as GitHub's API does", "Check the address.")


def _seconds_of_limit(response: httpx2.Response, attempt: int) -> float | None:
    """How long a rate limit lasts, or None if this is none. Its 403 looks like a refusal."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0.0, float(reset) - time.time()) + 1
    is_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return _UNTOLD_WAIT * 2.0 ** (attempt - 1) if is_limit else None


def _message_in(response: httpx2.Response) -> str:
    try:
        answer = response.json()
        details = [e if isinstance(e, str) else e.get("message") for e in answer.get("errors", ())]
        return shorten(mask(": ".join(filter(None, [answer["message"], *details]))), 300)
    except (ValueError, AttributeError, KeyError, TypeError):
        return response.reason_phrase
