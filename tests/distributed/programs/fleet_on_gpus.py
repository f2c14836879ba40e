"""Fleet's exchanges on the GPU shim, with a stand-in for NCCL, beside a whole model on the CPU."""

import copy
import sys
from pathlib import Path

import numpy as np
import paddle
import paddle.distributed as dist
from paddle.distributed import fleet

sys.path.insert(0, str(Path(__file__).parents[3]))
from tests.gpu import nccl_stand_in as nccl

nccl.install(dist.get_rank)


def optimizer_for(net):
    clip = paddle.nn.ClipGradByGlobalNorm(0.1)
    return paddle.optimizer.Momentum(0.5, parameters=net.parameters(), grad_clip=clip)


for configs in (
    {"sharding_degree": 2},
    {"sharding_degree": 2, "sharding_configs": {"split_param": True}},
    {"pp_degree": 2},
):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = configs
    fleet.init(is_collective=True, strategy=strategy)
    paddle.set_device("cpu")
    paddle.seed(0)
    whole = paddle.nn.Sequential(paddle.nn.Linear(3, 3), paddle.nn.Linear(3, 3))
    layers, theirs = [*copy.deepcopy(whole).to("gpu:0")], optimizer_for(whole)
    for _ in range(2):
        (expected := whole(paddle.ones([1, 3])).mean()).backward()
        theirs.step()
        theirs.clear_grad()
    paddle.set_device("gpu:0")
    net = fleet.meta_parallel.PipelineLayer(
        layers, configs.get("pp_degree", 1), loss_fn=lambda x, _: x.mean()
    )
    model, ours = fleet.distributed_model(net), fleet.distributed_optimizer(optimizer_for(net))
    for _ in range(2):
        loss = model.train_batch([paddle.ones([1, 3]), None], ours)
    np.testing.assert_allclose(loss.item(), expected.item(), atol=1e-6)
    for name, parameter in net.state_dict().items():
        assert parameter.place.is_gpu_place()
        np.testing.assert_allclose(parameter.numpy(), whole.state_dict()[name].numpy(), atol=1e-6)
    if "sharding_degree" in configs:
        assert fleet.get_hybrid_communicate_group().get_sharding_parallel_group().backend == "NCCL"
print("followed on the shim")
