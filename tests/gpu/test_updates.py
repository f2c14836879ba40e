"""An optimizer's step and gradient clipping on the device: one kernel, the CPU's numbers, and no wait."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, waits_of
from yuloh import nn, optimizer
from yuloh._engine.runtime.gpu import backend

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("error:.* has no GPU kernel")]
SHAPES = [(3,), (), (41, 101), (4096,), (0, 2), (2, 4)]  # ragged ends, and a tensor of two blocks


def steps(device, make, dtype="float32", before_step=lambda parameters: None):
    """Yield the parameters after each step."""
    random = np.random.default_rng(0)

    def draw(shape):
        return paddle.to_tensor(random.standard_normal(shape), "float32").astype(dtype).to(device)

    parameters = [paddle.nn.Parameter(draw(shape)) for shape in SHAPES]
    stepper = make(parameters)
    for step in range(3):
        stepper.set_lr(0.1 / (step + 1))
        for parameter in parameters:
            parameter.grad = draw(parameter.shape) * 10.0**-step
        before_step(parameters)
        stepper.step()
        yield parameters


def assert_follows_the_cpu(gpu, *args, tolerance=1e-5, **named):
    waits = waits_of(gpu)
    *_, got = steps("gpu", *args, **named)
    assert waits_of(gpu) == waits
    *_, expected = steps("cpu", *args, **named)
    for pair in zip(got, expected, strict=True):
        np.testing.assert_allclose(*(item.astype("float64").numpy() for item in pair), tolerance, tolerance)


NAMES = [
    "Adamax",
    "Lamb",
    "SGD",
    "Momentum",
    "Adam",
    "AdamW",
    "Adagrad",
    "Adadelta",
    "RMSProp",
    "NAdam",
    "RAdam",
    "ASGD",
    "Rprop",
]


@pytest.mark.parametrize("name", NAMES[:1] if MODE == "sample" else NAMES)
def test_optimizers(gpu, name):
    assert_follows_the_cpu(gpu, lambda parameters: getattr(optimizer, name)(0.1, parameters=parameters))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float16", 2e-3), ("float64", 1e-7), ("bfloat16", 2e-2)])
def test_other_dtypes_with_master_weights_and_clipping(gpu, dtype, tolerance):
    def make(parameters):
        clip = nn.ClipGradByGlobalNorm(20.0)
        return optimizer.Momentum(0.1, parameters=parameters, grad_clip=clip, multi_precision=True)

    assert_follows_the_cpu(gpu, make, dtype, tolerance=tolerance)


@pytest.mark.parametrize(
    "clip", [nn.ClipGradByGlobalNorm(20.0), nn.ClipGradByNorm(2.0), nn.ClipGradByValue(0.3)], ids=str
)
def test_clipping(gpu, clip):
    assert_follows_the_cpu(gpu, lambda parameters: optimizer.SGD(0.1, parameters, grad_clip=clip))


def test_clipping_in_place(gpu):
    assert_follows_the_cpu(
        gpu, lambda own: optimizer.SGD(0.1, own), before_step=lambda own: nn.utils.clip_grad_norm_(own, 20.0)
    )


def test_a_parameter_listed_twice_and_a_cleared_gradient(gpu):
    def make(parameters):
        return optimizer.SGD(0.1, parameters + parameters[:1], weight_decay=0.5)

    assert_follows_the_cpu(gpu, make, before_step=lambda parameters: parameters[2].clear_grad())


def test_a_step_is_one_launch_and_a_new_rate_compiles_nothing(gpu, monkeypatch):
    launched, launch = [], gpu.launch
    monkeypatch.setattr(gpu, "launch", lambda commands: (launched.extend(commands), launch(commands)))
    run = steps(
        "gpu", lambda own: optimizer.AdamW(0.1, parameters=own), before_step=lambda _: launched.clear()
    )
    next(run)
    kernels = len(backend._functions)
    assert [len(launched) for _ in run] == [1, 1]
    assert len(backend._functions) == kernels
