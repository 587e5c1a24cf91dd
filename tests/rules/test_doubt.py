"""A loss beside removed code is shown, and closes no gate unless the project asks for that."""

import pytest

CODE = "def total(lines):\n    return sum(lines)\n\n\ndef ship(order):\n{}    return post(order)\n"
GUARD = "    if not order.address:\n        raise ValueError(order)\n"
TESTS = "def test_refuses(shop):\n    assert shop.checkout(EMPTY).status == 400\n"
OTHER = "def test_totals():\n    assert total([1, 2]) == 3\n"


@pytest.mark.parametrize(
    ("code", "settings", "severity"),
    [
        (CODE.format(GUARD).replace("sum", "max"), "", "medium"),
        (CODE.format(""), "", "info"),
        (CODE.format(""), "review.strict_losses = true\n", "medium"),
    ],
)
def test_severity(repo, code, settings, severity):
    files = {"orders.py": CODE.format(GUARD), "test_checkout.py": OTHER + TESTS}
    repo.commit({**files, "mihenk.toml": settings})
    repo.stage({"orders.py": code, "test_checkout.py": OTHER})

    (finding,) = repo.mihenk("--json").json["findings"]

    assert (finding["rule"], finding["severity"]) == ("deleted-test", severity)
    assert ("may be the reason" in finding["description"]) == ("address" not in code)


def test_a_strict_review_lifts_only_losses(repo):
    repo.commit({"mihenk.toml": "review.strict_losses = true\n"})
    repo.stage({"test_checkout.py": "def test_runs(shop):\n    shop.checkout()\n"})

    (finding,) = repo.mihenk("--json").json["findings"]

    assert (finding["rule"], finding["severity"]) == ("hollow-test", "info")


@pytest.mark.parametrize(
    ("folder", "check", "severity"),
    [("unit", "toBe(3)", "medium"), ("unit", "toBe(null)", "low"), ("samples", "toBe(3)", "low")],
)
def test_a_sleep_blocks_only_where_it_can_fail_a_run(repo, folder, check, severity):
    repo.commit({"vitest.config.js": 'export default { test: { exclude: ["**/samples/**"] } };\n'})
    wait = "await new Promise((done) => setTimeout(done, 50));"
    test = f'test("ends", async () => {{\n  {wait}\n  expect(job.result).{check};\n}});\n'
    repo.stage({f"test/{folder}/job.test.js": test})

    (finding,) = repo.mihenk("--json").json["findings"]

    assert (finding["rule"], finding["severity"]) == ("hard-sleep", severity)


@pytest.mark.parametrize(("seconds", "severities"), [("1", []), ("3", ["low"]), ("LONG", ["low"])])
def test_an_old_sleep_is_shown_if_it_grows_and_blocks_nothing(repo, seconds, severities):
    test = "import time\n\ndef test_ends(job):\n    time.sleep({})\n    assert job.count == 1\n"
    repo.commit({"test_job.py": test.format(2)})
    repo.stage({"test_job.py": test.format(seconds)})
    assert [each["severity"] for each in repo.mihenk("--json").json["findings"]] == severities


def test_a_second_sleep_blocks(repo):
    test = "import time\n\ndef test_ends(job):\n{}"
    step = "    time.sleep({})\n    assert job.count == {}\n"
    repo.commit({"test_job.py": test.format(step.format(2, 1))})
    repo.stage({"test_job.py": test.format(step.format(3, 1) + step.format(4, 2))})
    found = repo.mihenk("--json").json["findings"]
    assert sorted(each["severity"] for each in found) == ["low", "medium"]


@pytest.mark.parametrize(("strict", "second"), [("false", "low"), ("true", "medium")])
def test_one_edit_in_several_tests_blocks_once(repo, strict, second):
    test = "def test_{0}(shop):\n    order = shop.{0}()\n{1}    assert order.total == 3\n"
    tests = test.format("buys", "{0}") + test.format("rents", "{0}")
    settings = f"review.strict_losses = {strict}\n"
    repo.commit(
        {"test_shop.py": tests.format("    assert order.tax == 1\n"), "mihenk.toml": settings}
    )
    repo.stage({"test_shop.py": tests.format("")})
    found = repo.mihenk("--json").json["findings"]
    assert [each["severity"] for each in found] == ["medium", second]


@pytest.mark.parametrize(("files", "blocking"), [(3, 3), (4, 1)])
def test_one_edit_in_many_files_blocks_once(repo, files, blocking):
    test = "def test_buys(shop):\n    order = shop.buy()\n{}    assert order.total == 3\n"
    paths = [f"test_shop{n}.py" for n in range(files)]
    repo.commit(dict.fromkeys(paths, test.format("    assert order.tax == 1\n")))
    repo.stage(dict.fromkeys(paths, test.format("")))
    severities = [each["severity"] for each in repo.mihenk("--json").json["findings"]]
    assert severities == ["medium"] * blocking + ["low"] * (files - blocking)


def test_skips_that_wait_for_one_variable_block_once(repo):
    tests = "import os, pytest\n" + "".join(
        f"{{0}}def test_{name}():\n    assert {name}() == 3\n" for name in ("buy", "rent")
    )
    repo.commit({"test_shop.py": tests.format("")})
    mark = '@pytest.mark.skipif(not os.getenv("SHOP_TESTS"), reason="slow")\n'
    repo.stage({"test_shop.py": tests.format(mark)})
    found = repo.mihenk("--json").json["findings"]
    assert [each["severity"] for each in found] == ["medium", "low"]


@pytest.mark.parametrize(
    ("guard", "rule"),
    [
        ("    del os.environ['MODE']\n", "leaked-state"),
        ("    random.seed(1)\n", "unseeded-random"),
    ],
)
def test_an_old_line_is_reported_once_what_made_it_safe_is_gone(repo, guard, rule):
    test = (
        "import os, random\ndef test_draws():\n    random.seed(1)\n    os.environ['MODE'] = 'a'\n"
        "    assert draw(random.random()) == 3\n    del os.environ['MODE']\n"
    )
    repo.commit({"test_shop.py": test})
    repo.stage({"test_shop.py": test.replace(guard, "")})
    found = repo.mihenk("--json").json["findings"]
    assert [(each["rule"], each["severity"]) for each in found] == [(rule, "low")]


@pytest.mark.parametrize(
    ("steps", "strict", "severity"),
    [
        ("    pay(-1)\n", "false", "low"),
        ("    pay(-1)\n", "true", "medium"),
        ("    with suppress(Refused):\n        pay(-1)\n", "false", "medium"),
        ("    open_shop()\n", "false", "medium"),
    ],
)
def test_an_expected_error_may_become_a_bare_call(repo, steps, strict, severity):
    test, raising = "def test_refuses():\n", "    with pytest.raises(Refused):\n        pay(-1)\n"
    repo.commit({"test_pay.py": test + raising, "mihenk.toml": f"review.strict_losses = {strict}"})
    repo.stage({"test_pay.py": test + steps})
    assert [each["severity"] for each in repo.mihenk("--json").json["findings"]] == [severity]


def test_a_skip_that_names_an_issue_blocks_only_on_a_test_that_ran_before(repo):
    mark = 'import pytest\n\n@pytest.mark.skip(reason="see #12")\n'
    repo.commit({"test_old.py": TESTS})
    repo.stage({"test_old.py": mark + TESTS, "test_new.py": mark + OTHER})
    found = repo.mihenk("--json").json["findings"]
    assert {each["file"]: each["severity"] for each in found} == {
        "test_old.py": "medium",
        "test_new.py": "low",
    }


@pytest.mark.parametrize(("comment", "severity"), [("See #412", "low"), ("Later", "medium")])
def test_a_new_skipped_test_may_name_its_issue_above(repo, comment, severity):
    repo.commit({"test_checkout.py": OTHER})
    marks = f"# {comment}\n# Broken\n@pytest.mark.slow\n@pytest.mark.skip\n"
    repo.stage({"test_checkout.py": f"import pytest\n{OTHER}{marks}{TESTS}"})

    (finding,) = repo.mihenk("--json").json["findings"]

    assert (finding["rule"], finding["severity"]) == ("skipped-test", severity)


def test_a_skip_blocks_and_not_each_check_that_goes_with_it(repo):
    test = "import pytest\n\n{}def test_ends(job):\n    assert job.count == 1\n{}"
    repo.commit({"test_job.py": test.format("", "    assert job.name == 'tidy'\n")})
    repo.stage({"test_job.py": test.format("@pytest.mark.skip\n", "")})
    found = {each["rule"]: each["severity"] for each in repo.mihenk("--json").json["findings"]}
    assert found == {"skipped-test": "medium", "weakened-assertion": "low"}


@pytest.mark.parametrize(("declared", "severity"), [(": Job", "low"), (": dict", "medium")])
def test_a_sample_of_a_declared_type_does_not_block(repo, declared, severity):
    test = f"def test_job():\n    job{declared} = {{'id': 7}}\n    assert job['id'] == 7\n"
    repo.stage({"test_job.py": test})
    (finding,) = repo.mihenk("--json").json["findings"]
    assert (finding["rule"], finding["severity"]) == ("hollow-test", severity)
