"""The launcher's command line, and its ranks' logs."""

from __future__ import annotations

import argparse
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NoReturn

from ..._engine.ranks.launcher import Job, JobError, run_job
from ...device import cuda

_PARAMETER_SERVER = ("--servers", "--trainers", "--trainer_num", "--server_num", "--gloo_port", "--with_gloo")
_AUTO_PARALLEL = ("--auto_parallel_config", "--auto_cluster_config", "--auto_tuner_json")
# As in Paddle, PADDLE_NNODES gives the default of --nnodes, and so on.
_FROM_VARIABLES = ["master", "nnodes", "nproc_per_node", "devices", "ips", "start_port", "rank", "job_id"]
_FROM_VARIABLES += ["max_restart", "log_dir", "log_overwrite", "run_mode"]
_TAIL_BYTES = 4000


def launch() -> NoReturn:
    """Run the job that the command line describes, and exit with 0 if all its ranks succeed."""
    sys.exit(main(sys.argv[1:], dict(os.environ)))


def main(argv: Sequence[str], environment: dict[str, str]) -> int:
    parser = _parser()
    given = {name: environment.get(f"PADDLE_{name.upper()}") for name in _FROM_VARIABLES}
    parser.set_defaults(**{name: text for name, text in given.items() if text})
    options = parser.parse_args(argv)
    try:
        job = _job(options)
        logs = _Logs(Path(options.log_dir), options.log_overwrite.lower() in ("true", "1"))
    except (ValueError, OSError) as error:
        parser.error(str(error))
    is_python = options.script.endswith((".py", ".pyc")) or not os.access(options.script, os.X_OK)
    command = [
        *[sys.executable, "-u"] * is_python,
        os.path.abspath(options.script) if not is_python else options.script,
        *options.arguments,
    ]

    def start(local: int, variables: dict[str, str], pmi: socket.socket) -> subprocess.Popen[bytes]:
        with logs.open(local) as log:
            return subprocess.Popen(
                command,
                env=environment | variables | {"PMI_FD": str(pmi.fileno())},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[pmi.fileno()],
                start_new_session=True,
            )

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        run_job(job, start, logs.show, _say)
    except (JobError, OSError) as error:
        if local := getattr(error, "local_rank", None):
            _say(f"{logs.path(local)} ends:\n{logs.tail(local)}")
        _say(str(error))
        return 1
    return 0


def _say(text: str) -> None:
    print(f"launch: {text}", file=sys.stderr, flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "yuloh launch", description="Run a script as the ranks of a job.", allow_abbrev=False
    )
    add = parser.add_argument
    add(
        "--nproc_per_node", type=int, metavar="N", help="ranks on this machine (default: one for each device)"
    )
    add(
        "--devices", "--gpus", "--selected_gpus", metavar="0,1", help="the GPUs to use (default: all, if any)"
    )
    add("--nnodes", default=None, metavar="N", help="machines, each of which starts its own launcher")
    add("--master", metavar="HOST:PORT", help="where the launchers meet")
    add("--ips", metavar="HOST,HOST", help="the machines; the first is the master, at --start_port")
    add("--start_port", type=int, default=6070, metavar="PORT")
    add("--rank", type=int, default=-1, metavar="N", help="this machine's number (default: any)")
    add("--job_id", default="default", metavar="NAME", help="every launcher must give the same")
    add("--max_restart", type=int, default=0, metavar="N", help="how often to start again after a failure")
    add("--log_dir", default="log", metavar="DIR", help="for each rank's workerlog.N (default: log)")
    add("--log_overwrite", default="False", metavar="BOOL", help="empty the logs first")
    add("--run_mode", default="collective", help="collective is the only mode")
    add("--log_level", "--enable_gpu_log", "--elastic_level", "--elastic_timeout", help=argparse.SUPPRESS)
    add(*_PARAMETER_SERVER, dest="parameter_server", help=argparse.SUPPRESS)
    add(*_AUTO_PARALLEL, dest="auto_parallel", help=argparse.SUPPRESS)
    add("script", metavar="SCRIPT")
    add("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    return parser


def _job(options: argparse.Namespace) -> Job:
    if options.run_mode != "collective" or options.parameter_server or options.auto_parallel:
        raise ValueError("yuloh has only collective mode: no parameter servers, and no auto-parallel API.")
    if not os.path.isfile(options.script):
        raise ValueError(f"the script {options.script} does not exist.")
    hosts = options.ips.split(",") if options.ips else []
    if not (count := options.nnodes or str(len(hosts) or 1)).isdecimal() or not int(count):
        raise ValueError(f"--nnodes is {count!r}, but must be one number. A job cannot change its size.")
    machines, machine, master = int(count), options.rank, (hosts[0], options.start_port) if hosts else None
    if options.master:
        host, _, port = options.master.removeprefix("http://").rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
            raise ValueError(f"--master is {options.master!r}, but must be HOST:PORT.")
        master = host, int(port)
    if machine < 0 and len(own := [index for index, host in enumerate(hosts) if _is_own(host)]) == 1:
        machine = own[0]
    if machine >= machines or options.max_restart < 0:
        raise ValueError(
            f"--rank must be below the number of machines, {machines}, and --max_restart at least 0."
        )
    devices = options.devices.split(",") if options.devices else [*map(str, range(cuda.device_count()))]
    if not all(map(str.isdecimal, devices)):
        raise ValueError(f"--devices is {options.devices!r}, but must be numbers such as 0,1.")
    ranks = (len(devices) or 1) if options.nproc_per_node is None else options.nproc_per_node
    if ranks < 1 or (options.devices and ranks > len(devices)):
        raise ValueError(
            f"--nproc_per_node is {ranks}, but must be at least 1, and no more than --devices lists."
        )
    return Job(
        ranks,
        devices if ranks <= len(devices) else (),
        machines,
        machine,
        master,
        options.job_id,
        options.max_restart,
        options.start_port,
    )


def _is_own(host: str) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((host, 0))
        except OSError:
            return False
    return True


class _Logs:
    """A file for each rank. The first one's is also shown as it grows."""

    def __init__(self, folder: Path, overwrites: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._overwrites = folder, overwrites
        self._starts: dict[int, int] = {}  # where each rank's latest attempt begins
        self._shown: int | None = None

    def path(self, local: int) -> Path:
        return self._folder / f"workerlog.{local}"

    def open(self, local: int) -> IO[bytes]:
        if self._overwrites and local not in self._starts:
            self.path(local).write_bytes(b"")
        log = self.path(local).open("ab")
        self._starts[local] = log.tell()
        self._shown = self._starts[0] if self._shown is None else self._shown
        return log

    def _from(self, local: int, start: int) -> bytes:
        try:
            with self.path(local).open("rb") as log:
                log.seek(start)
                return log.read()
        except OSError:  # the job may clear its own output folder
            return b""

    def show(self) -> None:
        if self._shown is not None and (new := self._from(0, self._shown)):
            self._shown += len(new)
            sys.stdout.buffer.write(new)
            sys.stdout.buffer.flush()

    def tail(self, local: int) -> str:
        return self._from(local, self._starts[local])[-_TAIL_BYTES:].decode(errors="replace")
