"""Collect the errors and warnings of every tab and frame, as a developer's console shows them."""

from collections.abc import Callable, Container

from playwright.async_api import BrowserContext, ConsoleMessage, WebError

from mihenk.browser.recording.recording import Message

_MOST_MESSAGES = 200  # of each level
_MOST_STACK_LINES = 8


class Console:
    def __init__(self, now: Callable[[], float], mocked: Container[str]) -> None:
        self.messages: list[Message] = []
        self._now, self._mocked = now, mocked

    def listen(self, context: BrowserContext) -> None:
        context.on("console", self._on_message)
        context.on("weberror", self._on_uncaught)

    def _on_message(self, message: ConsoleMessage) -> None:
        source = message.location["url"]
        # The browser asks for this file itself, of every site.
        if message.type not in ("error", "assert", "warning") or source.endswith("/favicon.ico"):
            return
        if message.text.startswith("Blocked script execution"):
            return  # our own scripts, in a sandboxed frame
        if message.text.startswith("Failed to load"):
            # The page is not to blame for a failure that the rubric asked for.
            self._add(source not in self._mocked, f"{message.text} ({source})")
        else:
            self._add(message.type != "warning", message.text)

    def _on_uncaught(self, thrown: WebError) -> None:
        error = thrown.error
        lines = (line for line in (error.stack or "").splitlines() if line.startswith("    at "))
        # Our own scripts have no address.
        stack = [line for line in lines if "<anonymous>:" not in line][:_MOST_STACK_LINES]
        self._add(True, "\n".join([f"Uncaught {error.name or 'value'}: {error.message}", *stack]))

    def _add(self, is_error: bool, text: str) -> None:
        if sum(message.is_error == is_error for message in self.messages) < _MOST_MESSAGES:
            self.messages.append(Message(self._now(), is_error, text))
