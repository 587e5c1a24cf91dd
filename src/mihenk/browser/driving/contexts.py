"""What the tabs of one capture share, and the clean browser context that each of them gets."""

import contextlib
import json
import mimetypes
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Browser, BrowserContext, Error, Route, StorageState

from mihenk.browser.driving.launch import LOOPBACK, pages_proxy
from mihenk.browser.plan import Mock, Scenario, Viewport
from mihenk.browser.private import PrivateValues
from mihenk.errors import MihenkError
from mihenk.text import suggest

_DEVICE_OPTIONS = ("user_agent", "screen", "device_scale_factor", "is_mobile", "has_touch")


@dataclass
class Session:
    browser: Browser
    devices: dict[str, dict[str, Any]]  # Playwright's
    address: str
    folder: Path  # the rubric's
    private: PrivateValues
    storage: StorageState | None = None  # what the login left
    session_storage: dict[str, dict[str, str]] = field(default_factory=dict)  # the same, by origin
    long_polls: set[str] = field(default_factory=set)
    was_reached: bool = False
    is_development_server: bool | None = None  # unknown until a page has loaded

    def url(self, path: str) -> str:
        return self.address if path == "/" else urljoin(self.address, path)

    def fitted_to_device(self, scenario: Scenario) -> Scenario:
        """With its device's name as Playwright spells it, and that device's viewport."""
        if not (device := scenario.device):
            return scenario
        names = {name.lower(): name for name in self.devices}
        if not (name := names.get(device.name.lower())):
            raise MihenkError(
                f"{device.where}: unknown device `{device.name}`",
                suggest(device.name, self.devices)
                or "Name one of Playwright's, such as Pixel 7, iPhone 15 or iPad Mini.",
            )
        own = Viewport(**self.devices[name]["viewport"])
        viewport = own if device.sets_viewport else scenario.viewport
        return replace(scenario, device=device._replace(name=name), viewport=viewport)

    async def new_context(
        self, scenario: Scenario, scripts: tuple[str, ...], mocked: dict[str, Mock]
    ) -> BrowserContext:
        """Each address that a mock answers is entered in `mocked`."""
        device = self.devices[scenario.device.name] if scenario.device else {}
        context = await self.browser.new_context(
            **{option: device[option] for option in _DEVICE_OPTIONS if option in device},
            viewport={"width": scenario.viewport.width, "height": scenario.viewport.height},
            color_scheme=scenario.color_scheme,
            reduced_motion="reduce" if scenario.reduced_motion else "no-preference",
            base_url=self.address,
            storage_state=self.storage,
            ignore_https_errors=urlsplit(self.address).hostname in LOOPBACK,
            accept_downloads=False,
            permissions=["clipboard-write"],
            proxy=pages_proxy(),
        )
        await context.add_init_script(_joined(scripts))
        for mock in reversed(scenario.mocks):  # Playwright asks the last route first
            await context.route(mock.pattern, partial(_answer, mock, mocked))
        return context

    def session_storage_script(self) -> str:
        kept = json.dumps(self.session_storage)
        return f"""for (const [key, value] of Object.entries({kept}[window.origin] ?? {{}})) {{
            if (sessionStorage.getItem(key) === null) sessionStorage.setItem(key, value);
        }}"""


async def _answer(mock: Mock, mocked: dict[str, Mock], route: Route) -> None:
    url = route.request.url
    mocked[url] = mock
    usual = "text/html" if route.request.resource_type == "document" else "text/plain"
    kind = mock.content_type or mimetypes.guess_type(urlsplit(url).path)[0] or usual
    with contextlib.suppress(Error):  # the page has given it up, or has closed
        if mock.offline:
            await route.abort("internetdisconnected")
        else:
            kind += "; charset=utf-8"
            await route.fulfill(status=mock.status, body=mock.body, content_type=kind)


def _joined(names: tuple[str, ...]) -> str:
    folder = files("mihenk.browser") / "page"
    body = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names)
    return f"""(api => {{
        if (Object.hasOwn(window, '__mihenk')) return __mihenk.watchDocument();
        Object.defineProperty(window, '__mihenk', {{ value: api }});
        {body}
    }})({{}});"""
