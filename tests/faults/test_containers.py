"""Caps on a process's cores and memory. A container's are read from a copy of the files that Linux shows."""

import subprocess
import sys

import pytest

import yuloh as paddle
from yuloh._engine.base import cgroups, limits

LAYOUTS = {
    "version 2": (
        "0::/pod/job\n",
        {
            "pod/cpu.max": "250000 100000\n",
            "pod/memory.max": "8388608\n",
            "pod/job/cpu.max": "max 100000\n",
            "pod/job/memory.max": "max\n",
        },
    ),
    "version 1": (
        "4:memory:/job\n2:cpu,cpuacct:/job\n1:name=systemd:/other\n",
        {
            "cpu/cpu.cfs_quota_us": "-1\n",
            "cpu/cpu.cfs_period_us": "100000\n",
            "cpu/job/cpu.cfs_quota_us": "250000\n",
            "cpu/job/cpu.cfs_period_us": "100000\n",
            "memory/memory.limit_in_bytes": "9223372036854771712\n",
            "memory/job/memory.limit_in_bytes": "8388608\n",
        },
    ),
    "only our own group is mounted": (
        "0::/docker/1f\n",
        {"cpu.max": "250000 100000\n", "memory.max": "8388608\n"},
    ),
}


@pytest.fixture(params=LAYOUTS)
def container(request, tmp_path, monkeypatch):
    membership, files = LAYOUTS[request.param]
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.delenv("YULOH_MAX_MEMORY", raising=False)
    limits._granted_memory.cache_clear()
    yield
    limits._granted_memory.cache_clear()


def test_a_quota_is_rounded_up_to_whole_cores(container):
    assert cgroups.core_quotas() == [3]


def test_a_tensor_past_the_memory_cap_is_refused(container):
    with pytest.raises(MemoryError, match=r"limit is 8,388,608\. To raise it, set YULOH_MAX_MEMORY"):
        paddle.matmul(paddle.ones([2051, 16]), paddle.ones([16, 2053]))


CAPPED = """
import resource
import yuloh as paddle

resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
for columns in (2**16, 2**15 - 8, 1):
    try:
        print(paddle.matmul(paddle.ones([2**15, 16]), paddle.ones([16, columns])).mean().item())
    except MemoryError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_a_cap_on_address_space_gives_errors_and_the_next_call_works(monkeypatch):
    monkeypatch.setenv("YULOH_NUM_THREADS", "1")  # each thread takes address space
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True)
    too_large, no_room, small = done.stdout.splitlines()
    assert "YULOH_MAX_MEMORY" in too_large
    assert "too little memory left" in no_room
    assert small == "16.0"
