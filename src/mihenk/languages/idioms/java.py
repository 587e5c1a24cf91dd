from mihenk.languages.idioms import MILLISECONDS, SLEEP_CUES, Generator, Idioms, Wait, cues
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
TIMERS = "Stopwatch.createStarted StopWatch.createStarted"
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

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} wait parknanos",
        unseeded_random="random shuffle",
        brittle_selector="selenium playwright selenide by.",
        time_dependency="now( currenttimemillis nanotime date() calendar stopwatch realtime "
        "uptime time( timed( measure",
        over_mock="mock when( given(",
        missing_await="stepverifier awaitility",
        short_timeout="second milli timeout join( webdriverwait",
    ),
    frameworks=(("playwright", "playwright"), ("selenium", "selenium")),
    sleeps=Names(SLEEPS),
    browser_sleeps=Names("waitForTimeout Selenide.sleep"),
    runners=Names(RUNNERS),
    patches=Names("mockStatic"),
    shared_generators=(Generator(Names(DRAWS)),),
    generators=Names("=Random java.util.Random SplittableRandom ThreadLocalRandom.current"),
    shufflers=Names("Collections.shuffle"),
    clocks=Names(CLOCKS),
    timers=Names(TIMERS),
    mocks=Names(MOCKS),
    stubs=Names(STUBS),
    lazy_checks=(
        (Names("StepVerifier.create StepVerifier.withVirtualTime"), Names("verify*")),
        (Names("Awaitility.await"), Names("until*")),
    ),
    waits=WAITS,
)
