"""Jobs of real processes on this machine: how they start, fail and end."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.distributed.jobs import PROGRAMS, finish, needs_mpi, run, start

pytestmark = needs_mpi
EXEC = [sys.executable, "-m", "yuloh", "exec"]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def assert_all_gone(folder):
    pids = [pid for file in folder.glob("*.pids") for pid in file.stem.split()]
    deadline = time.monotonic() + 10
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert pids


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("raise", ["ZeroDivisionError", "Rank 1 exited with status 1"]),
        ("exit", ["rank 1 has exited"]),
        ("vanish", ["Rank 1 exited without ending MPI"]),
        ("never_join", ["Rank 1 exited before it joined"]),
        ("kill", ["Rank 1 was killed by SIGKILL"]),
        ("stall", ["These have stalled: rank 1."]),
    ],
)
def test_a_failure_ends_the_job_and_names_the_rank(tmp_path, how, words):
    status, output = run(tmp_path, 3, "failing.py", how, 1 if how == "stall" else 600)
    assert status == 1 and all(word in output for word in words), output
    assert_all_gone(tmp_path)


def test_a_killed_launcher_leaves_nothing_and_a_local_job_has_no_port(tmp_path):
    launcher = start(tmp_path, ["--nproc_per_node", 2], "failing.py", "stall", 600)
    assert launcher.stdout.readline() == "joined\n"
    if sys.platform == "linux":
        pids = [launcher.pid, *(file.stem.split()[0] for file in tmp_path.glob("*.pids"))]
        held = {
            os.readlink(link) for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir() if link.exists()
        }
        tables = [
            path for name in ("tcp", "tcp6", "udp", "udp6") if (path := Path("/proc/net", name)).exists()
        ]
        network = {
            f"socket:[{row.split()[9]}]" for path in tables for row in path.read_text().splitlines()[1:]
        }
        assert held and not held & network
    launcher.kill()
    finish(launcher)
    assert_all_gone(tmp_path)


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@pytest.mark.parametrize(
    ("how", "machines", "words"),
    [
        ("late", 1, "Rank 1 stalled before"),
        ("late", 2, "Rank 1 on 127.0.0.1 stalled before"),
        ("never_join", 2, "Rank 1 on 127.0.0.1 exited before"),
    ],
)
def test_a_rank_that_never_joins_ends_the_job(tmp_path, how, machines, words):
    flags = ["--nnodes", machines, "--master", free_address(), "--nproc_per_node", 2 // machines]
    variables = {"UCX_TLS": "self,sm", "PADDLE_PG_TIMEOUT": "500" if how == "late" else "600000"}
    launchers = [
        start(tmp_path, [*flags, "--rank", machine], "failing.py", how, 600, **variables)
        for machine in range(machines)
    ]
    for status, output in map(finish, launchers):
        assert status == 1 and words in output, output
    assert_all_gone(tmp_path)


def test_two_launchers_meet_and_restart_together(tmp_path):
    flags = ["--nnodes", 2, "--master", free_address(), "--max_restart", 1]
    no_network = {"UCX_TLS": "self,sm"}
    launchers = [
        start(
            tmp_path / str(machine),
            [*flags, "--rank", machine, "--nproc_per_node", 1 + machine],
            "failing.py",
            "kill",
            600,
            **no_network,
        )
        for machine in range(2)
    ]
    for status, output in map(finish, launchers):
        assert status == 0 and "Rank 1 on 127.0.0.1 was killed" in output and "total 3.0" in output, output


def test_spawn_returns_results_or_the_traceback():
    command = [*EXEC, PROGRAMS / "spawning.py"]
    assert subprocess.check_output(command, text=True, timeout=180) == "[3, 3]\n"
    failed = subprocess.run([*command, "fail"], capture_output=True, text=True, timeout=180)
    assert failed.returncode and "Rank 1 exited" in failed.stderr and "KeyError: 'lost'" in failed.stderr
    assert failed.stdout == "last words\n"


def test_paddles_module_and_plain_mpiexec_launch_too(tmp_path):
    if not (mpiexec := shutil.which("mpiexec.gforker", path=Path(sys.executable).parent)):
        pytest.skip("needs the mpich wheel")
    program, local = PROGRAMS / "data_parallel.py", os.environ | {"UCX_TLS": "self,sm"}
    for command in (
        [mpiexec, "-n", "2", *EXEC],
        [*EXEC, "-m", "paddle.distributed.launch", "--nproc_per_node=2"],
    ):
        assert "followed" in subprocess.check_output(
            [*command, program], cwd=tmp_path, env=local, text=True, timeout=180
        )


def test_the_launcher_takes_paddles_variables(tmp_path):
    status, output = finish(start(tmp_path, [], "collectives.py", PADDLE_NNODES="2"))
    assert status and "needs --master" in output


def test_processes_meet_at_a_barrier_without_a_launcher(tmp_path):
    command = [*EXEC, PROGRAMS / "meeting.py", free_address()]
    processes = [subprocess.Popen([*command, rank], cwd=tmp_path) for rank in "210"]
    assert [finish(process)[0] for process in processes] == [0, 0, 0]


def test_a_world_of_another_size_is_an_error():
    command = [*EXEC, "-c", "import paddle; paddle.distributed.init_parallel_env()"]
    variables = os.environ | {"PADDLE_TRAINERS_NUM": "2", "PADDLE_LOCAL_SIZE": "2"}
    failed = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=180)
    assert "the job has 2 ranks, but MPI finds 1" in failed.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--run_mode", "ps"], "only collective mode"),
        (["--nnodes", "2"], "needs --master"),
        (["--nnodes", "2:4"], "one number"),
    ],
)
def test_bad_flags(tmp_path, flags, words):
    status, output = finish(start(tmp_path, flags, "collectives.py"))
    assert status and words in output
