"""Trains twice from checkpoints. In the first attempt, rank 1 is killed while it writes the second run's."""

import os
import signal
from pathlib import Path

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn

dist.init_parallel_env()
rank, is_first_attempt = dist.get_rank(), os.environ["PADDLE_RESTART_COUNT"] == "0"


def die_with_half_a_file(descriptor):
    os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
    os.kill(os.getpid(), signal.SIGKILL)


def train(folder):
    paddle.seed(0)
    with paddle.utils.unique_name.guard():
        net = nn.Sequential(nn.Linear(6, 9), nn.BatchNorm1D(9), nn.Tanh(), nn.Linear(9, 6))
        schedule = paddle.optimizer.lr.StepDecay(0.05, 2)
        model, optimizer, _ = dist.group_sharded_parallel(
            net, paddle.optimizer.AdamW(schedule, parameters=net.parameters()), "p_g_os"
        )
        state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "steps": 0}
    if Path(folder, "0.json").exists():
        dist.load_state_dict(state, folder)
        optimizer.set_state_dict(state["optimizer"])
        print(f"{folder} resumes after {state['steps']} steps")
    for step in range(state["steps"], 6):
        x = paddle.to_tensor(np.random.default_rng([step, rank]).standard_normal((5, 6), np.float32))
        (model(x) - x).square().mean().backward()
        optimizer.step()
        optimizer.clear_grad()
        schedule.step()
        if (folder, step, rank, is_first_attempt) == ("broken", 3, 1, True):
            os.fsync = die_with_half_a_file
        state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "steps": step + 1}
        dist.save_state_dict(state, folder, unique_id=0)
    return [tensor.numpy() for tensor in model.state_dict().values()]


for broken, unbroken in zip(train("broken"), train("unbroken"), strict=True):
    np.testing.assert_array_equal(broken, unbroken)
print("same weights")
