from mihenk.languages.idioms import MILLISECONDS, SLEEP_CUES, Generator, Idioms, Wait, cues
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
# Hypothesis and these helpers seed every shared generator.
_SEED_ALL = "hypothesis.given seed_everything set_seed set_random_seed seed_all"

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} ·wait( ·wait_ wait_for_timeout qwait",
        unseeded_random="random torch.rand",
        brittle_selector="playwright selenium splinter page. driver. browser.",
        time_dependency="time() time_ns monotonic perf_counter now( today( default_timer",
        over_mock="mock monkeypatch",
        missing_await="async·def",
        short_timeout="timeout wait( wait_for( join(0 join(1 join(. result(0 result(1 fail_after",
    ),
    frameworks=(("playwright", "playwright-python"), ("selenium", "selenium")),
    sleeps=Names(
        "=time.sleep asyncio.sleep trio.sleep anyio.sleep gevent.sleep eventlet.sleep "
        "curio.sleep gen.sleep QTest.qWait QTest.qSleep qtbot.wait"
    ),
    browser_sleeps=Names("wait_for_timeout"),
    runners=Names("run_until_complete asyncio.run trio.run anyio.run"),
    fake_timers=Names("autojump_clock mock_clock MockClock looptime"),
    frozen_clocks=Names("freeze_time time_machine.travel freezer frozen_time time_machine"),
    patches=Names("patch patch.object monkeypatch.setattr swap_attr"),
    shared_generators=(
        Generator(
            Names(" ".join(f"=random.{name}" for name in _DRAWS.split())),
            Names(f"=random.seed =random.setstate {_SEED_ALL}"),
        ),
        Generator(
            Names(" ".join(f"=numpy.random.{name}" for name in _NUMPY_DRAWS.split())),
            Names(f"numpy.random.seed numpy.random.set_state {_SEED_ALL}"),
            "numpy",
        ),
        Generator(
            Names("=torch.rand =torch.randn =torch.randint =torch.randperm"),
            Names(f"manual_seed {_SEED_ALL}"),
            "torch",
        ),
    ),
    generators=Names("=random.Random numpy.random.default_rng numpy.random.RandomState"),
    setup_files=("conftest.py", "__init__.py"),
    seeding_plugins=("pytest-randomly", "pytest_randomly"),
    manifests=(
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "requirements.txt",
        "requirements-dev.txt",
        "requirements-test.txt",
    ),
    clocks=Names(
        "=time.time =time.time_ns =time.monotonic* =time.perf_counter* timeit.default_timer "
        "datetime.now datetime.utcnow datetime.today date.today timezone.now pendulum.now "
        "arrow.now arrow.utcnow Timestamp.now loop.time utils.now utcnow"
    ),
    mocks=Names(
        "Mock MagicMock AsyncMock NonCallableMock NonCallableMagicMock create_autospec patch "
        "patch.object patch.multiple monkeypatch.setattr mocker.spy mocker.stub flexmock"
    ),
    awaitables=Names(
        "asyncio.sleep asyncio.wait_for asyncio.wait trio.sleep anyio.sleep "
        "playwright.async_api.expect.to_* playwright.async_api.expect.not_to_*"
    ),
    waits=(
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
        Wait(Names("queue.get q.get")),
    ),
)
