"""`cargo test`, for real."""

import os

import pytest

from tests.support.proving import Project, contents, only_result, outcomes
from tests.support.runners import runner

pytestmark = pytest.mark.live

LIBRARY = """mod cart;

#[cfg(test)]
mod tests {
    #[test]
    fn passes() { assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "sample"); }
    #[test]
    fn fails() { assert_eq!(1, 2, "ok"); }
    #[test]
    fn dies() { std::process::exit(0); }
    #[test]
    #[should_panic]
    fn panics() { panic!(); }
    #[test]
    #[ignore = "not today"]
    fn ignored() {}
}
"""
CART = '#[test]\nfn reads() { assert!(std::path::Path::new("Cargo.toml").exists()); }\n'


@pytest.fixture(scope="session")
def cargo():
    return runner("cargo")


def test_only_a_test_that_ran_has_an_outcome(cargo, tmp_path):
    files = {"src/lib.rs": LIBRARY, "src/cart.rs": CART, "tests/api.rs": "#[test]\nfn whole() {}\n"}
    project = Project(tmp_path, cargo, files)
    before = contents(tmp_path)

    done = project.prove("src/lib.rs", "cart::reads", "tests/api.rs:2", "--replay")

    assert outcomes(done) == {
        "cart::reads": "stable",
        "tests::dies": "broken",
        "tests::fails": "broken",
        "tests::panics": "stable",
        "tests::passes": "stable",
        "whole": "stable",
    }
    assert done.json["results"][0]["test"] == "src/cart.rs::cart::reads"
    assert "left: 1" in done.json["results"][2]["output"]
    assert "not today" in done.json["unchecked"][0]["message"]
    assert contents(tmp_path) == before

    (tmp_path / "src/cart.rs").write_text("#[test] fn a() { nowhere() }")
    done = project.prove("src/cart.rs", "--replay")
    assert (done.code, "cannot find function" in done.stderr) == (2, True)


def test_a_file_that_is_put_back_with_its_old_date_is_built_again(cargo, tmp_path):
    project = Project(tmp_path, cargo, "#[test]\nfn it() { panic!() }\n")
    assert project.once("src/lib.rs") == {"it": "broken"}
    (tmp_path / "src/lib.rs").write_text("#[test]\nfn it() {}\n")
    os.utime(tmp_path / "src/lib.rs", (1e9, 1e9))
    assert project.once("src/lib.rs") == {"it": "stable"}


def test_a_polluter_that_is_written_later_is_found_in_a_workspace(cargo, tmp_path):
    tidy = "".join(f"#[test]\nfn tidy_{number}() {{}}\n" for number in range(8))
    code = (
        '#[test]\nfn a_victim() { assert!(std::env::var("DIRT").is_err()); }\n'
        f'#[test]\nfn z_dirty() {{ std::env::set_var("DIRT", "1"); }}\n{tidy}'
    )
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        "shop/Cargo.toml": cargo.files["Cargo.toml"],
        "shop/src/lib.rs": code,
    }
    project = Project(tmp_path, cargo, files)

    result = only_result(project.prove("shop/src/lib.rs::a_victim"))

    assert result["stress"]["with"] == ["shop/src/lib.rs::z_dirty"]
    assert project.shell(result["reproduce"]) == 1
