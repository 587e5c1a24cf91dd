from mihenk.languages.idioms import SLEEP_CUES, Generator, Idioms, Wait, cues
from mihenk.languages.names import Names

IDIOMS = Idioms(
    cues=cues(
        hard_sleep=f"{SLEEP_CUES} wait",
        unseeded_random="rand sample shuffle",
        brittle_selector="nth- first last xpath /html all( body·>",
        time_dependency=".now .current .today .ago from_now clock_gettime realtime",
        over_mock="double stub mock receive spy expects",
        short_timeout="timeout wait join",
    ),
    frameworks=(("apybara", "capybara"), ("visit ", "capybara"), ("page.", "capybara")),
    sleeps=Names("=sleep Kernel.sleep"),
    runners=Names(
        "each each_with_index times tap within* travel* freeze* aggregate_failures capture_* "
        "silence* perform_enqueued_jobs using_* Dir.chdir Dir.mktmpdir open"
    ),
    repeaters=Names("loop times each each_with_index upto downto step"),
    frozen_clocks=Names("Timecop.freeze travel_to freeze_time travel"),
    patches=Names("allow stub stubs"),
    shared_generators=(
        Generator(Names("=rand Kernel.rand =Random.rand =Random.bytes"), Names("srand")),
    ),
    generators=Names("=Random.new"),
    shufflers=Names("sample shuffle shuffle!"),
    setup_files=("spec_helper.rb", "rails_helper.rb", "test_helper.rb"),
    clocks=Names(
        "Time.now Time.current Time.zone.now Time.zone.today DateTime.now DateTime.current "
        "Date.today Date.current clock_gettime ago from_now"
    ),
    timers=Names("Benchmark.realtime Benchmark.measure"),
    mocks=Names(
        "=double =instance_double =class_double =object_double =spy =instance_spy =mock "
        "Mock.new =stub"
    ),
    stubs=Names("=allow =allow_any_instance_of stubs expects stub"),
    waits=(
        Wait(Names("Timeout.timeout using_wait_time"), 0),
        Wait(Names("have_* find find_* click_* assert_selector assert_text"), None, "wait"),
        Wait(Names("wait join wait_for_termination"), 0, raises=False),
        Wait(Names("pop"), raises=False),
    ),
)
