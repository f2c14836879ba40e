"""Saves each kind of state, or loads what another number of ranks saved and goes on training."""

import sys
import warnings

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet.meta_optimizers.dygraph_optimizer import dygraph_sharding_optimizer as stage_1
from paddle.distributed.fleet.meta_parallel import ColumnParallelLinear, RowParallelLinear

dist.init_parallel_env()
saves, rank, size = sys.argv[1] == "save", dist.get_rank(), dist.get_world_size()
x = paddle.to_tensor(np.random.default_rng(0).standard_normal((5, 7), np.float32))
WEIGHTS = [
    np.random.default_rng(1).standard_normal(shape, np.float32) for shape in [(7, 8), (8,), (8, 7), (7,)]
]


def split_into(**degrees):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {"dp_degree": -1, **degrees}
    fleet.init(is_collective=True, strategy=strategy)
    return fleet.get_hybrid_communicate_group()


def build(how, groups=None):
    is_split = groups and groups.get_model_parallel_world_size() > 1
    ends = [nn.Linear(7, 8), nn.Linear(8, 7)]
    if is_split:
        ends[0] = ColumnParallelLinear(7, 8, has_bias=True, gather_output=False)
        ends[1] = RowParallelLinear(8, 7, input_is_parallel=True)
    net = nn.Sequential(ends[0], nn.Tanh(), ends[1])
    for number, (param, whole) in enumerate(zip(net.parameters(), WEIGHTS, strict=True)):
        if param.is_distributed:
            parts = np.split(whole, groups.get_model_parallel_world_size(), param.split_axis)
            whole = parts[groups.get_model_parallel_rank()]
        param.name = f"weight_{number}"
        param.set_value(whole)
    clip = nn.ClipGradByGlobalNorm(0.5)
    optimizer = paddle.optimizer.AdamW(0.1, parameters=net.parameters(), grad_clip=clip)
    if how in ("os", "os_g", "p_g_os"):
        return dist.group_sharded_parallel(
            net, optimizer, how, group=groups and groups.get_data_parallel_group()
        )[:2]
    if how in ("V1", "V2"):
        return net, getattr(stage_1, "DygraphShardingOptimizer" + "V2" * (how == "V2"))(optimizer, groups)
    return net, fleet.distributed_optimizer(optimizer) if is_split else optimizer


def train(model, optimizer, steps):
    for _ in range(steps):
        (loss := (model(x) - x).square().mean()).backward()
        optimizer.step()
        optimizer.clear_grad()
    return loss.item()


def save(folder, *how):
    with paddle.utils.unique_name.guard():
        train(*(pair := build(*how)), 2)
        dist.save_state_dict({"model": pair[0].state_dict(), "optimizer": pair[1].state_dict()}, folder)


def load(folder, *how):
    with paddle.utils.unique_name.guard():
        model, optimizer = build(*how)
        dist.load_state_dict(
            state := {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, folder
        )
        optimizer.set_state_dict(state["optimizer"])
    assert abs(train(model, optimizer, 3) - expected) < 1e-4, (folder, how)


def check_stages():
    """Ranks have different keys, as in a pipeline, and different values under one."""
    layers = range(rank * 4 // size, (rank + 1) * 4 // size)
    state = {f"layer {at}": paddle.full([2], float(at) * saves) for at in layers}
    state["own"] = paddle.full([2], float(rank) * saves)
    if saves:
        dist.save_state_dict(state, "stages")
        dist.load_state_dict(again := {"own": paddle.zeros([2])}, "stages")
        assert again["own"].tolist() == [rank] * 2
        return
    with np.testing.assert_raises_regex(KeyError, "lacks .'absent'."):  # on every rank, and none changes
        dist.load_state_dict(state | ({"absent": 0} if rank else {}), "stages")
    assert not any(tensor.sum() for tensor in state.values())
    with np.testing.assert_raises_regex(ValueError, "different parameters"):
        dist.load_state_dict({"own": paddle.create_parameter([2], "float32")}, "stages")
    with warnings.catch_warnings(record=True) as caught:
        dist.load_state_dict(state, "stages")
    assert "['own']" in str(caught[0].message)
    assert [tensor[0] for tensor in state.values()] == [*layers, 0]


expected = train(*build(None), 5)
FOLDERS = ["None", "os_g", "p_g_os", "V1", "V2", "split", "split and sharded"]
check_stages()
if saves:
    for how in (None, "os_g", "p_g_os"):
        save(str(how), how)
    groups = split_into(sharding_degree=size)
    for how in ("V1", "V2"):
        save(how, how, groups)
        load(how, None)
    save("split", None, split_into(mp_degree=size))
    save("split and sharded", "p_g_os", split_into(mp_degree=2))
else:
    for degrees, hows in [
        ({}, (None, "os", "p_g_os")),
        ({"sharding_degree": 2}, ("V1", "V2")),
        ({"mp_degree": 2}, [None]),
    ]:
        groups = split_into(**degrees)
        for folder in FOLDERS:
            for how in hows:
                load(folder, how, groups)
print("done")
