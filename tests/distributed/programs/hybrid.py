"""Trains one model under many layouts of the job's ranks, and checks each against a single process."""

import numpy as np
import paddle
import paddle.distributed as dist
from language_model import Spread, Whole, batches, counterparts, staged
from paddle.distributed import fleet
from paddle.distributed.fleet.utils import mix_precision_utils, sequence_parallel_utils

STEPS, BATCH, LIMIT = 20, 8, 0.3
VIRTUAL = {"num_virtual_pipeline_stages": 2, "seg_method": "layer:Block"}
LAYOUTS = {
    1: [{}, {"micro": 2}, {"micro": 2, "stages": VIRTUAL}],
    2: [
        {"dp": 2},
        {"dp": 2, "main_grad": True},
        {"dp": 2, "micro": 2},
        {"mp": 2},
        {"mp": 2, "sequence": True},
        {"sharding": 2},
        {"sharding": 2, "split": True, "main_grad": True, "scales": True},
        {"pp": 2, "micro": 4},
        {"pp": 2, "micro": 1, "scales": True, "stages": {"recompute_interval": 2}},
        {"pp": 2, "micro": 4, "stages": VIRTUAL, "delays": True},
    ],
    4: [
        {"dp": 4},
        {"mp": 4},
        {"sharding": 4},
        {"pp": 4, "micro": 4},
        {"dp": 2, "mp": 2},
        {"dp": 2, "pp": 2, "micro": 2},
        {"dp": 2, "sharding": 2, "split": True},
        {"sharding": 2, "mp": 2, "scales": True},
        {"sharding": 2, "pp": 2, "micro": 2, "main_grad": True},
        {"pp": 2, "mp": 2, "micro": 2, "sequence": True},
    ],
}


def optimizer_for(model):
    """Epsilon is large so that the steps depend on the gradients' scale, and so on the clipping."""
    schedule = paddle.optimizer.lr.ExponentialDecay(0.05, 0.95)
    decayed = [item.name for item in model.parameters() if item.ndim > 1]
    optimizer = paddle.optimizer.AdamW(
        schedule,
        epsilon=1e-2,
        parameters=model.parameters(),
        weight_decay=0.1,
        apply_decay_param_fun=decayed.__contains__,
        grad_clip=paddle.nn.ClipGradByGlobalNorm(LIMIT),
    )
    return optimizer, schedule


def weights_of(model):
    return {name: item.numpy() for name, item in model.named_parameters()}


def train_alone():
    paddle.seed(0)
    model, losses = Whole(), []
    start, (optimizer, schedule) = weights_of(model), optimizer_for(model)
    for batch in batches(STEPS, BATCH):
        (loss := model(*batch)).backward()
        assert sum(float(item.grad.square().sum()) for item in model.parameters()) > LIMIT**2
        optimizer.step()
        optimizer.clear_grad()
        schedule.step()
        losses.append(loss.item())
    return start, losses, weights_of(model), model(*batch).item()


def follow(dp=1, mp=1, pp=1, sharding=1, micro=0, stages=None, sequence=False, **switches):
    strategy, replicas = fleet.DistributedStrategy(), dp * sharding
    strategy.hybrid_configs = {
        "mp_degree": mp,
        "pp_degree": pp,
        "sharding_degree": sharding,
        "mp_configs": {"sync_param": False},  # it would hide copies that drift apart
        "pp_configs": {"delay_scale_loss": "delays" in switches},
    }
    strategy.hybrid_configs["sharding_configs"].split_param = "split" in switches
    if micro:
        strategy.pipeline_configs = {
            "accumulate_steps": micro,
            "micro_batch_size": BATCH // replicas // micro,
        }
    fleet.init(is_collective=True, strategy=strategy)
    groups = fleet.get_hybrid_communicate_group()
    replica = groups.get_data_parallel_rank() * sharding + groups.get_sharding_parallel_rank()
    net = staged(sequence, **stages or {}) if micro else Spread(sequence)
    for parameter, array in counterparts(net, START):
        # The wrapper must hand these to every other copy.
        if replica == 0 and (parameter.is_distributed or groups.get_model_parallel_rank() == 0):
            parameter.set_value(array)
    sequence_parallel_utils.register_sequence_parallel_allreduce_hooks(net, micro or 1, False)
    optimizer, schedule = optimizer_for(net)
    if "main_grad" in switches:
        mix_precision_utils.MixPrecisionLayer(net)
        optimizer = mix_precision_utils.MixPrecisionOptimizer(optimizer)
    model, optimizer = fleet.distributed_model(net), fleet.distributed_optimizer(optimizer)
    scaler = fleet.distributed_scaler(paddle.amp.GradScaler("scales" in switches, 1024.0))
    assert scaler.is_enable() == ("scales" in switches)
    losses = []
    for batch in batches(STEPS, BATCH):
        ids, gains, labels = (item.chunk(replicas)[replica] for item in batch)
        if micro:
            loss = model.train_batch([(ids, gains), labels], optimizer, schedule, scaler)
        else:
            scaler.scale(loss := model(ids, gains, labels)).backward()
            scaler.step(optimizer)
            scaler.update()
            optimizer.clear_grad()
            schedule.step()
        losses.append(loss.item())
    last = model.eval_batch([(ids, gains), labels], compute_loss=True) if micro else model(ids, gains, labels)
    losses = paddle.to_tensor([*losses, last.item()])
    if dist.is_initialized():
        dist.all_reduce(losses, dist.ReduceOp.AVG)
    np.testing.assert_allclose(losses.numpy(), [*LOSSES, LAST], rtol=0, atol=1e-4)
    for parameter, array in counterparts(net, END):
        np.testing.assert_allclose(parameter.numpy(), array, rtol=0, atol=1e-4, err_msg=parameter.name)
    moments = sum(item.size for key, item in optimizer.state_dict().items() if "moment1" in key)
    assert moments <= 1.15 / sharding * sum(item.size for item in net.parameters())
    return np.abs(losses.numpy() - [*LOSSES, LAST]).max()


START, LOSSES, END, LAST = train_alone()
for layout in LAYOUTS[dist.get_world_size()]:
    print(layout, end=" ", flush=True)
    print(f"differs by {follow(**layout):.1e}")
print("followed every layout")
