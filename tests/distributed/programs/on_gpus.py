"""Collectives and training on the GPU shim, with a stand-in for NCCL."""

import copy
import sys
import warnings
from pathlib import Path

import numpy as np
import paddle
import paddle.distributed as dist

sys.path.insert(0, str(Path(__file__).parents[3]))
from tests.gpu import nccl_stand_in as nccl

dist.init_parallel_env()
rank, size = dist.get_rank(), dist.get_world_size()
bus = [rank]
gpu = nccl.install(lambda: bus[0])


def check(dtype, shape, group=None, place="gpu:0"):
    def array(source, target=0):
        return np.random.default_rng([source, target]).integers(0, 3, shape).astype(dtype)

    def own(target=0):
        return paddle.to_tensor(array(rank, target), place=place)

    def same(tensors, arrays):
        for tensor, expected in zip(tensors, arrays, strict=True):
            assert tensor.place.is_gpu_place() == (place != "cpu")
            np.testing.assert_array_equal(tensor.numpy(), np.asarray(expected, dtype), strict=True)

    ranks = range(size)
    dist.all_reduce(total := own(), group=group)
    dist.reduce(product := own(), 1, dist.ReduceOp.PROD, group, sync_op=False).wait()
    dist.reduce_scatter(part := own(), [*map(own, ranks)], group=group)
    expected = np.prod([*map(array, ranks)], 0) if rank == 1 else array(rank)
    same([total, product, part], [sum(map(array, ranks)), expected, sum(array(by, rank) for by in ranks)])
    dist.broadcast(first := own(), 1, group)
    dist.scatter(second := own(), [*map(own, ranks)], 1, group)
    same([first, second], [array(1), array(1, rank)])
    dist.all_gather(found := [], own(), group)
    same(found, map(array, ranks))
    dist.gather(own(), found := [], 1, group)
    same(found, map(array, ranks if rank == 1 else []))
    dist.alltoall(found := [], [*map(own, ranks)], group)
    same(found, [array(by, rank) for by in ranks])
    sending = dist.isend(own(), (rank + 1) % size, group)
    dist.recv(out := own(1), (rank - 1) % size, group)
    sending.wait()
    same([out], [array((rank - 1) % size)])


def follow(level):
    net = paddle.nn.Linear(5, 3)
    ours = paddle.optimizer.Momentum(0.1, parameters=net.to("gpu:0").parameters())
    model, ours = (
        dist.group_sharded_parallel(net, ours, level)[:2] if level else (paddle.DataParallel(net), ours)
    )
    whole = copy.deepcopy(net).to("cpu")
    theirs = paddle.optimizer.Momentum(0.1, parameters=whole.parameters())
    for batch in np.random.default_rng(0).standard_normal((3, size, 4, 5), np.float32):
        model(paddle.to_tensor(batch[rank], place="gpu:0")).square().mean().backward()
        whole(paddle.to_tensor(batch)).square().mean().backward()
        for each in (ours, theirs):
            each.step()
            each.clear_grad()
    dist.save_state_dict({"model": model.state_dict(), "optimizer": ours.state_dict()}, "saved")
    dist.load_state_dict({"model": model.state_dict(), "optimizer": ours.state_dict()}, "saved")
    np.testing.assert_allclose(net.weight.numpy(), whole.weight.numpy(), atol=1e-5)
    assert net.weight.place.is_gpu_place()


for dtype in ("float32", "int64", "bool", "int16", "complex64"):
    check(dtype, (2, 3))
check("float32", (0, 3))
assert len(nccl.calls) == 7 and dist.get_backend() == "NCCL", nccl.calls
waits = gpu.queue.waits
dist.all_reduce(mean := paddle.to_tensor([float(rank)] * 6, place="gpu:0"), dist.ReduceOp.AVG)
assert gpu.queue.waits == waits and mean.tolist() == [(size - 1) / 2] * 6
for level in (None, "os_g", "p_g_os"):
    follow(level)

# Each of these leaves the tensors to MPI.
before = nccl.calls.total()
check("float32", (2, 3), place="gpu:0" if rank else "cpu")
check("float32", (2, 3), dist.new_group(backend="gloo"))
for words in ("share a GPU", "does not find it"):
    bus[0], nccl.available = 0, words == "share a GPU"
    with warnings.catch_warnings(record=True) as caught:
        check("float32", (2, 3), dist.new_group())
    assert [words in str(warning.message) for warning in caught] == [True]
assert nccl.calls.total() == before
print("checked")
