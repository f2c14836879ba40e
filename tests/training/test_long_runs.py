"""What must hold however long a run is."""

import gc
import tracemalloc

import numpy as np

import yuloh as paddle
from yuloh import nn


def small_net():
    return nn.Sequential(
        *(nn.Conv2D(1, 8, 3, padding=1), nn.BatchNorm2D(8), nn.ReLU(), nn.Flatten(), nn.Dropout(0.2)),
        *(nn.Linear(8 * 8 * 8, 40), nn.Tanh(), nn.Linear(40, 4)),
    )


def trainer(net):
    """Return a function that takes one step. Its learning rate and its clipping differ each time."""
    schedule = paddle.optimizer.lr.ExponentialDecay(0.003, 0.999)
    optimizer = paddle.optimizer.AdamW(
        schedule, parameters=net.parameters(), grad_clip=nn.ClipGradByGlobalNorm(0.01)
    )

    def step(images, labels):
        loss = nn.functional.cross_entropy(net(images), labels)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        schedule.step()
        return loss.item()

    return step


def test_memory_is_flat_over_2000_steps():
    step, labels = trainer(small_net()), paddle.arange(8) % 4

    def train(count):
        for _ in range(count):
            step(paddle.randn([8, 1, 8, 8]), labels)

    train(200)  # kernels are compiled, and caches fill
    gc.collect()
    gc.disable()  # memory that only the cycle collector frees counts as growth
    try:
        objects = len(gc.get_objects())
        train(1800)
        objects = len(gc.get_objects()) - objects
        tracemalloc.start()  # it sees the arrays too, but is too slow for the whole run
        train(20)
        gc.collect()  # this also empties Python's lists of free tuples, which fill very slowly
        before = tracemalloc.get_traced_memory()[0]
        train(180)
        gc.collect()
        growth = tracemalloc.get_traced_memory()[0] - before
    finally:
        tracemalloc.stop()
        gc.enable()
    assert objects < 100
    assert growth < 16 * 1024, "that is the size of one activation"


class Noise(paddle.io.Dataset):
    def __len__(self):
        return 96

    def __getitem__(self, index):
        return np.random.default_rng(index).normal(size=[1, 8, 8]).astype("float32"), index % 4


def seeded_run(seed):
    paddle.seed(seed)
    np.random.seed(seed)  # as in Paddle, samplers shuffle with NumPy's generator
    net = small_net()
    step, loader = trainer(net), paddle.io.DataLoader(Noise(), batch_size=32, shuffle=True)
    losses = [step(*batch) for _ in range(10) for batch in loader]
    return losses, [tensor.numpy().tobytes() for tensor in net.state_dict().values()]


def test_a_seeded_run_with_dropout_and_shuffling_repeats_bit_for_bit():
    first = seeded_run(7)
    assert seeded_run(7) == first
    assert seeded_run(8)[0] != first[0]
