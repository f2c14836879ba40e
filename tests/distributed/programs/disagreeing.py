"""Each call has a group of its own, in which the ranks disagree. None may change its tensor."""

import numpy as np
import paddle
import paddle.distributed as dist

dist.init_parallel_env()
rank = dist.get_rank()
small, large, dtype = [3 + rank], [3 + 10**6 * rank], ("float32", "int32")[rank]
CALLS = [
    (small, "float32", lambda x, group: dist.all_reduce(x, group=group)),
    (large, "float32", lambda x, group: dist.all_reduce(x, group=group, sync_op=False).wait()),
    ([3], dtype, lambda x, group: dist.all_reduce(x, group=group)),
    ([3], "float32", lambda x, group: dist.all_reduce(x, rank, group)),
    ([3], dtype, lambda x, group: dist.broadcast(x, 0, group)),
    (large, "float32", lambda x, group: dist.broadcast(x, 1, group)),
    ([3], "float32", lambda x, group: dist.broadcast(x, rank, group)),
    (large, "float32", lambda x, group: dist.all_gather([], x, group)),
    (small, "float32", lambda x, group: dist.reduce_scatter(x, [x, x], group=group)),
    (small, "float32", lambda x, group: dist.alltoall([x, x], [x, x], group)),
    ([4], dtype, lambda x, group: dist.alltoall_single(x, x, group=group)),
    ([3], "float32", lambda x, group: dist.barrier(group) if rank else dist.all_reduce(x, group=group)),
    ([3], "float32", lambda x, group: dist.all_gather_object([], 1, group) if rank else dist.barrier(group)),
]
for shape, kind, call in CALLS:
    with np.testing.assert_raises_regex(ValueError, r"the ranks \[0, 1\] disagree"):
        call(x := paddle.full(shape, rank + 1, kind), dist.new_group())
    assert (x.numpy() == rank + 1).all()
if rank:
    dist.send(paddle.ones([3], dtype), 0)
else:
    with np.testing.assert_raises_regex(ValueError, "another dtype"):
        dist.recv(paddle.ones([3], dtype), 1)
net, group = paddle.nn.Linear(8, 8), dist.new_group()
dist.group_sharded_parallel(net, paddle.optimizer.SGD(parameters=net.parameters()), "p_g_os", group=group)
with np.testing.assert_raises_regex(ValueError, "disagree" if rank else "call get_all_parameters"):
    dist.barrier(group) if rank else print(net.weight)
dist.barrier()
print("all refused", flush=True)
dist.barrier()
