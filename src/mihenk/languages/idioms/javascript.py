from mihenk.languages.idioms import MILLISECONDS, NONE, Driver, Generator, Idioms, Wait
from mihenk.languages.names import Names

_LODASH = " ".join(
    f"={owner}.{name} =lodash/{name}"
    for owner in ("_", "lodash", "lodash-es", "underscore", "Cypress._")
    for name in ("random", "sample", "sampleSize", "shuffle")
)

_USER_ACTIONS = (
    "click dblClick tripleClick type clear keyboard tab hover unhover selectOptions "
    "deselectOptions upload paste pointer"
)
_PAGE_ACTIONS = (
    "goto reload goBack goForward click dblclick tap fill type press pressSequentially check "
    "uncheck setChecked hover focus blur clear selectOption selectText setInputFiles dragTo "
    "dragAndDrop dispatchEvent scrollIntoViewIfNeeded setViewportSize setContent down up move "
    "wheel insertText waitFor*"
)
_PAGE_MATCHERS = (
    "toBeAttached toBeChecked toBeDisabled toBeEditable toBeEmpty toBeEnabled toBeFocused "
    "toBeHidden toBeInViewport toBeOK toBeVisible toContainClass toContainText toHaveAccessible* "
    "toHaveAttribute toHaveClass toHaveCount toHaveCSS toHaveId toHaveJSProperty toHaveRole "
    "toHaveScreenshot toHaveText toHaveTitle toHaveURL toHaveValue* toMatchAriaSnapshot"
)


class JavaScriptIdioms(Idioms):
    frameworks = (
        ("cy.", "cypress"),
        ("playwright", "playwright"),
        ("page.", "playwright"),
        ("selenium", "selenium"),
        ("testing-library", "testing-library"),
        ("vitest", "vitest"),
    )
    sleeps = Names(
        "=timers/promises.setTimeout timers.promises.setTimeout scheduler.wait =delay Bun.sleep "
        "Bun.sleepSync Promise.delay bluebird.delay"
    )
    browser_sleeps = Names(
        "waitForTimeout browser.pause browser.sleep driver.sleep driver.pause page.waitFor"
    )
    runners = Names("act step then finally within each Promise waitForAsync fakeAsync inject")
    fake_timers = Names(
        "useFakeTimers timers.enable FakeTimers.install fake-timers.install lolex.install "
        "clock.install fakeAsync FakeTime advanceTimers* runAllTimers* runOnlyPendingTimers*"
    )
    real_timers = Names("useRealTimers")
    frozen_clocks = Names(
        "setSystemTime mockDate MockDate.set mockdate.set timekeeper.freeze cy.clock advanceTo "
        "clock.setFixedTime"
    )
    patches = Names("spyOn stub replace mock.method")
    shared_generators = (Generator(Names(f"=Math.random {_LODASH}"), Names("seedrandom")),)
    generators = Names("=chance =chance.Chance =Chance")
    clocks = Names(
        "=Date.now =Date performance.now process.hrtime hrtime.bigint =moment =dayjs DateTime.now"
    )
    timers = Names("=time-span")
    mocks = Names(
        "jest.fn vi.fn spyOn sinon.stub sinon.spy sinon.mock sinon.fake sandbox.stub sandbox.spy "
        "sandbox.mock cy.stub cy.spy createSpy createSpyObj jest.mock jest.doMock vi.mock "
        "vi.doMock mock.fn mock.method mock.module td.replace td.func mockDeep"
    )
    stubs = Names("mockReturnValue* mockResolvedValue* mockRejectedValue* mockImplementation*")
    awaitables = Names(
        "assert.rejects assert.doesNotReject strict.rejects strict.doesNotReject t.throwsAsync "
        "t.notThrowsAsync toPass toMatchFileSnapshot waitForElementToBeRemoved vi.waitFor "
        "vi.waitUntil screen.findBy* screen.findAllBy* within.findBy* within.findAllBy* test.step "
        "advanceTimersByTimeAsync runAllTimersAsync runOnlyPendingTimersAsync "
        "=timers/promises.setTimeout"
    )
    waits = (
        Wait(
            Names(
                "waitFor* waitUntil findBy* findAllBy* expect.poll toPass toBe* toHave* toContain* "
                "click fill goto cy.get cy.contains cy.wait cy.get.find pEvent p-event"
            ),
            unit=MILLISECONDS,
            reach=600,
        ),
        Wait(Names("driver.wait browser.wait"), 1, unit=MILLISECONDS),
    )
    numeric_waits = Names("wait")
    schedulers = Names("=setTimeout window.setTimeout global.setTimeout globalThis.setTimeout")
    repeaters = Names("forEach")
    finders = Names(
        "locator frameLocator waitForSelector querySelector querySelectorAll cy.get cy.xpath find "
        "children filter closest findAll Selector By.css By.xpath by.css by.xpath page.click "
        "page.dblclick page.fill page.type page.hover page.check page.focus page.textContent "
        "page.innerText page.innerHTML page.getAttribute page.isVisible page.selectOption "
        "document.evaluate"
    )
    lists = Names(
        "locator getBy* getAllBy* queryAllBy* findAllBy* querySelectorAll getElementsBy* "
        "findElements cy.get cy.contains cy.xpath $$ Selector"
    )
    awaitables_by_example = Names(f"waitFor findBy* findAllBy* sleep delay {_USER_ACTIONS}")
    awaitables_by_callback = Names("act then")
    async_modifiers = Names(
        "resolves rejects eventually rejected rejectedWith fulfilled expectAsync expect.poll "
        "expect.element"
    )
    drivers = (
        Driver(
            ("playwright", "({ page", "page.goto(", "page.locator("),
            Names(f"{_PAGE_ACTIONS} {_PAGE_MATCHERS}"),
            Names("page locator getBy* keyboard mouse"),
        ),
        Driver(("userEvent.setup(",), Names(_USER_ACTIONS), Names("user setup")),
        Driver(("testing-library", "test-utils"), Names("waitFor findBy* findAllBy*"), NONE),
    )


IDIOMS = JavaScriptIdioms()
