"""Checks every operation against NumPy. Each rank can work out what the others hold."""

import functools
import itertools
import warnings

import numpy as np
import paddle
import paddle.distributed as dist

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64"]
DTYPES += ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
OPS = {
    dist.ReduceOp.SUM: np.add,
    dist.ReduceOp.PROD: np.multiply,
    dist.ReduceOp.MAX: np.maximum,
    dist.ReduceOp.MIN: np.minimum,
}


def check(group, dtype, shape):
    ranks, me = group.ranks, dist.get_rank()
    root, place = ranks[-1], group.rank

    def array(source, target=0):
        return (
            np.random.default_rng([source, target])
            .integers(0, 3, shape)
            .astype("bool" if dtype == "bool" else "int8")
        )

    def own(target=0):
        return paddle.to_tensor(array(me, target)).astype(dtype)

    def same(tensors, arrays):
        for tensor, expected in zip(tensors, arrays, strict=True):
            assert (tensor.dtype, tuple(tensor.shape)) == (getattr(paddle, dtype), np.shape(expected))
            np.testing.assert_array_equal(tensor.astype("complex128").numpy(), expected)

    for op, function in list(OPS.items())[: 2 if "complex" in dtype else 4]:
        total = functools.reduce(function, map(array, ranks))
        dist.all_reduce(first := own(), op, group)
        dist.reduce(second := own(), root, op, group, sync_op=False).wait()
        dist.reduce_scatter(third := own(), [*map(own, ranks)], op, group)
        mine = functools.reduce(function, [array(rank, me) for rank in ranks])
        same([first, second, third], [total, total if me == root else array(me), mine])
    dist.broadcast(first := own(), root, group)
    dist.scatter(second := own(), [*map(own, ranks)] if me == root else None, root, group)
    same([first, second], [array(root), array(root, me)])
    dist.all_gather(found := [], own(), group)
    same(found, map(array, ranks))
    dist.gather(own(), found := [], root, group)
    same(found, map(array, ranks if me == root else []))
    dist.alltoall(found := [], [*map(own, ranks)], group)
    same(found, [array(rank, me) for rank in ranks])
    dist.alltoall_single(
        out := paddle.stack([own()] * len(ranks)), paddle.stack([*map(own, ranks)]), group=group
    )
    same([out], [np.stack([array(rank, me) for rank in ranks])])
    before, after = ranks[place - 1], ranks[(place + 1) % len(ranks)]
    pair = [dist.P2POp(dist.isend, own(), after, group), dist.P2POp(dist.irecv, out := own(1), before, group)]
    for task in dist.batch_isend_irecv(pair):
        task.wait()
    same([out], [array(before)])


def check_the_rest(rank, size):
    dist.all_reduce(mean := paddle.to_tensor([float(rank)]), dist.ReduceOp.AVG)
    assert mean.item() == (size - 1) / 2
    matrix = paddle.ones([3, 2])
    dist.all_reduce(matrix[:, 1])
    assert matrix.tolist() == [[1, size]] * 3
    out = paddle.zeros([size * rank, 2])
    rows = [*range(size)]
    dist.alltoall_single(out, paddle.full([sum(rows), 2], float(rank)), rows, [rank] * size)
    assert out[:, 0].tolist() == np.repeat(rows, rank).tolist()
    dist.all_gather_object(found := [], {"rank": "x" * rank})
    assert found == [{"rank": "x" * other} for other in rows]
    dist.broadcast_object_list(found := [rank], 1)
    dist.scatter_object_list(mine := [], [[other] for other in rows] if rank == 0 else None)
    assert (found, mine) == ([1], [[rank]])
    if rank == 0:
        dist.send_object_list(["hello"], 1)
        dist.send(paddle.ones([2]), 1)
    elif rank == 1:
        dist.recv_object_list(found, 0)
        assert found == ["hello"]
        try:
            dist.recv(paddle.ones([3]), 0)
        except ValueError as error:
            found = str(error)
        assert "sent 8 bytes" in found


everyone = dist.init_parallel_env()
odd = dist.new_group(everyone.ranks[1::2])
for group, dtype, shape in itertools.product([everyone, odd], DTYPES, [(2, 3), (), (0, 2)]):
    if group.is_member():
        check(group, dtype, shape)
with warnings.catch_warnings(record=True) as caught:
    dist.barrier(odd)
assert len(caught) == (not odd.is_member())
check_the_rest(dist.get_rank(), dist.get_world_size())
dist.barrier()
print(f"checked {dist.get_world_size()} ranks")
