"""Rank 1 fails as the argument says, in the first attempt. Each rank records its own pid and a child's."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import paddle
import paddle.distributed as dist

how, rank = sys.argv[1], dist.get_rank()
fails = rank == 1 and os.environ["PADDLE_RESTART_COUNT"] == "0"
child = subprocess.Popen(["sleep", "600"])
Path(f"{os.getpid()} {child.pid}.pids").touch()
if fails and how == "never_join":
    sys.exit()
if fails and how == "late":
    time.sleep(600)
dist.init_parallel_env()
os.environ["PADDLE_PG_TIMEOUT"] = f"{sys.argv[2]}000"  # only now, as the ranks may be slow to start
dist.barrier()
group = dist.new_group()
print("joined")
if fails:
    {
        "raise": lambda: 1 / 0,
        "exit": lambda: sys.exit(3),
        "vanish": lambda: os._exit(0),
        "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "stall": lambda: time.sleep(600),
    }[how]()
dist.all_reduce(total := paddle.ones([1]), group=group)
print(f"total {total.item()}")
