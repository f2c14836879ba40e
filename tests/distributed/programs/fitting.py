"""`Model.fit` with a SyncBatchNorm across ranks must equal one process that takes all their batches."""

import copy
import os

import numpy as np
import paddle
import paddle.distributed as dist
from paddle import nn

size, random = dist.get_world_size(), np.random.default_rng(0)
images, labels = random.standard_normal((24, 2, 4, 4), np.float32) + 3, random.integers(0, 3, (24, 1))
paddle.seed(0)
whole = nn.Sequential(nn.Conv2D(2, 4, 3), nn.BatchNorm2D(4), nn.Tanh(), nn.Flatten(), nn.Linear(16, 3))
net, criterion = nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(whole)), nn.CrossEntropyLoss()
data, model = paddle.io.TensorDataset([*map(paddle.to_tensor, (images, labels))]), paddle.Model(net)
model.prepare(paddle.optimizer.SGD(0.1, net.parameters()), criterion, paddle.metric.Accuracy())
model.fit(data, batch_size=12 // size, epochs=10, shuffle=False, verbose=0)
model.save(f"rank{dist.get_rank()}")

optimizer = paddle.optimizer.SGD(0.1, whole.parameters())
for start in [0, 12] * 10:
    criterion(whole(data[start : start + 12][0]), data[start : start + 12][1]).backward()
    optimizer.step()
    optimizer.clear_grad()
for (name, ours), theirs in zip(net.state_dict().items(), whole.state_dict().values(), strict=True):
    np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=2e-5, err_msg=name)
whole.eval()
accuracy = (whole(data[:][0]).numpy().argmax(1) == labels[:, 0]).mean()
assert model.evaluate(data, 5, verbose=0)["acc"] == accuracy
assert os.path.exists(f"rank{dist.get_rank()}.pdparams") == (dist.get_rank() == 0)
print("fitted")
