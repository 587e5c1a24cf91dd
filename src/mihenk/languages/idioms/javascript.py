from mihenk.languages.idioms import MILLISECONDS, SLEEP_CUES, Generator, Idioms, Wait, cues
from mihenk.languages.names import Names

_LODASH = " ".join(
    f"={owner}.{name} =lodash/{name}"
    for owner in ("_", "lodash", "lodash-es", "underscore", "Cypress._")
    for name in ("random", "sample", "sampleSize", "shuffle")
)

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} timeout wait( waitfor waitms waita tick(",
        unseeded_random="random shuffle sample chance",
        brittle_selector="nth .eq( first last xpath /html // body·> allby selectorall $$ elements",
        time_dependency="now( new·date hrtime moment( dayjs( time-span",
        over_mock=".fn spy stub mock fake",
        missing_await="async await resolves rejects eventually rejected fulfilled waitfor findby "
        "findallby playwright .then(",
        short_timeout="timeout .wait(",
    ),
    frameworks=(
        ("cy.", "cypress"),
        ("playwright", "playwright"),
        ("page.", "playwright"),
        ("selenium", "selenium"),
        ("testing-library", "testing-library"),
        ("vitest", "vitest"),
    ),
    sleeps=Names(
        "=timers/promises.setTimeout timers.promises.setTimeout scheduler.wait =delay Bun.sleep "
        "Bun.sleepSync Promise.delay bluebird.delay"
    ),
    browser_sleeps=Names(
        "waitForTimeout browser.pause browser.sleep driver.sleep driver.pause page.waitFor"
    ),
    runners=Names(
        "act step then finally within forEach each Promise waitForAsync fakeAsync inject"
    ),
    fake_timers=Names(
        "useFakeTimers timers.enable FakeTimers.install fake-timers.install lolex.install "
        "clock.install fakeAsync FakeTime advanceTimers* runAllTimers* runOnlyPendingTimers*"
    ),
    real_timers=Names("useRealTimers"),
    frozen_clocks=Names(
        "setSystemTime mockDate MockDate.set mockdate.set timekeeper.freeze cy.clock advanceTo "
        "clock.setFixedTime"
    ),
    patches=Names("spyOn stub replace mock.method"),
    shared_generators=(Generator(Names(f"=Math.random {_LODASH}"), Names("seedrandom")),),
    generators=Names("=chance =chance.Chance =Chance"),
    clocks=Names(
        "=Date.now =Date performance.now process.hrtime hrtime.bigint =moment =dayjs DateTime.now"
    ),
    timers=Names("=time-span"),
    mocks=Names(
        "jest.fn vi.fn spyOn sinon.stub sinon.spy sinon.mock sinon.fake sandbox.stub sandbox.spy "
        "sandbox.mock cy.stub cy.spy createSpy createSpyObj jest.mock jest.doMock vi.mock "
        "vi.doMock mock.fn mock.method mock.module td.replace td.func mockDeep"
    ),
    stubs=Names("mockReturnValue* mockResolvedValue* mockRejectedValue* mockImplementation*"),
    awaitables=Names(
        "assert.rejects assert.doesNotReject strict.rejects strict.doesNotReject t.throwsAsync "
        "t.notThrowsAsync toPass toMatchFileSnapshot =waitFor =waitForElementToBeRemoved "
        "vi.waitFor vi.waitUntil screen.findBy* screen.findAllBy* =findBy* =findAllBy* "
        "within.findBy* within.findAllBy* test.step advanceTimersByTimeAsync runAllTimersAsync "
        "runOnlyPendingTimersAsync =timers/promises.setTimeout"
    ),
    waits=(
        Wait(
            Names(
                "waitFor* waitUntil findBy* findAllBy* expect.poll toPass toBe* toHave* toContain* "
                "click fill goto cy.get cy.contains cy.wait cy.get.find pEvent p-event"
            ),
            unit=MILLISECONDS,
        ),
        Wait(Names("driver.wait browser.wait"), 1, unit=MILLISECONDS),
    ),
)
