from mihenk.languages.idioms import Generator, Idioms, Wait
from mihenk.languages.names import Names

_DRAWS = " ".join(
    f"{package}/rand.{name}"
    for package in ("math", "exp")
    for name in ("Int*", "Uint*", "Float*", "NormFloat64", "ExpFloat64", "Perm", "Shuffle", "Read")
)


class GoIdioms(Idioms):
    frameworks = (("gomega", "gomega"), ("testify", "testify"))
    sleeps = Names("=time.Sleep")
    browser_sleeps = Names("WaitForTimeout chromedp.Sleep")
    runners = Names("Convey By Test")
    fake_timers = Names("synctest.Test synctest.Run synctest.Wait")
    shared_generators = (Generator(Names(f"{_DRAWS} math/rand.N"), Names("rand.Seed")),)
    generators = Names("rand.NewSource rand.NewPCG")
    clocks = Names("=time.Now")
    timers = Names("=time.Since")
    mocks = Names("NewMock* mocks.New* gomonkey.Apply* monkey.Patch*")
    stubs = Names("EXPECT On")
    lazy_checks = (
        (Names("gomega.Eventually gomega.Consistently"), Names("Should ShouldNot To ToNot NotTo")),
    )
    waits = (
        Wait(Names("require.Eventually* assert.Eventually*"), 2, unit=None),
        Wait(Names("Eventually"), 1),
        Wait(Names("Eventually.WithTimeout Eventually.Within"), 0, unit=None),
    )
    alarms = Names("=time.After")
    finders = Names(
        "Locator QuerySelector* FindElement* chromedp.Click chromedp.Text chromedp.WaitVisible "
        "chromedp.SendKeys MustElement*"
    )
    lists = Names("Locator GetBy* FindElements MustElements")


IDIOMS = GoIdioms()
