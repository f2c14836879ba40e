"""The rest of `incubate`, beside the formulas in test_fused.py."""

import pickle

import numpy as np
import pytest

import yuloh
from yuloh import incubate, nn


@pytest.fixture(autouse=True)
def seeded():
    yuloh.seed(0)


def test_inference_captures_a_layer():
    layer, x = nn.Linear(2, 3), yuloh.randn([4, 2])
    expected = layer(x)
    assert not incubate.jit.is_inference_mode(layer)
    out = incubate.inference(layer)(x)
    assert incubate.jit.is_inference_mode(layer) and out.stop_gradient
    np.testing.assert_allclose(out, expected, 2e-5, 2e-5, strict=True)


def test_offloading_copies():
    moving, x, target = incubate.tensor.manipulation, yuloh.randn([4]), yuloh.zeros([3])
    loader = moving.create_async_load()
    copy, task = moving.async_reload(moving.async_offload(x, loader)[0], loader)
    task.cpu_wait()
    moving.async_offload_with_offset(x, target, 2, 1, 2, loader).wait()
    x.zero_()
    assert target.tolist() == [0, *copy[2:].tolist()] and copy.all()


def test_an_average_resumes_from_its_state():
    layer = nn.Linear(2, 1)
    first, second = (incubate.ModelAverage(0.5, layer.parameters()) for _ in range(2))
    layer(yuloh.randn([1, 2])).backward()
    first.step()
    second.set_state_dict(pickle.loads(pickle.dumps(first.state_dict())))
    before = layer.weight.clone()
    layer.weight.set_value(before + 2)
    second.step()
    with second.apply():
        np.testing.assert_allclose(layer.weight, before + 1, 2e-5, 2e-5, strict=True)
    np.testing.assert_allclose(layer.weight, before + 2, 2e-5, 2e-5, strict=True)


def test_arguments_that_cannot_be_honoured_are_refused():
    layer, x = incubate.nn.FusedMultiHeadAttention(8, 2), yuloh.ones([1, 3, 8])
    assert layer(x, x, x).shape == [1, 3, 8]
    with pytest.raises(NotImplementedError, match="keys and values from query"):
        layer(x, x * 2, x)
    average = incubate.ModelAverage(0.15, layer.parameters())
    with pytest.raises(NotImplementedError, match="no_grad_set"):
        average.minimize(x.sum(), no_grad_set={layer.qkv_weight})
