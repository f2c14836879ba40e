"""Data and a short training run for the tests of half precision."""

import numpy as np

import yuloh as paddle
from yuloh import nn
from yuloh._engine.base.dtypes import BFLOAT16, FLOAT16, FLOAT32

STEP = {FLOAT16: 2.0**-10, BFLOAT16: 2.0**-7}  # from 1 to the next number


def draw(half, *shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(half)


def train(place, level, dtype, convolves):
    """Return the losses, the scales and a weight. The first scale is so large that its step is skipped."""
    paddle.set_device("cpu")
    paddle.seed(0)
    front = [nn.Conv2D(2, 8, 3), nn.BatchNorm2D(8), nn.ReLU(), nn.MaxPool2D(2)] if convolves else []
    net = nn.Sequential(*front, nn.Flatten(), nn.Linear(32 if convolves else 72, 8), nn.LayerNorm(8))
    paddle.set_device(place)
    x, labels = paddle.to_tensor(draw(FLOAT32, 8, 2, 6, 6)), paddle.arange(8)
    optimizer = paddle.optimizer.Momentum(0.05, parameters=net.to(place).parameters())
    paddle.amp.decorate(net, optimizer, level, dtype)
    scaler, losses, scales = paddle.amp.GradScaler(True, 2.0**30, decr_ratio=2.0**-22), [], []
    for _ in range(4):
        with paddle.amp.auto_cast(level=level, dtype=dtype):
            assert str(net[-2](net[:-2](x)).dtype) == f"paddle.{dtype}"
            loss = nn.functional.cross_entropy(net(x), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.clear_grad()
        losses.append(loss.item())
        scales.append(scaler.state_dict()["scale"].item())
    return losses, scales, net[-2].weight
