"""A job across two hosts, which are network namespaces joined only to each other."""

import os
import shutil
import subprocess

import pytest

from tests.distributed.jobs import finish, needs_mpi, start

ADDRESSES = ("10.9.0.1", "10.9.0.2")


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@pytest.fixture
def hosts():
    names = [f"yuloh-{os.getpid()}-{index}" for index in range(2)]
    if (
        not shutil.which("ip")
        or subprocess.run(["ip", "netns", "add", names[0]], capture_output=True).returncode
    ):
        pytest.skip("needs iproute2, and the right to make network namespaces")
    try:
        ip("netns", "add", names[1])
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", names[1])
        for name, address in zip(names, ADDRESSES, strict=True):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "wire")
            ip("-n", name, "link", "set", "wire", "up")
            ip("-n", name, "link", "set", "lo", "up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


@needs_mpi
def test_training_crosses_the_network(tmp_path, hosts):
    flags, tcp = ["--ips", ",".join(ADDRESSES)], {"UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "wire"}
    launchers = [
        start(tmp_path / name, flags, "data_parallel.py", prefix=["ip", "netns", "exec", name], **tcp)
        for name in hosts
    ]
    for status, output in map(finish, launchers):
        assert status == 0 and "followed for 20 steps" in output, output
    sent = subprocess.check_output(
        ["ip", "netns", "exec", hosts[1], "cat", "/sys/class/net/wire/statistics/tx_packets"]
    )
    assert int(sent) > 200  # far more than the launchers exchange
