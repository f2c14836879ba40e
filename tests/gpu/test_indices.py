"""A bad index gives the CPU's error, and the next call works."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, device
from tests.ops.test_indices import INDICES, check_refused
from tests.ops.test_table import run_as_graph
from tests.support.indexed_calls import CALLS, SMALL
from yuloh._engine.runtime.gpu.backend import GpuBackend

pytestmark = pytest.mark.filterwarnings("ignore:.* has no GPU kernel")


@pytest.mark.parametrize("name", ["gather.index"] if MODE == "sample" else INDICES)
def test_a_stray_value_is_named(name):
    backend = GpuBackend(device())
    check_refused(name, lambda case: run_as_graph(case, constant_weights=False, backend=backend))


@pytest.mark.parametrize("name", ["embedding"] if MODE == "sample" else CALLS)
def test_bad_index_with_backward(name, gpu):
    def run(place, x, ids):
        out = call.function(
            paddle.to_tensor(x, place=place, stop_gradient=False), paddle.to_tensor(ids, place=place)
        )
        out.sum().backward()
        return out.numpy()

    call = CALLS[name]
    x, ids = call.inputs(SMALL)
    for bad, pattern in call.strays(ids):
        with pytest.raises((IndexError, ValueError), match=pattern):
            run("gpu:0", x, bad)
    np.testing.assert_allclose(run("gpu:0", x, ids), run("cpu", x, ids), 1e-4, 1e-5)
