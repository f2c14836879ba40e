"""Trains on shares of a batch, beside a copy that takes it whole, and checks that the two stay together."""

import contextlib
import copy

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed.fleet.utils import recompute


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.twice, self.rare, self.never, self.last = (nn.Linear(6, 6) for _ in range(5))

    def forward(self, x, takes_rare):
        x = self.first(x).tanh()
        x = recompute(self.twice, recompute(self.twice, x).tanh())
        return self.last(self.rare(x) if takes_rare else x).square().mean()


dist.init_parallel_env()
rank, size = dist.get_rank(), dist.get_world_size()
paddle.seed(rank)
net = Net()
shared = paddle.DataParallel(
    net, comm_buffer_size=1e-4, last_comm_buffer_size=1e-4, find_unused_parameters=True
)
whole = copy.deepcopy(net)
optimizers = [paddle.optimizer.AdamW(0.01, parameters=model.parameters()) for model in (shared, whole)]
random = np.random.default_rng(0)
for step in range(20):
    batches = paddle.to_tensor(random.standard_normal((2, size, 5, 6), np.float32))
    for part, batch in enumerate(batches):
        with shared.no_sync() if part == 0 else contextlib.nullcontext():
            (loss := shared(batch[rank], rank == step % size)).backward()
        (
            expected := sum(whole(batch[other], other == step % size) for other in range(size)) / size
        ).backward()
    dist.all_reduce(loss := loss.detach(), dist.ReduceOp.AVG)
    assert abs(loss.item() - expected.item()) < 1e-5, (step, loss, expected)
    assert net.never.weight.grad is None
    for optimizer in optimizers:
        optimizer.step()
        optimizer.clear_grad()
for (name, ours), theirs in zip(shared.state_dict().items(), whole.state_dict().values(), strict=True):
    np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-5, err_msg=name)
print(f"followed for {step + 1} steps")
