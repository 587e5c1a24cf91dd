from mihenk.languages.idioms import MILLISECONDS, Generator, Wait, java
from mihenk.languages.names import Names


class KotlinIdioms(java.JavaIdioms):
    frameworks = (*java.JavaIdioms.frameworks, ("kotlinx.coroutines", "coroutines"))
    sleeps = Names(f"{java.SLEEPS} coroutines.delay =delay")
    runners = Names(
        f"{java.RUNNERS} runBlocking runTest coroutineScope supervisorScope use let apply also "
        "=run repeat test turbineScope withContext"
    )
    repeaters = Names("repeat forEach")
    fake_timers = Names("runTest* runBlockingTest advanceTimeBy advanceUntilIdle")
    real_timers = Names("withContext runBlocking")
    shared_generators = (
        Generator(
            Names(
                f"{java.DRAWS} =Random.next* kotlin.random.Random.next* Random.Default.next* "
                "java.util.Random.next*"
            ),
            shuffles=Names("random randomOrNull shuffled shuffle"),
        ),
    )
    clocks = Names(f"{java.CLOCKS} Clock.System.now")
    timers = Names(f"{java.TIMERS} measureTime* measureNanoTime Monotonic.markNow")
    mocks = Names(f"{java.MOCKS} mockk spyk mockkStatic mockkObject mockkConstructor kotlin.mock")
    stubs = Names(f"{java.STUBS} whenever every coEvery")
    waits = (
        *java.WAITS,
        Wait(Names("withTimeout eventually"), 0, "timeMillis", MILLISECONDS),
        Wait(Names("verify coVerify"), unit=MILLISECONDS),
        Wait(Names("withTimeoutOrNull"), 0, unit=MILLISECONDS, raises=False),
    )


IDIOMS = KotlinIdioms()
