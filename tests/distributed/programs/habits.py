"""What ordinary scripts do around their training, on two ranks."""

import copy

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet.meta_parallel import ColumnParallelLinear, RowParallelLinear
from paddle.distributed.fleet.utils.mix_precision_utils import MixPrecisionLayer, MixPrecisionOptimizer

dist.init_parallel_env()
rank = dist.get_rank()
ours = paddle.full([1, 2], rank + 1.0)


def gathered(item):
    dist.all_gather_object(found := [], item)
    return found


def later_calls_see_unwaited_ones():
    dist.all_reduce(first := ours.clone(), sync_op=False)
    dist.all_reduce(first, group=dist.new_group(), sync_op=False)
    dist.all_gather(parts := [], ours, sync_op=False)
    dist.broadcast(first, 0, sync_op=False)
    dist.barrier()
    assert first.tolist() == [[6, 6]] and paddle.concat(parts)[:, 0].tolist() == [1, 2]
    # A receive that is still open holds up nothing else.
    dist.irecv(arrival := paddle.zeros([1, 2]), 1 - rank)
    dist.all_reduce(first, sync_op=False)
    dist.wait(first)
    dist.send(ours, 1 - rank)
    dist.wait(arrival)
    assert first.tolist() == [[12, 12]] and arrival.tolist() == [[2 - rank] * 2]


def a_tensor_stands_for_a_list():
    dist.all_gather(whole := paddle.empty([2, 2]), ours)
    dist.reduce_scatter(total := paddle.empty([1, 2]), whole)
    dist.scatter(part := paddle.empty([1, 2]), whole, 1)
    dist.alltoall(swapped := paddle.empty([2]), ours[0])
    assert [total.tolist(), part.tolist()] == [(ours * 2).tolist(), ours.tolist()]
    assert swapped.tolist() == [1, 2]


def wrappers_are_copied_and_exported():
    model = paddle.DataParallel(nn.Linear(2, 2))
    twin = copy.deepcopy(model)
    output = twin(ours)
    with twin.no_sync():
        twin(ours)
    output.sum().backward()
    assert twin._layers.weight.grad[0, 0] == 1.5 and model._layers.weight.grad is None
    if rank == 0:
        paddle.jit.save(model, "exported", [paddle.static.InputSpec([None, 2])])
        np.testing.assert_allclose(paddle.jit.load("exported")(ours), model(ours), atol=1e-6)


def one_rank_looks_at_sharded_parameters():
    net = nn.Linear(2, 8)
    expected, optimizer = gathered(net(ours * 0 + 1).tolist())[0], paddle.optimizer.SGD(1.0, net.parameters())
    model = dist.group_sharded_parallel(net, optimizer, "p_g_os", segment_size=0)[0]
    if rank == 1:
        assert net.bias.numel() == 8 and net.bias.place.is_cpu_place() and net.bias._is_initialized()
    twin = copy.deepcopy(model)
    model.get_all_parameters()
    if rank == 0:
        paddle.jit.save(model, "sharded", [paddle.static.InputSpec([None, 2])])
        for whole in (twin, paddle.jit.load("sharded")):
            np.testing.assert_allclose(whole(ours), expected, atol=1e-6)


def main_grads_are_sharded():
    """256 + 1 is 256 in bfloat16."""
    for level in ("os", "os_g", "p_g_os"):
        net = nn.Linear(2, 8, nn.initializer.Constant(256), False)
        optimizer = paddle.optimizer.SGD(1.0, net.parameters())
        paddle.amp.decorate(net, optimizer, "O2", "bfloat16")
        MixPrecisionLayer(net, "bfloat16")
        model, optimizer, _ = dist.group_sharded_parallel(net, MixPrecisionOptimizer(optimizer), level)
        for value in (256, rank * 2):
            model(paddle.full([1, 2], value, "bfloat16")).sum().backward()
        optimizer.step()
        assert net.weight.astype("float32").tolist() == [[-1] * 8] * 2, level


def callbacks_agree_despite_batch_norms():
    class Recording(paddle.callbacks.Callback):
        def on_eval_end(self, logs):
            assert len({str(own) for own in gathered(logs["loss"])}) == 1

    net, x = nn.BatchNorm1D(2), paddle.arange(16.0).reshape([8, 2])
    data, model = paddle.io.TensorDataset([x, x]), paddle.Model(net)
    model.prepare(paddle.optimizer.SGD(0.1, net.parameters()), nn.MSELoss())
    model.fit(data, data, 2, verbose=0, shuffle=False, callbacks=[Recording()])
    assert len({*gathered(net._mean[0].item())}) == 2


def tensor_parallel_layers_have_second_derivatives():
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {"mp_degree": 2}
    fleet.init(is_collective=True, strategy=strategy)
    paddle.seed(0)
    whole = nn.Sequential(nn.Linear(2, 4, bias_attr=False), nn.Tanh(), nn.Linear(4, 2))
    cut, own = nn.Sequential(ColumnParallelLinear(2, 4), nn.Tanh(), RowParallelLinear(4, 2)), 2 * rank
    cut[0].weight.set_value(whole[0].weight[:, own : own + 2])
    cut[2].weight.set_value(whole[2].weight[own : own + 2])
    for net in (whole, cut):
        x = paddle.to_tensor([[0.3, -0.7]], stop_gradient=False)
        paddle.grad(net(x).square().sum(), x, create_graph=True)[0].square().sum().backward()
    np.testing.assert_allclose(cut[0].weight.grad, whole[0].weight.grad[:, own : own + 2], atol=1e-5)
    optimizer = fleet.distributed_optimizer(inner := paddle.optimizer.Adam(parameters=cut.parameters()))
    paddle.amp.decorate(cut, optimizer, "O2", "bfloat16")
    assert inner._multi_precision


def fleets_helpers_combine_plain_values():
    assert (
        fleet.util.all_reduce([rank, 2], "max").tolist() == [1, 2] and fleet.all_reduce(rank, "mean") == 0.5
    )
    assert fleet.util.all_gather(rank) == [0, 1]
    assert fleet.util.get_file_shard([*"abc"]) == [["a", "b"], ["c"]][rank]


for check in (
    later_calls_see_unwaited_ones,
    a_tensor_stands_for_a_list,
    wrappers_are_copied_and_exported,
    one_rank_looks_at_sharded_parameters,
    main_grads_are_sharded,
    callbacks_agree_despite_batch_norms,
    tensor_parallel_layers_have_second_derivatives,
    fleets_helpers_combine_plain_values,
):
    check()
dist.destroy_process_group()
dist.init_parallel_env()
dist.barrier()
print("all habits work")
