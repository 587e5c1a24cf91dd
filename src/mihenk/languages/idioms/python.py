from mihenk.languages.idioms import MILLISECONDS, Driver, Generator, Idioms, Wait
from mihenk.languages.names import Names

_DRAWS = (
    "random randint randrange randbytes getrandbits choice choices sample shuffle uniform gauss "
    "triangular normalvariate lognormvariate expovariate betavariate gammavariate paretovariate "
    "vonmisesvariate weibullvariate binomialvariate"
)
_NUMPY_DRAWS = (
    "rand* ranf choice sample shuffle permutation bytes normal uniform standard_* poisson binomial "
    "beta gamma exponential lognormal multivariate_normal multinomial dirichlet laplace geometric"
)
_MANIFESTS = (
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
)
_PLAYWRIGHT_ACTIONS = (
    "goto reload go_back click dblclick fill type press check uncheck hover focus select_option "
    "set_input_files drag_to tap wait_for* expect.to_* expect.not_to_* evaluate"
)
# Hypothesis and these helpers seed every shared generator.
_SEED_ALL = "hypothesis.given seed_everything set_seed set_random_seed seed_all"


class PythonIdioms(Idioms):
    frameworks = (("playwright", "playwright-python"), ("selenium", "selenium"))
    sleeps = Names(
        "=time.sleep asyncio.sleep trio.sleep anyio.sleep gevent.sleep eventlet.sleep "
        "curio.sleep gen.sleep QTest.qWait QTest.qSleep qtbot.wait"
    )
    browser_sleeps = Names("wait_for_timeout")
    runners = Names("run_until_complete asyncio.run trio.run anyio.run")
    fake_timers = Names("autojump_clock mock_clock MockClock looptime")
    frozen_clocks = Names("freeze_time time_machine.travel freezer frozen_time time_machine")
    patches = Names("patch patch.object monkeypatch.setattr swap_attr")
    shared_generators = (
        Generator(
            Names(" ".join(f"=random.{name}" for name in _DRAWS.split())),
            Names(f"=random.seed =random.setstate {_SEED_ALL}"),
        ),
        Generator(
            Names(" ".join(f"=numpy.random.{name}" for name in _NUMPY_DRAWS.split())),
            Names(f"numpy.random.seed numpy.random.set_state {_SEED_ALL}"),
            advice="numpy",
        ),
        Generator(
            Names("=torch.rand =torch.randn =torch.randint =torch.randperm"),
            Names(f"manual_seed {_SEED_ALL}"),
            advice="torch",
        ),
    )
    generators = Names("=random.Random numpy.random.default_rng numpy.random.RandomState")
    setup_files = ("conftest.py",)
    seeding_plugins = tuple(("pytest-randomly", manifest) for manifest in _MANIFESTS)
    clocks = Names(
        "=time.time =time.time_ns =time.monotonic* =time.perf_counter* timeit.default_timer "
        "datetime.now datetime.utcnow datetime.today date.today timezone.now pendulum.now "
        "arrow.now arrow.utcnow Timestamp.now loop.time =now utils.now utcnow"
    )
    mocks = Names(
        "Mock MagicMock AsyncMock NonCallableMock NonCallableMagicMock create_autospec patch "
        "patch.object patch.multiple monkeypatch.setattr mocker.spy mocker.stub flexmock"
    )
    awaitables = Names("asyncio.sleep asyncio.wait_for asyncio.wait trio.sleep anyio.sleep")
    waits = (
        Wait(Names("asyncio.wait_for"), 1),
        Wait(Names("asyncio.timeout async_timeout.timeout fail_after result"), 0),
        Wait(Names("WebDriverWait"), 1),
        Wait(Names("communicate")),
        Wait(Names("wait join acquire poll"), 0, raises=False),
        Wait(
            Names(
                "to_* not_to_* wait_for_selector wait_for_url wait_for_function wait_for_event "
                "wait_for_load_state qtbot.wait*"
            ),
            unit=MILLISECONDS,
        ),
        Wait(Names("get recv receive")),
    )
    finders = Names(
        "locator query_selector* wait_for_selector find_element* find_by_css find_by_xpath "
        "wait_for_element* wait_for_text* wait_for_contains_text page.click page.fill page.hover "
        "page.check page.inner_text page.text_content presence_of_element_located "
        "visibility_of_element_located element_to_be_clickable"
    )
    lists = Names(
        "locator get_by_* locator.filter query_selector_all find_elements* find_by_css find_by_tag"
    )
    drivers = (Driver(("async_api",), Names(_PLAYWRIGHT_ACTIONS), Names("page locator get_by_*")),)
    timers = Names("timeit.timeit")


IDIOMS = PythonIdioms()
