"""`url GLOB`: the page's address at the end."""

import re
from urllib.parse import unquote, urlsplit

from mihenk.browser.check_syntax import Check
from mihenk.browser.measuring.checks.result import Result, Shown, judged
from mihenk.browser.recording.recording import Recording


def measure(recording: Recording, check: Check) -> Result:
    address, glob = recording.address, check.words
    # The port of a served folder differs from run to run.
    said = address if "://" in glob else _from_path(address)
    shown = Shown(recording.after, "")
    if matches(glob, address):
        return judged(True, f"The address is `{said}`.", None, shown)
    reason = f"The address is `{said}`, which does not match `{glob}`."
    if matches(glob, re.split(r"[?#]", address)[0]):
        reason += " To allow a query or a fragment, end the glob with `*`."
    return judged(False, reason, None, shown)


def matches(glob: str, address: str) -> bool:
    if glob.startswith(("?", "#")):
        glob = f"**{glob}"
    if glob.startswith("/"):
        forms = [(glob, _from_path(address))]
    elif glob.startswith("*") or re.match(r"\w+://|about:", glob):
        forms = [(f"*{glob}" if glob.startswith("*") else glob, address)]
    else:  # a host without its scheme, or a path's end without its slash
        forms = [(glob, address.partition("://")[2]), (f"**/{glob}", address)]
    return any(
        _fits(unquote(pattern), unquote(spelling))
        for written, text in forms
        for pattern in (written, _trimmed(written))
        for spelling in (text, _trimmed(text), _with_spaces(text))
    )


def _from_path(address: str) -> str:
    parts = urlsplit(address)
    return address.removeprefix(f"{parts.scheme}://{parts.netloc}")


def _trimmed(text: str) -> str:
    """Without what changes nothing: an empty query or fragment, or a slash after the path."""
    return re.sub(r"^([^?#]*[^?#/*])/(?=[?#]|$)", r"\1", re.sub(r"\??(?:#/?)?$", "", text))


def _with_spaces(text: str) -> str:
    path, mark, query = text.partition("?")
    return path + mark + query.replace("+", " ")


def _fits(glob: str, text: str) -> bool:
    """By the set of places reached, as a regular expression could backtrack for very long."""
    reached = {0}
    for token in re.finditer(r"\*+|[^*]+", glob):
        if token[0].startswith("*"):
            stops = _stops(glob, token)
            is_last = token.end() == len(glob)
            if token[0] == "*" and glob.endswith("/", 0, token.start()) and is_last:
                reached = {at + 1 for at in reached if text[at : at + 1] not in "/?#"}  # `/items/*`
            for place, letter in enumerate(text):
                if place in reached and letter not in stops:
                    reached.add(place + 1)
                elif place in reached and is_last and letter in "?#":
                    return True
        else:
            reached = {at + len(token[0]) for at in reached if text.startswith(token[0], at)}
    return len(text) in reached


def _stops(glob: str, stars: re.Match[str]) -> str:
    """What the stars do not run over. So `**/cart` does not match `/login?next=/cart`."""
    if re.search(r"[?#]", glob[: stars.start()]):
        return ""
    if len(stars[0]) == 1:
        return "/?#"
    return "?" if glob.startswith("/", stars.end()) else ""
