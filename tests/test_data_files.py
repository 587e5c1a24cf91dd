import pytest

from mihenk.data_files import read_toml

read_anew = read_toml.__wrapped__


@pytest.mark.parametrize("damage", [lambda data: data, lambda data: data[:9], lambda _: b"junk"])
def test_a_file_reads_as_it_is_now_whatever_was_compiled(tmp_path, damage):
    file = tmp_path / "pack.toml"
    file.write_text("names = ['a']")
    assert read_anew(str(file)) == read_anew(str(file)) == {"names": ["a"]}
    (compiled,) = (tmp_path / "__pycache__").iterdir()
    compiled.write_bytes(damage(compiled.read_bytes()))
    file.write_text("names = ['b']")
    assert read_anew(str(file)) == {"names": ["b"]}


def test_a_file_is_read_where_nothing_can_be_compiled(tmp_path):
    (tmp_path / "__pycache__").write_text("in the way")
    (tmp_path / "pack.toml").write_text("size = 1")
    assert read_anew(str(tmp_path / "pack.toml")) == {"size": 1}
