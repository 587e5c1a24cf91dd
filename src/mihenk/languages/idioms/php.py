from mihenk.languages.idioms import Generator, Idioms, Wait
from mihenk.languages.names import Names


class PhpIdioms(Idioms):
    frameworks = (("$browser", "dusk"), ("WebDriver", "selenium"))
    sleeps = Names("=sleep =usleep =time_nanosleep =time_sleep_until Amp.delay Coroutine.sleep")
    browser_sleeps = Names("$browser.pause $I.wait")
    runners = Names("browse within each")
    fake_timers = Names("ClockMock.withClockMock ClockMock.register")
    frozen_clocks = Names("setTestNow* freezeTime freezeSecond travelTo ClockMock.freeze")
    shared_generators = (
        Generator(
            Names("=rand =mt_rand =array_rand =shuffle =str_shuffle =lcg_value"),
            Names("=srand =mt_srand"),
        ),
    )
    generators = Names("Mt19937 Xoshiro256StarStar")
    clocks = Names(
        "=time =microtime =hrtime =date =gmdate =now =today DateTime DateTimeImmutable Carbon.now "
        "CarbonImmutable.now Date.now Chronos.now"
    )
    mocks = Names(
        "createMock createStub createPartialMock createConfiguredMock getMockBuilder prophesize "
        "getMockForAbstractClass Mockery.mock Mockery.spy $this.mock $this.spy =mock"
    )
    stubs = Names("expects shouldReceive")
    waits = (Wait(Names("waitFor waitForText waitForElement* waitForLocation waitUntil*"), 1),)
    finders = Names(
        "WebDriverBy.xpath WebDriverBy.cssSelector $browser.click $browser.type $browser.waitFor "
        "$browser.assertSeeIn $browser.element $browser.within clickAtXPath $I.click $I.see* "
        "$I.fillField $I.waitForElement* $page.find*"
    )
    lists = Names("findElements $browser.elements $page.findAll")


IDIOMS = PhpIdioms()
