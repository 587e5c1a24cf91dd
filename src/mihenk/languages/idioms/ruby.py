from mihenk.languages.idioms import Generator, Idioms, Wait
from mihenk.languages.names import Names


class RubyIdioms(Idioms):
    frameworks = (("apybara", "capybara"), ("visit ", "capybara"), ("page.", "capybara"))
    sleeps = Names("=sleep Kernel.sleep")
    runners = Names(
        "tap within* travel* freeze* aggregate_failures capture_* silence* perform_enqueued_jobs "
        "using_* Dir.chdir Dir.mktmpdir open"
    )
    repeaters = Names("loop times each each_with_index upto downto step")
    frozen_clocks = Names("Timecop.freeze travel_to freeze_time =travel")
    patches = Names("allow stub stubs")
    shared_generators = (
        Generator(
            Names("=rand Kernel.rand =Random.rand =Random.bytes"),
            Names("srand"),
            Names("sample shuffle shuffle!"),
        ),
    )
    generators = Names("=Random.new")
    setup_files = ("spec_helper.rb", "rails_helper.rb", "test_helper.rb")
    clocks = Names(
        "Time.now Time.current Time.zone.now Time.zone.today DateTime.now DateTime.current "
        "Date.today Date.current clock_gettime ago from_now"
    )
    timers = Names("Benchmark.realtime Benchmark.measure")
    mocks = Names(
        "=double =instance_double =class_double =object_double =spy =instance_spy =mock "
        "Mock.new =stub"
    )
    stubs = Names("=allow =allow_any_instance_of stubs expects stub")
    waits = (
        Wait(Names("Timeout.timeout using_wait_time"), 0),
        Wait(Names("have_* find find_* click_* assert_selector assert_text"), None, "wait"),
        Wait(Names("wait join wait_for_termination"), 0, raises=False),
        Wait(Names("pop"), raises=False),
    )
    finders = Names(
        "find all first within within_row have_css have_selector have_xpath has_css? "
        "has_selector? assert_selector find_element* at_css"
    )
    lists = Names("=all page.all find.all find_all find_elements")


IDIOMS = RubyIdioms()
