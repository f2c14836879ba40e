"""Spawns two ranks and prints what they return. With an argument, rank 1 raises."""

import sys

import paddle
import paddle.distributed as dist


def total(fails):
    dist.init_parallel_env()
    if fails and dist.get_rank() == 1:
        print("last words")
        raise KeyError("lost")
    dist.all_reduce(value := paddle.to_tensor(dist.get_rank() + 1))
    return value.item()


if __name__ == "__main__":
    print([queue.get() for queue in dist.spawn(total, [len(sys.argv) > 1], 2).return_queues])
