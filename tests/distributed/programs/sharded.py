"""Trains sharded models on shares of a batch, each beside a copy that takes it whole."""

import copy
import gc
import tracemalloc

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn, optimizer
from paddle.distributed.fleet.utils import recompute
from paddle.distributed.sharding import group_sharded_parallel, save_group_sharded_model

LEVELS = ("os", "os_g", "p_g_os")


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(11, 7)
        self.fast = nn.Linear(7, 7, paddle.ParamAttr(learning_rate=2.0, need_clip=False))
        self.twice, self.frozen, self.rare, self.never = (nn.Linear(7, 7) for _ in range(4))
        self.norm = nn.LayerNorm(7)
        self.frozen.weight.stop_gradient = True

    def forward(self, words, takes_rare):
        x = self.fast(self.words(words)).tanh()
        x = self.twice(self.frozen(recompute(self.twice, x).tanh()))
        x = self.norm(self.rare(x) if takes_rare else x)
        # The table is used again, outside its own layer.
        return nn.functional.cross_entropy(
            paddle.matmul(x, self.words.weight, transpose_y=True), words.flip(0)
        )


class Signs(optimizer.Optimizer):
    @paddle.no_grad()
    def step(self):
        for param in self._parameter_list:
            if param.grad is not None:
                param.set_value(param - self.get_lr() * param.grad / (param.grad.norm() + 1))


def adamw(params):
    return optimizer.AdamW(
        optimizer.lr.StepDecay(0.01, 5, 0.7),
        parameters=params,
        weight_decay=0.1,
        apply_decay_param_fun=lambda name: ".b_" not in name,
        lr_ratio=lambda param: param.ndim / 2,
        grad_clip=nn.ClipGradByGlobalNorm(0.3),
    )


def groups(params):
    first = {"params": params[:4], "momentum": 0.5, "grad_clip": nn.ClipGradByValue(0.02)}
    return optimizer.Momentum(0.02, parameters=[first, {"params": params[4:]}], weight_decay=0.01)


def lamb(params):
    return optimizer.Lamb(0.01, parameters=params, grad_clip=nn.ClipGradByNorm(0.1))


def custom(params):
    return Signs(0.05, params)


def same(ours, theirs):
    assert len(ours) == len(theirs), (ours.keys(), theirs.keys())
    for (name, own), other in zip(ours.items(), theirs.values(), strict=True):
        np.testing.assert_allclose(own.numpy(), other.numpy(), atol=1e-4, err_msg=name)


def follow(level, make, steps, **options):
    paddle.seed(rank)
    net = Net()
    model, ours, _ = group_sharded_parallel(net, make(net.parameters()), level, buffer_max_size=60, **options)
    whole = copy.deepcopy(net)
    theirs, random = make(whole.parameters()), np.random.default_rng(0)
    for step in range(steps):
        # With sharded parameters, all ranks must run the same layers.
        rare = [step % 3 == (1 if level == "p_g_os" else other) for other in range(size)]
        for batch in paddle.to_tensor(random.integers(0, 11, (1 + step % 2, size, 5))):
            (loss := model(batch[rank], rare[rank])).backward()
            (expected := sum(map(whole, batch, rare)) / size).backward()
        dist.all_reduce(loss := loss.detach(), dist.ReduceOp.AVG)
        assert abs(loss.item() - expected.item()) < 1e-4, (level, make, step, loss, expected)
        assert net.never.weight.grad is None
        for each in (ours, theirs):
            each.minimize(loss) if step == 3 and make is not custom else each.step()
            each.clear_grad(step % 4 != 0)
            if make is adamw:
                each._learning_rate.step()
    same(model.state_dict(), whole.state_dict())
    return model, ours, whole, theirs


def check_saving(model, ours, whole, theirs):
    save_group_sharded_model(model, "saved", ours)
    same(paddle.load("saved/model.pdmodel"), whole.state_dict())
    state = paddle.load("saved/model.pdopt")
    for own, other in zip(model.parameters(), whole.parameters(), strict=True):
        if other.grad is not None:
            expected = theirs.state_dict()[f"{other.name}_moment1_0"].numpy()
            np.testing.assert_allclose(state[f"{own.name}_moment1_0"].numpy(), expected, atol=1e-5)
    before = {key: value.clone() for key, value in ours.state_dict().items() if key != "LR_Scheduler"}
    ours.set_state_dict(state)
    same({key: ours.state_dict()[key] for key in before}, before)
    zeros = {key: paddle.zeros(value.shape) for key, value in whole.state_dict().items()}
    model.set_state_dict(zeros)
    same(model.state_dict(), zeros)
    dist.barrier()


def check_overflow(level):
    net = nn.Linear(7, 7)
    scaler = paddle.amp.GradScaler(init_loss_scaling=4.0)
    scaler._enable = scaler._use_dynamic_loss_scaling = True  # it is off without a GPU
    scaler.set_init_loss_scaling(4.0)
    model, ours, scaler = group_sharded_parallel(net, optimizer.SGD(0.1, net.parameters()), level, scaler)
    before, x = net.bias.numpy(), paddle.ones([7])
    x[0] = float("inf") if rank == 0 else 1.0  # it reaches one row of the weight's gradient
    scaler.scale(model(x).sum()).backward()
    scaler.step(ours)
    scaler.update()
    assert scaler.state_dict()["scale"] == 2 and (net.bias.numpy() == before).all()


def check_second_optimizer():
    """Only the newer averages gradients, and it does so without the wrapper."""
    net = nn.Linear(7, 7)
    older = group_sharded_parallel(net, optimizer.SGD(0.1, net.parameters()), "os_g")
    newer = group_sharded_parallel(net, optimizer.SGD(1.0, net.parameters()), "os_g")[1]
    gc.collect()
    (net(paddle.ones([7])).sum() * rank).backward()
    newer.step()
    assert older and net.bias.tolist() == [(1 - size) / 2] * 7


def check_refusals():
    class Odd(nn.ClipGradByGlobalNorm):
        def _dygraph_clip(self, pairs):
            return pairs

    for kind, options, words in [
        (optimizer.LBFGS, {}, "one vector"),
        (optimizer.SGD, {"grad_clip": Odd(1)}, "Odd"),
    ]:
        net = nn.Linear(7, 7)
        with np.testing.assert_raises_regex(NotImplementedError, words):
            group_sharded_parallel(net, kind(0.1, parameters=net.parameters(), **options), "p_g_os")
    net = nn.Linear(7, 7 + rank)
    with np.testing.assert_raises_regex(ValueError, "different layers"):
        group_sharded_parallel(net, optimizer.SGD(0.1, net.parameters()), "os")


def memory(level, is_traced=True):
    """Return the bytes that are held after a step with no gradients left, and the most during one."""
    gc.collect()
    if is_traced:
        tracemalloc.start()
    net = nn.Sequential(*(nn.Linear(256, 256) for _ in range(16)))
    model, ours = net, optimizer.Adam(parameters=net.parameters())
    if level:
        model, ours, _ = group_sharded_parallel(net, ours, level)
    for _ in range(2):
        tracemalloc.reset_peak()
        model(paddle.ones([2, 256])).sum().backward()
        ours.step()
        ours.clear_grad(False)
    figures = np.array(tracemalloc.get_traced_memory())
    tracemalloc.stop()
    return figures


dist.init_parallel_env()
rank, size = dist.get_rank(), dist.get_world_size()
for level in LEVELS:
    check_saving(*follow(level, adamw, 20))
    for make in (groups, lamb, custom) if size == 2 else ():
        follow(level, make, 5)
    check_overflow(level)
check_refusals()
check_second_optimizer()
follow("p_g_os", adamw, 3, exclude_layer=["Embedding"], sync_comm=True, sync_buffers=True)
if size == 4:
    halves, pairs = (
        [dist.new_group(ranks) for ranks in both] for both in ([[0, 1], [2, 3]], [[0, 2], [1, 3]])
    )
    for level in LEVELS:
        follow(level, adamw, 4, group=halves[rank // 2], dp_group=pairs[rank % 2])
    for level in (None, "p_g_os"):  # the first runs compile kernels, and remember calls
        memory(level, False)
    whole = memory(None)
    shares = {level: memory(level) / whole for level in LEVELS}
    print("held and peak, of one process's:", shares, whole)
    assert shares["p_g_os"][0] <= 0.35 and shares["p_g_os"][1] <= 0.4 and shares["os"][0] <= 0.55
print("followed")
