from mihenk.languages.idioms import MILLISECONDS, Generator, Idioms, Wait
from mihenk.languages.names import Names


class CSharpIdioms(Idioms):
    frameworks = (("Playwright", "playwright-dotnet"), ("Selenium", "selenium"))
    sleeps = Names("Thread.Sleep Task.Delay")
    browser_sleeps = Names("WaitForTimeoutAsync")
    runners = Names("ForEach Multiple")
    shared_generators = (Generator(Names("Random.Shared.*")),)
    generators = Names("=Random =System.Random")
    clocks = Names("Stopwatch.GetTimestamp")
    timers = Names("Stopwatch.StartNew Stopwatch Stopwatch.GetElapsedTime")
    mocks = Names("Mock Mock.Of Substitute.For Substitute.ForPartsOf A.Fake")
    stubs = Names("Setup SetupGet SetupSequence A.CallTo")
    awaitables = Names(
        "Assert.ThrowsAsync Assert.ThrowsAnyAsync Assert.ThrowsExceptionAsync "
        "Assert.ThrowsExactlyAsync Assert.AllAsync Assert.CollectionAsync Record.ExceptionAsync "
        "ThrowAsync ThrowExactlyAsync NotThrowAsync CompleteWithinAsync ShouldThrowAsync "
        "ShouldNotThrowAsync Expect.To* Expect.Not.To* Task.Delay Task.WhenAll"
    )
    waits = (
        Wait(Names("WaitAsync CompleteWithinAsync"), 0, unit=None),
        Wait(Names("WebDriverWait"), 1, unit=None),
        Wait(Names("Wait WaitOne Join WaitForExit"), 0, unit=MILLISECONDS, raises=False),
        Wait(Names("SpinUntil TryTake WaitAll"), 1, unit=MILLISECONDS, raises=False),
    )
    clock_fields = Names(
        "DateTime.Now DateTime.UtcNow DateTime.Today DateTimeOffset.Now DateTimeOffset.UtcNow "
        "Environment.TickCount*"
    )
    blocking = (("NUnit", Names("Assert.*")), ("TestFixture", Names("Assert.*")))
    async_suffix = "Async"
    finders = Names(
        "By.XPath By.CssSelector Locator QuerySelector* WaitForSelectorAsync ClickAsync FillAsync "
        "Find FindAll"
    )
    lists = Names("Locator GetBy* FindElements QuerySelectorAll*")


IDIOMS = CSharpIdioms()
