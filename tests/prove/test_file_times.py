"""File times that move in ticks. Whole searches are among the live tests."""

from tests.support.proving import Project
from tests.support.runners import runner

CODE = """
import os, shutil, pytest
@pytest.fixture
def file(tmp_path): (tmp_path / 'a').write_text('a'); return tmp_path / 'a'
def test_all_readings_agree(file):
    (entry,) = os.scandir(file.parent)
    with open(file) as opened:
        seen = [file.stat(), os.lstat(file), os.fstat(opened.fileno()), entry.stat()]
    (time,) = {each.st_mtime_ns for each in seen}
    assert time % 10**7 == 0 and abs(os.path.getmtime(file) - time / 1e9) < 1e-6
    assert entry.stat().st_size == 1
def test_a_chosen_time_is_kept(file):
    os.utime(file, ns=(1, 1_234_567_891))
    assert os.stat(shutil.copy2(file, file.with_name('b'))).st_mtime_ns == 1_234_567_891
    os.utime(file, (1, 2.0625))
    assert file.stat().st_mtime == 2.0625
def test_the_library_keeps_its_abilities():
    assert shutil.rmtree.avoids_symlink_attacks and os.utime in os.supports_fd
"""


def test_a_replay_rounds_the_times_of_files_as_a_kernel_would(tmp_path):
    suite = Project(tmp_path, runner("pytest"), CODE)
    assert list(suite.once(suite.file, "tick=10000").values()) == ["stable"] * 3
