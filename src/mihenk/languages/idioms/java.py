from collections.abc import Sequence

from mihenk.languages.idioms import MILLISECONDS, Generator, Idioms, Wait
from mihenk.languages.names import Names

SLEEPS = (
    "Thread.sleep Thread.currentThread.sleep NANOSECONDS.sleep MICROSECONDS.sleep "
    "MILLISECONDS.sleep SECONDS.sleep MINUTES.sleep SystemClock.sleep sleepUninterruptibly "
    "LockSupport.parkNanos"
)
RUNNERS = "forEach assertAll assertDoesNotThrow assertTimeout*"
DRAWS = (
    "Math.random ThreadLocalRandom.current.next* ThreadLocalRandom.current.ints "
    "RandomUtils.next* RandomStringUtils.random*"
)
CLOCKS = (
    "System.currentTimeMillis System.nanoTime Instant.now LocalDateTime.now LocalDate.now "
    "LocalTime.now ZonedDateTime.now OffsetDateTime.now DateTime.now Date Calendar.getInstance "
    "SystemClock.elapsedRealtime SystemClock.uptimeMillis"
)
TIMERS = "Stopwatch.createStarted StopWatch.createStarted =timed =measure*"
MOCKS = "=mock =spy Mockito.mock Mockito.spy mockStatic mockConstruction createMock createNiceMock"
STUBS = "=when Mockito.when =given BDDMockito.given"
WAITS = (
    Wait(Names("get orTimeout"), 0, unit=None),
    Wait(Names("atMost assertTimeout* block blockFirst blockLast"), 0, unit=None),
    Wait(Names("WebDriverWait"), 1),
    Wait(Names("=timeout Mockito.timeout"), 0, unit=MILLISECONDS),
    Wait(Names("await awaitTermination tryAcquire tryLock poll waitFor"), 0, "", None, False),
    Wait(Names("join"), 0, "", MILLISECONDS, False),
)


class JavaIdioms(Idioms):
    frameworks: Sequence[tuple[str, str]] = (
        ("playwright", "playwright-java"),
        ("selenium", "selenium"),
    )
    sleeps = Names(SLEEPS)
    browser_sleeps = Names("waitForTimeout Selenide.sleep")
    runners = Names(RUNNERS)
    patches = Names("mockStatic")
    shared_generators = (Generator(Names(DRAWS), shuffles=Names("Collections.shuffle")),)
    generators = Names("=Random java.util.Random SplittableRandom")
    clocks = Names(CLOCKS)
    timers = Names(TIMERS)
    mocks = Names(MOCKS)
    stubs = Names(STUBS)
    lazy_checks = (
        (Names("StepVerifier.create StepVerifier.withVirtualTime"), Names("verify*")),
        (Names("Awaitility.await"), Names("until*")),
    )
    waits: Sequence[Wait] = WAITS
    real_sleeps = sleeps
    repeaters = Names("forEach")
    finders = Names(
        "By.xpath By.cssSelector FindBy locator querySelector* waitForSelector page.click page.fill"
    )
    lists = Names("locator getBy* findElements querySelectorAll")


IDIOMS = JavaIdioms()
