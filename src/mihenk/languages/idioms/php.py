from mihenk.languages.idioms import SLEEP_CUES, Generator, Idioms, Wait, cues
from mihenk.languages.names import Names

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} wait",
        unseeded_random="rand shuffle lcg_value",
        brittle_selector="webdriver browser $i-> panther mink",
        time_dependency="time( now( date( datetime today(",
        over_mock="mock stub prophesize",
        short_timeout="wait",
    ),
    frameworks=(("$browser", "dusk"), ("WebDriver", "selenium")),
    sleeps=Names("=sleep =usleep =time_nanosleep =time_sleep_until Amp.delay Coroutine.sleep"),
    browser_sleeps=Names("$browser.pause $I.wait"),
    runners=Names("browse within each"),
    fake_timers=Names("ClockMock.withClockMock ClockMock.register"),
    frozen_clocks=Names("setTestNow* freezeTime freezeSecond travelTo ClockMock.freeze"),
    shared_generators=(
        Generator(
            Names("=rand =mt_rand =array_rand =shuffle =str_shuffle =lcg_value"),
            Names("=srand =mt_srand"),
        ),
    ),
    generators=Names("Mt19937 Xoshiro256StarStar"),
    clocks=Names(
        "=time =microtime =hrtime =date =gmdate =now =today DateTime DateTimeImmutable Carbon.now "
        "CarbonImmutable.now Date.now Chronos.now"
    ),
    bound_comes_first=True,
    mocks=Names(
        "createMock createStub createPartialMock createConfiguredMock getMockBuilder prophesize "
        "getMockForAbstractClass Mockery.mock Mockery.spy $this.mock $this.spy =mock"
    ),
    stubs=Names("expects shouldReceive"),
    waits=(Wait(Names("waitFor waitForText waitForElement* waitForLocation waitUntil*"), 1),),
)
