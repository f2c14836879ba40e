"""The cache on disk: what it keeps, what it distrusts, and what makes room."""

import os

import numpy as np
import pytest

from yuloh._engine.kernels import cache


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("YULOH_CACHE_DIR", str(tmp_path / "cache"))

    def fetch(key):
        fetch.builds = 0

        def build():
            fetch.builds += 1
            return key.encode() * 10

        assert cache.fetch("kernel", key, build) == key.encode() * 10
        return fetch.builds

    return fetch


def test_a_kernel_is_built_once_for_each_key(fetch):
    assert [fetch("a"), fetch("b"), fetch("a"), fetch("b")] == [1, 1, 0, 0]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"])
def test_a_damaged_entry_is_rebuilt_and_replaced(fetch, tmp_path, damage):
    fetch("a")
    (file,) = tmp_path.rglob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert [fetch("a"), fetch("a")] == [1, 0]


def test_an_entry_under_another_name_is_not_trusted(fetch, tmp_path):
    fetch("a"), fetch("b")
    first, second = tmp_path.rglob("*.bin")
    first.write_bytes(second.read_bytes())
    assert fetch("a") + fetch("b") == 1


def test_a_cache_that_cannot_be_written_only_costs_time(fetch, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [fetch("a"), fetch("a")] == [1, 1]


def entry(key):
    return cache.Entry("graphs", "graph", key, ["ir"])


def test_the_entries_used_longest_ago_make_room(fetch, tmp_path, monkeypatch):
    monkeypatch.setitem(cache.LIMITS, "graphs", 3500)
    folder = tmp_path / "cache" / "graphs"
    for key in b"a", b"b", b"c":
        entry(key).write([key * 1000])
    abandoned, foreign = folder / f"graph-{'0' * 24}.bin.1-2.tmp", folder / "weights.bin"
    abandoned.write_bytes(b"half"), foreign.write_bytes(bytes(5000))
    for file in folder.iterdir():
        os.utime(file, (1, 2 if file.read_bytes().startswith(b"c") else 1))
    assert entry(b"a").read()
    entry(b"d").write([b"d" * 1000])
    assert [key for key in (b"a", b"b", b"c", b"d") if entry(key).read()] == [b"a", b"c", b"d"]
    assert foreign.exists() and not abandoned.exists()


def test_other_code_has_other_entries_and_unknown_code_has_none(fetch, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_source_digest", cache._source_digest.__wrapped__)
    monkeypatch.setattr(cache, "_ENGINE", str(tmp_path))
    assert [fetch("a"), fetch("a")] == [1, 1]
    for package in "kernels", "ops":
        (tmp_path / package / "inner").mkdir(parents=True)
        (tmp_path / package / "inner" / "module.py").write_text("first")
    assert [fetch("a"), fetch("a")] == [1, 0]
    (tmp_path / "ops" / "inner" / "module.py").write_text("other")
    assert [fetch("a"), fetch("a")] == [1, 0]


def test_releasing_spares_memory_that_is_not_the_caches(tmp_path):
    (tmp_path / "data").write_bytes(bytes(8192))
    private = np.memmap(tmp_path / "data", mode="c")
    private[:] = 7
    cache.release(private)
    assert (private == 7).all()
