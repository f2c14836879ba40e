"""One of the two ranks that distributed.py times. It writes its figures to FOLDER/RANK.json.

Usage: yuloh|paddle|torch FOLDER ROUNDS STEPS. A peer's first process starts the two ranks itself.
"""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from measure_training import CLASSES, WORKLOADS, networks


def start_ranks() -> None:
    endpoints = ["127.0.0.1:6170", "127.0.0.1:6171"]  # for Paddle, which has a network of its own
    shared = {"PADDLE_TRAINERS_NUM": "2", "PADDLE_TRAINER_ENDPOINTS": ",".join(endpoints)}
    shared |= {"PADDLE_DISTRI_BACKEND": "gloo", "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [
        subprocess.Popen(
            [sys.executable, *sys.argv],
            env=os.environ | shared | {"PADDLE_TRAINER_ID": str(rank), "PADDLE_CURRENT_ENDPOINT": endpoint},
        )
        for rank, endpoint in enumerate(endpoints)
    ]
    while None in (statuses := [rank.poll() for rank in ranks]) and not any(statuses):
        time.sleep(0.5)
    for rank in ranks:
        rank.kill()
    sys.exit(any(statuses))


def trainer(framework: Any, is_torch: bool, rank: int, wrap: Callable[[Any], Any]) -> Callable[[], None]:
    network, criterion = wrap(networks(framework.nn, is_torch)["resnet"]()), framework.nn.CrossEntropyLoss()
    tensor, random = framework.from_numpy if is_torch else framework.to_tensor, np.random.default_rng(rank)
    batch = random.standard_normal(WORKLOADS["resnet"][0], np.float32)
    x, labels = tensor(batch), tensor(random.integers(0, CLASSES, len(batch)))
    if is_torch:
        optimizer = framework.optim.AdamW(network.parameters(), 1e-3, fused=True)
    else:
        optimizer = framework.optimizer.AdamW(1e-3, parameters=network.parameters())

    def step() -> None:
        criterion(network(x), labels).backward()
        optimizer.step()
        optimizer.zero_grad() if is_torch else optimizer.clear_grad()

    return step


def seconds_each(action: Callable[[], Any], count: int, barrier: Callable[[], Any]) -> float:
    barrier()
    start = time.perf_counter()
    for _ in range(count):
        action()
    return (time.perf_counter() - start) / count


def traffic(group: Any, step: Callable[[], None]) -> dict[str, Any]:
    channel = group._channel
    with mock.patch.object(channel, "all_reduce", wraps=channel.all_reduce) as calls:
        step()

    def best(data: Any, count: int) -> float:
        return min(
            seconds_each(
                lambda: channel.all_reduce(data, "sum").wait(), count, lambda: channel.barrier().wait()
            )
            for _ in range(5)
        )

    small, large = np.zeros(1, np.float32), np.zeros(2**22, np.float32)
    messages = [call.args[0].nbytes for call in calls.call_args_list]
    return {"messages": messages, "latency": best(small, 100), "bandwidth": large.nbytes / best(large, 2)}


def measure(engine: str, folder: str, rounds: str, steps: str) -> None:
    framework, is_torch = importlib.import_module(engine), engine == "torch"
    distributed, rank = framework.distributed, int(os.environ["PADDLE_TRAINER_ID"])
    if is_torch:
        distributed.init_process_group("gloo", f"file://{folder}/store", world_size=2, rank=rank)
    else:
        group = distributed.init_parallel_env()
    wrap = framework.nn.parallel.DistributedDataParallel if is_torch else framework.DataParallel
    ways = {
        "apart": trainer(framework, is_torch, rank, lambda network: network),
        "together": trainer(framework, is_torch, rank, wrap),
    }
    for step in ways.values():
        seconds_each(step, 2, distributed.barrier)
    figures: dict[str, Any] = {way: [] for way in ways}
    for number in range(int(rounds)):
        for way in sorted(ways, reverse=bool(number % 2)):
            figures[way].append(seconds_each(ways[way], int(steps), distributed.barrier))
    if engine == "yuloh":
        figures |= traffic(group, ways["together"])
    Path(folder, f"{rank}.json").write_text(json.dumps(figures))
    distributed.barrier()
    if is_torch:
        distributed.destroy_process_group()


if __name__ == "__main__":
    measure(*sys.argv[1:]) if "PADDLE_TRAINER_ID" in os.environ else start_ranks()
