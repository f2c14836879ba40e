"""A pipeline and its optimizer, saved in two stages, go on alike in other layouts and in one process.

Every stage calls its first layer linear_0, so the optimizer's own keys do not tell the stages apart.
"""

import sys

import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet.meta_parallel import LayerDesc, PipelineLayer, SharedLayerDesc

x = paddle.linspace(-1, 1, 16).reshape([4, 4])


def build(**degrees):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs, strategy.pipeline_configs = (
        degrees,
        {"accumulate_steps": 2, "micro_batch_size": 2},
    )
    fleet.init(is_collective=True, strategy=strategy)
    tied = SharedLayerDesc("tied", nn.Linear, in_features=4, out_features=4, bias_attr=False)
    layers = [tied, *(LayerDesc(nn.Linear, 4, 4) for _ in range(4)), tied]
    net = PipelineLayer(
        layers, topology=fleet.get_hybrid_communicate_group().topology(), loss_fn=nn.MSELoss()
    )
    rate = paddle.optimizer.lr.StepDecay(0.05, 1, 0.8)
    optimizer = paddle.optimizer.Adam(rate, parameters=net.parameters())
    return fleet.distributed_model(net), fleet.distributed_optimizer(optimizer), rate


def train(model, optimizer, rate):
    return [model.train_batch([x, -x], optimizer, rate).item() for _ in range(3)][-1]


if sys.argv[1] == "save":
    paddle.seed(dist.get_rank())
    train(*(parts := build(pp_degree=2)))
    dist.save_state_dict({"model": parts[0].state_dict(), "optimizer": parts[1].state_dict()}, "staged")
    dist.save_state_dict({"loss": train(*parts)}, "expected")
for degrees in [{"pp_degree": 2}, {}, {"sharding_degree": 2}] if dist.get_world_size() > 1 else [{}]:
    model, optimizer, rate = build(**degrees)
    dist.load_state_dict(
        state := {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, "staged"
    )
    optimizer.set_state_dict(state["optimizer"])
    assert abs(train(model, optimizer, rate) - dist.load_merged_state_dict("expected")["loss"]) < 1e-5, (
        degrees
    )
print("restaged")
