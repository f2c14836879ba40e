"""One of three processes that share only `gloo_barrier`. The last comes late, and leaves early."""

import sys
import time
from pathlib import Path

import numpy as np
import paddle.distributed as dist

dist.gloo_init_parallel_env(rank := int(sys.argv[2]), 3, sys.argv[1])
if rank == 2:
    time.sleep(0.3)
    Path("came").touch()
dist.gloo_barrier()
assert Path("came").exists()
if rank != 2:
    with np.testing.assert_raises_regex(RuntimeError, f"rank {2 - 2 * rank} did not come"):
        dist.gloo_barrier()
dist.gloo_release()
