import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.workbooks.books import DATA, jobs_book, saved
from xl_linreg import InputError
from xl_linreg.workbooks.saving import replacing


@pytest.fixture
def old(tmp_path):
    (tmp_path / "book.xlsx").write_text("old")
    return tmp_path / "book.xlsx"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_new_file_takes_the_old_ones_place_and_permissions(old):
    old.chmod(0o640)
    mode = old.stat().st_mode
    with replacing(old) as temporary:
        temporary.write_text("new")
        assert old.read_text() == "old"
    assert contents(old.parent) == {"book.xlsx": b"new"}
    assert old.stat().st_mode == mode


@pytest.mark.parametrize(
    ("trouble", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)]
)
def test_trouble_half_way_leaves_the_old_file_and_no_litter(old, trouble, seen):
    with pytest.raises(seen), replacing(old) as temporary:
        temporary.write_text("half")
        raise trouble
    assert contents(old.parent) == {"book.xlsx": b"old"}


def test_a_locked_file_stays_whole(old, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    if sys.platform != "win32":  # on Windows, holding the file open is a real lock
        monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError, match="Close the file"), old.open(), replacing(old) as temporary:
        temporary.write_text("new")
    assert contents(old.parent) == {"book.xlsx": b"old"}


@pytest.mark.parametrize("name", ["nowhere/book.xlsx", "."])
def test_an_impossible_target(tmp_path, name):
    with pytest.raises(InputError), replacing(tmp_path / name) as temporary:
        temporary.write_text("new")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("command", ["calc", "share"])
def test_a_write_that_really_runs_out_of_room(old, command):
    resource = pytest.importorskip("resource")
    source = saved(jobs_book({"D1": f"=LINFIT({DATA})"}), old.parent)
    before = contents(old.parent)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "xl_linreg", command, source, "-o", old],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and os.strerror(errno.EFBIG) in done.stderr
    assert contents(old.parent) == before
