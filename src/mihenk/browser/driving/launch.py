"""Starting Chromium so that it draws alike everywhere and talks to nobody on its own account."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from playwright.async_api import Browser, Error, ProxySettings, async_playwright

from mihenk import process
from mihenk.browser.driving.selectors import PART_ENGINE
from mihenk.errors import MihenkError
from mihenk.text import shorten

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_NOWHERE = "nowhere.invalid"
_FLAGS = (
    # No list of switches stops all of Chromium's own traffic. So the browser gets a proxy that
    # does not exist, and only the pages are let past it.
    f"--proxy-server=http://{_NOWHERE}",
    f"--host-resolver-rules=MAP {_NOWHERE} ~NOTFOUND",
    # With every frame in its page's process, one session holds their requests and animations.
    "--disable-site-isolation-trials",
    "--disable-gpu",
    "--disable-lcd-text",  # or text changes colour whenever it gets a layer of its own
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-checker-imaging",  # or a large image is left out until it has been decoded
)
_STARTER = Path(__file__).with_name("start_chromium.sh")
_START_SECONDS = 90
_CLOSE_SECONDS = 5


@contextlib.asynccontextmanager
async def launched(program: Path) -> AsyncIterator[tuple[Browser, dict[str, dict[str, Any]]]]:
    """The browser, and the devices that it can pose as."""
    async with async_playwright() as playwright:
        await playwright.selectors.register("part", PART_ENGINE)
        try:
            browser = await playwright.chromium.launch(
                executable_path=_STARTER,
                args=_FLAGS,
                env={
                    **process.watched(process.project_environment()),
                    "_MIHENK_BROWSER": str(program),
                },
                timeout=_START_SECONDS * 1000,
                handle_sigint=False,
            )
        except Error as error:
            said = [line for line in error.message.splitlines() if "[err]" in line]
            cause = said[-1].partition("[err]")[2] if said else error.message.partition("\n")[0]
            raise MihenkError(
                f"{program} did not start: {shorten(cause.strip(), 300)}",
                "Name a Chrome or Chromium that does: mihenk config set audit.browser PATH",
            ) from None
        pid = await _pid_of(browser)
        group = os.getpgid(pid)
        try:
            yield browser, playwright.devices
        finally:
            # It has nothing to save, and an orderly exit takes seconds if a page has hung.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(browser.close(), _CLOSE_SECONDS)


def pages_proxy() -> ProxySettings:
    """The way out for a page's requests: direct, or through the proxy that the user has set."""
    proxies = getproxies()
    local = ",".join(f"[{host}]" if ":" in host else host for host in LOOPBACK)
    if not (server := proxies.get("https") or proxies.get("http")):
        return {"server": f"http://{_NOWHERE}", "bypass": f"{local},*"}
    parts = urlsplit(server if "://" in server else f"http://{server}")
    return {
        "server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
        "bypass": ",".join(filter(None, [local, proxies.get("no")])),
        "username": unquote(parts.username or "") or None,
        "password": unquote(parts.password or "") or None,
    }


async def _pid_of(browser: Browser) -> int:
    session = await browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    return int(next(one["id"] for one in processes if one["type"] == "browser"))
