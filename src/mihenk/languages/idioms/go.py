from mihenk.languages.idioms import SLEEP_CUES, Generator, Idioms, Wait, cues
from mihenk.languages.names import Names

_DRAWS = " ".join(
    f"{package}/rand.{name}"
    for package in ("math", "exp")
    for name in ("Int*", "Uint*", "Float*", "NormFloat64", "ExpFloat64", "Perm", "Shuffle", "Read")
)

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} wait time.after",
        unseeded_random="math/rand exp/rand",
        brittle_selector="playwright chromedp selenium go-rod",
        time_dependency="time.now time.since time.until",
        over_mock="mock .on(",
        missing_await="gomega",
        short_timeout="time.after time.newtimer eventually",
    ),
    frameworks=(("gomega", "gomega"), ("testify", "testify")),
    sleeps=Names("=time.Sleep"),
    browser_sleeps=Names("WaitForTimeout chromedp.Sleep"),
    runners=Names("Convey By Test"),
    fake_timers=Names("synctest.Test synctest.Run synctest.Wait"),
    shared_generators=(Generator(Names(f"{_DRAWS} math/rand.N"), Names("rand.Seed")),),
    generators=Names("rand.NewSource rand.NewPCG"),
    clocks=Names("=time.Now"),
    timers=Names("=time.Since"),
    mocks=Names("NewMock* mocks.New* gomonkey.Apply* monkey.Patch*"),
    stubs=Names("EXPECT On"),
    lazy_checks=((Names("=Eventually =Consistently"), Names("Should ShouldNot To ToNot NotTo")),),
    waits=(
        Wait(Names("require.Eventually* assert.Eventually*"), 2, unit=None),
        Wait(Names("Eventually"), 1),
        Wait(Names("Eventually.WithTimeout Eventually.Within"), 0, unit=None),
    ),
)
