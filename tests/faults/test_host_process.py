"""yuloh is a guest: nothing of its host's is changed, and it needs neither a home nor a sound cache."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.faults import host_work
from tests.support import hosts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and POSIX signals")

PREDICT = "import sys; from tests.faults import host_work; print(host_work.predict(*sys.argv[1:]))"


def test_nothing_of_the_hosts_changes(tmp_path):
    # The cache is cold, so LLVM is loaded and compile workers are started.
    variables = {"YULOH_CACHE_DIR": tmp_path / "cache", "YULOH_NUM_THREADS": 2, "OPENBLAS_NUM_THREADS": 2}
    program = Path(__file__).with_name("host_state.py")
    assert hosts.output(program, variables=variables, cwd=tmp_path) == "changed: []\n"


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    """An archive of a model, a cache that has all that it needs, and its answer."""
    folder = tmp_path_factory.mktemp("warm")
    archive = shutil.make_archive(folder / "digits", "tar", host_work.MODEL)
    answer = hosts.output(PREDICT, archive, variables={"YULOH_CACHE_DIR": folder / "cache"})
    assert {path.name for path in (folder / "cache").iterdir()} == {"graphs", "kernels", "models"}
    return archive, folder / "cache", answer


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 64
    path.write_bytes(data)


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a flipped bit": flip_a_bit,
    "a pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "an endless device": lambda path: (path.unlink(), path.symlink_to("/dev/zero")),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_mended(warm, tmp_path, monkeypatch, damage):
    archive, whole, answer = warm
    cache = shutil.copytree(whole, tmp_path / "cache")
    (kernel,) = cache.glob("kernels/lead-*")
    for path in [kernel, *cache.glob("graphs/*"), *cache.glob("models/*/*.pdiparams")]:
        DAMAGE[damage](path)
    assert hosts.output(PREDICT, archive, variables={"YULOH_CACHE_DIR": cache}) == answer
    assert contents(cache) == contents(whole)


def test_files_in_place_of_the_caches_folders(warm, tmp_path):
    archive, _, answer = warm
    for name in ("graphs", "kernels", "models"):
        (tmp_path / name).write_text("the user's")
    assert hosts.output(PREDICT, archive, variables={"YULOH_CACHE_DIR": tmp_path}) == answer
    assert [*contents(tmp_path).values()] == [b"the user's"] * 3


def test_a_cache_on_a_full_disk(warm, tmp_path):
    archive, _, answer = warm
    listing = (
        f"; import pathlib; print(*(p.name for p in pathlib.Path('{tmp_path}').rglob('*') if p.is_file()))"
    )
    printed = hosts.output(PREDICT + listing, archive, variables={"YULOH_CACHE_DIR": tmp_path}, full=tmp_path)
    assert printed == answer + "filler\n"


WITHOUT_AN_ACCOUNT = """
import pwd
def nobody(uid):
    raise KeyError(uid)
pwd.getpwuid = nobody
"""


@pytest.mark.parametrize("home", [None, "absent", "file"])
def test_without_a_home_nothing_is_left_anywhere(warm, tmp_path, home):
    archive, _, answer = warm
    (tmp_path / "file").touch()  # under which not even root can write
    variables = dict.fromkeys(["YULOH_CACHE_DIR", "XDG_CACHE_HOME"])
    variables |= {"HOME": home and tmp_path / home, "TMPDIR": tmp_path}
    assert hosts.output(WITHOUT_AN_ACCOUNT + PREDICT, archive, variables=variables, cwd=tmp_path) == answer
    assert os.listdir(tmp_path) == ["file"]


def test_without_a_home_only_downloads_are_refused(tmp_path, monkeypatch):
    import yuloh
    from yuloh._doctor import environment
    from yuloh._engine.base import folders
    from yuloh.utils import _fetching

    for name in ("HOME", "YULOH_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.setattr(_fetching, "_copy", lambda *_: pytest.fail("a download began"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "housing.data").write_text("".join(f"{row} " * 14 + "\n" for row in range(10)))
    assert len(yuloh.text.UCIHousing("housing.data")) == 8
    with pytest.raises(FileNotFoundError, match="no home folder"):
        yuloh.text.UCIHousing()
    assert "no home folder" in next(environment.disk_cache()).summary
    assert os.listdir() == ["housing.data"]
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert folders.cache_dir() is None
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert folders.cache_dir() == tmp_path / "yuloh"
