"""Fleet's pieces that a loss curve does not show. It runs alone, and as two ranks."""

import copy

import numpy as np
import paddle
import paddle.distributed as dist
import pytest
from paddle import nn
from paddle.distributed import fleet, stream
from paddle.distributed.fleet import meta_parallel as parallel
from paddle.distributed.fleet.recompute import recompute_sequential
from paddle.distributed.fleet.utils import mix_precision_utils, recompute

rank, size = dist.get_rank(), dist.get_world_size()
same = np.testing.assert_array_equal


def start(axis, micro_batches=1, **configs):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {f"{axis}_degree": size, **configs}
    strategy.pipeline_configs = {"accumulate_steps": micro_batches}
    strategy.tensor_parallel_configs = {"tensor_init_seed": 7}
    fleet.init(is_collective=True, strategy=strategy)
    return fleet.get_hybrid_communicate_group()


def everyones(tensor):
    dist.all_gather(
        found := [], tensor, fleet.get_hybrid_communicate_group()._group("data", "pipe", "sharding", "model")
    )
    return np.stack([item.numpy() for item in found])


def check_streams():
    group = start("mp").get_model_parallel_group()
    table = np.arange(size * size * 2, dtype=np.float32).reshape(size, size, 2)
    own = paddle.to_tensor(table[rank])
    task = stream.all_gather(out := paddle.empty([size * size, 2]), own, group, sync_op=False)
    task.wait()
    same(out, table.reshape(-1, 2))
    stream.reduce_scatter(out := paddle.empty([1, 2]), own, group=group, use_calc_stream=True)
    same(out, table.sum(0)[[rank]])
    stream.alltoall(out := paddle.empty([size, 2]), own, group)
    same(out, table[:, rank])
    stream.scatter(out := paddle.empty([2]), own, size - 1, group)
    same(out, table[-1, rank])
    rows = paddle.full([size * (rank + 1)], rank)
    out = paddle.empty([sum(range(size + 1))])
    stream.alltoall_single(out, rows, [*range(1, size + 1)], [rank + 1] * size, group)
    same(out, np.repeat(range(size), range(1, size + 1)))
    group.process_group.all_gather(own, out := paddle.empty([size * size, 2])).wait()
    same(out, table.reshape(-1, 2))
    with pytest.raises(ValueError, match="does not hold"):
        stream.all_gather(paddle.empty([1]), own, group)
    with pytest.raises(RuntimeError, match="needs sync_op"):
        stream.all_reduce(own, group=group, sync_op=False, use_calc_stream=True)


def check_random_numbers():
    start("mp")
    parallel.model_parallel_random_seed(7)
    tracker = parallel.get_rng_state_tracker()
    assert len(np.unique(everyones(parallel.ColumnParallelLinear(4, 4).weight), axis=0)) == size
    assert len(np.unique(everyones(paddle.rand([4])), axis=0)) == 1

    def drops(x):
        with tracker.rng_state():
            return nn.functional.dropout(x)

    x = paddle.ones([64]).requires_grad_()
    out, later = recompute(drops, x), tracker.get_states_tracker()
    out.sum().backward()
    same(x.grad, out.numpy())
    assert tracker.get_states_tracker() == later and not np.array_equal(drops(x).numpy(), out.numpy())


def check_recomputed_segments():
    net, calls = nn.Sequential(*(nn.Linear(2, 2) for _ in range(5))), []
    twin, x = copy.deepcopy(net), paddle.rand([3, 2])
    for index, layer in enumerate(net):
        layer.register_forward_pre_hook(lambda *_, index=index: calls.append(index))
    with pytest.raises(ValueError, match="one input, but 2"):
        recompute_sequential({"segments": 2}, net, x, x)
    (recompute_sequential({"segments": 2}, net, x) + twin(x)).sum().backward()
    same(net[0].weight.grad, twin[0].weight.grad)
    assert calls == [0, 1, 2, 3, 4, 0, 1]


def check_tensor_parallel():
    start("mp")
    net = nn.Sequential(parallel.VocabParallelEmbedding(6, 2), nn.Linear(2, 2))
    model = fleet.distributed_model(net)
    out = model(paddle.arange(rank + 2) + rank)  # the first rank's input counts, and even its shape
    same(out.numpy(), net(paddle.arange(2)).numpy())
    optimizer = fleet.distributed_optimizer(paddle.optimizer.Adam(0.1, parameters=net.parameters()))
    (out * (1 - 2 * rank)).sum().backward()
    optimizer.step()
    assert len(np.unique(everyones(net[1].bias), axis=0)) == 1
    assert len(np.unique(everyones(net[1].weight), axis=0)) == size  # sync_param_name does not match it
    with pytest.raises((ValueError, IndexError)):
        net(paddle.to_tensor([6]))
    with pytest.raises(ValueError, match="Labels must be from 0"):
        parallel.ParallelCrossEntropy()(paddle.ones([1, 3]), paddle.to_tensor([3 * size]))


def check_overflow_and_half_precision():
    start("sharding")
    net = nn.Linear(2, 2, nn.initializer.Constant(1))
    optimizer = paddle.optimizer.SGD(1.0, net.parameters())
    paddle.amp.decorate(net, optimizer, "O2", "bfloat16")
    mix_precision_utils.MixPrecisionLayer(net, "bfloat16")
    optimizer = fleet.distributed_optimizer(mix_precision_utils.MixPrecisionOptimizer(optimizer))
    scaler = fleet.distributed_scaler(paddle.amp.GradScaler(init_loss_scaling=4.0))
    for values in ([np.inf if rank == 0 else 1], [256, 1, -256]):  # bfloat16 cannot hold 257
        for value in values:
            scaler.scale(net(paddle.full([1, 2], value, "bfloat16")).sum()).backward()
        assert net.weight.grad is None and net.weight.main_grad.dtype == paddle.float32
        scaler.step(optimizer)
        scaler.update()
        optimizer.clear_grad()
    same(net.weight.astype("float32").numpy(), 0)
    assert scaler.state_dict()["scale"] == 2


def check_resuming():
    """Groups keep their own settings, and a shard's state carries on exactly."""
    for splits in (False, True):
        start("sharding", sharding_configs={"split_param": splits})

        def build(is_sharded):
            paddle.seed(0)
            with paddle.utils.unique_name.guard():
                net = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 1))
            clip = nn.ClipGradByGlobalNorm(0.1)
            groups = [
                {"params": net[0].parameters(), "learning_rate": 0.5, "grad_clip": clip},
                {"params": net[1].parameters()},
            ]
            optimizer = paddle.optimizer.Momentum(0.1, parameters=groups, weight_decay=0.1)
            return net, fleet.distributed_optimizer(optimizer) if is_sharded else optimizer

        def train(net, optimizer, steps):
            for _ in range(steps):
                (loss := net(paddle.ones([1, 3])).square().sum()).backward()
                optimizer.minimize(loss)
                optimizer.clear_grad()
            return np.concatenate([item.numpy().ravel() for item in net.parameters()])

        first, second = build(True), build(True)
        train(*first, 2)
        for resumed, saved in zip(second, first, strict=True):
            resumed.set_state_dict(saved.state_dict())
        np.testing.assert_allclose(train(*second, 2), train(*build(False), 4), atol=1e-6)


def check_pipeline():
    start("pp", 2)
    stages = [nn.Linear(1, 1, nn.initializer.Constant(1)), lambda x: {"x": x, "again": x, "count": len(x)}]
    stages += [lambda given: given["x"].scale_(1) * given["count"] + 0 * given["again"], nn.Identity()]
    net = parallel.PipelineLayer(stages, size, loss_fn=lambda out, label: (out * label).mean())
    model = fleet.distributed_model(net)
    optimizer = fleet.distributed_optimizer(paddle.optimizer.SGD(1.0, net.parameters()))
    ragged = [[paddle.ones([1, 1]), paddle.ones([3, 1])], paddle.ones([2, 1])]
    outputs = model.eval_batch(ragged)
    assert rank < size - 1 or [item.tolist() for item in outputs] == [[[1]], [[3]] * 3]
    pairs = zip(ragged[0], ragged[1].chunk(2), strict=True)
    same(model.train_batch(pairs, optimizer, return_micro_batch_loss=True), [0.5, 1.5])
    assert rank > 0 or stages[0].weight.item() == pytest.approx(-1)
    with pytest.raises(AssertionError, match="is not accumulate_steps"):
        model.train_batch([paddle.ones([3, 1])] * 2, optimizer)


def check_names_as_in_paddle():
    groups = start("pp")
    assert (groups.get_stage_id(), groups.get_rank_from_stage(0), fleet.worker_index()) == (rank, 0, rank)
    linear = parallel.LayerDesc(nn.Linear, 2, 2, bias_attr=False)
    tied = [parallel.SharedLayerDesc("e", nn.Embedding, use, "weight", 2, 2) for use in (None, max)]
    layers = [tied[0], linear, abs, linear, tied[1]]
    keys = [*parallel.PipelineLayer(layers, size).state_dict()]
    assert keys == [
        "shared_layers.e.weight",
        *[["1.weight", "3.weight"], ["1.weight"], ["3.weight"]][size - 1 + rank],
    ]
    if size == 1:
        net = parallel.PipelineLayer(layers, 1, None, None, "layer:Linear", num_virtual_pipeline_stages=2)
        assert [*net.state_dict()] == [
            f"{key}.weight" for key in ("shared_layers.e", "0.0", "0.1", "2.1", "2.e")
        ]
        assert parallel.RowParallelLinear(2, 2).bias.name.startswith("linear_")


def check_virtual_stages_know_their_place():
    groups, seen = start("pp", size), set()

    def places(**named):
        return model.is_pipeline_first_stage(**named), model.is_pipeline_last_stage(**named)

    class Block(nn.Linear):
        def __init__(self, place):
            super().__init__(2, 2)
            self.place = place

        def forward(self, x):
            assert places() == (self.place == 0, self.place == 2 * size - 1)
            assert places(ignore_virtual=True) == (rank == 0, rank == size - 1)
            seen.add(self.place)
            return super().forward(x)

    layers = [parallel.LayerDesc(Block, place) for place in range(2 * size)]
    net = parallel.PipelineLayer(
        layers, size, groups.topology(), nn.MSELoss(), "layer:Block", num_virtual_pipeline_stages=2
    )
    model = fleet.distributed_model(net)
    for run in (model.eval_batch, model.forward_backward_pipeline):
        seen.clear()
        run([paddle.ones([size, 2])] * 2)
        assert seen == {rank, rank + size} and places() == (rank == 0, rank == size - 1)


def check_refusals():
    for name in ("amp", "gradient_merge", "lars", "localsgd", "semi_auto", "sharding", "sync_batch_norm"):
        setattr(strategy := fleet.DistributedStrategy(), name, True)
        with pytest.raises(NotImplementedError, match=name):
            fleet.init(is_collective=True, strategy=strategy)
    with pytest.raises(NotImplementedError, match="sep_degree"):
        start("dp", sep_degree=2)
    with pytest.raises(AssertionError, match=f"need {3 * size} ranks"):
        start("dp", mp_degree=3)
    for call in (fleet.init, fleet.init_server, fleet.PaddleCloudRoleMaker):
        with pytest.raises(NotImplementedError, match="parameter-server"):
            call()
    for call in (
        dist.ProcessMesh,
        dist.shard_tensor,
        fleet.auto.get_mesh,
        type("Own", (dist.LocalLayer,), {}),
    ):
        with pytest.raises(NotImplementedError, match="auto-parallel"):
            call([dist.Shard(0), dist.Replicate()])


for name, check in [*globals().items()]:
    if name.startswith("check_"):
        check()
print("checked the parts")
