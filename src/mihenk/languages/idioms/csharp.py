from mihenk.languages.idioms import MILLISECONDS, SLEEP_CUES, Generator, Idioms, Wait, cues
from mihenk.languages.names import Names

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} ·wait waitfortimeout",
        unseeded_random="random",
        brittle_selector="selenium playwright by. locator( bunit",
        time_dependency="now .today stopwatch tickcount",
        over_mock="mock substitute fake",
        missing_await="async task.delay",
        short_timeout="wait join( within trytake spinuntil",
    ),
    frameworks=(("Playwright", "playwright"), ("Selenium", "selenium")),
    sleeps=Names("Thread.Sleep Task.Delay"),
    browser_sleeps=Names("WaitForTimeoutAsync"),
    runners=Names("ForEach Multiple"),
    shared_generators=(Generator(Names("Random.Shared.*")),),
    generators=Names("=Random =System.Random"),
    clocks=Names(
        "DateTime.Now DateTime.UtcNow DateTime.Today DateTimeOffset.Now DateTimeOffset.UtcNow "
        "Environment.TickCount* Stopwatch.GetTimestamp"
    ),
    timers=Names("Stopwatch.StartNew Stopwatch Stopwatch.GetElapsedTime"),
    mocks=Names("Mock Mock.Of Substitute.For Substitute.ForPartsOf A.Fake"),
    stubs=Names("Setup SetupGet SetupSequence A.CallTo"),
    awaitables=Names(
        "Assert.ThrowsAsync Assert.ThrowsAnyAsync Assert.ThrowsExceptionAsync "
        "Assert.ThrowsExactlyAsync Assert.AllAsync Assert.CollectionAsync Record.ExceptionAsync "
        "ThrowAsync ThrowExactlyAsync NotThrowAsync CompleteWithinAsync ShouldThrowAsync "
        "ShouldNotThrowAsync Expect.To* Expect.Not.To* Task.Delay Task.WhenAll"
    ),
    waits=(
        Wait(Names("WaitAsync CompleteWithinAsync"), 0, unit=None),
        Wait(Names("WebDriverWait"), 1, unit=None),
        Wait(Names("Wait WaitOne Join WaitForExit"), 0, unit=MILLISECONDS, raises=False),
        Wait(Names("SpinUntil TryTake WaitAll"), 1, unit=MILLISECONDS, raises=False),
    ),
)
