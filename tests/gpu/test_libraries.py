"""Products and convolutions through cuBLASLt and cuDNN, and what happens when those decline or fail."""

import contextlib
import functools
import gc
import importlib.util
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.cublas_stand_in import Cublas
from tests.gpu.devices import MODE, Watched, device, needs_shim, thorough
from tests.gpu.halves import STEP, draw, train
from tests.gpu.libraries import stock
from tests.ops import test_table as table
from tests.support.compare import assert_same
from tests.support.programs import trace, with_layout
from yuloh._doctor import gpu as doctor
from yuloh._engine.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from yuloh._engine.ops import ops
from yuloh._engine.ops._table import graph_of_call
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu.libraries import cublas, cudnn, shelf
from yuloh._engine.runtime.gpu.libraries.loading import open_shared
from yuloh._engine.runtime.gpu.planner import LIBRARY_LOWERINGS

pytestmark = pytest.mark.filterwarnings("error:.* (is not working|has no GPU kernel)")
TOLERANCES = {FLOAT32: 4e-3} | {half: 4 * step for half, step in STEP.items()}


def check(graph, inputs, tf32=True):
    """Run twice, the second time as a graph, and return the back end."""
    session = Session(graph, backend=(backend := Watched(device(), tf32=tf32)))
    expected = Session(graph, reference=True).run(inputs)
    for _ in range(2):
        for got, wanted in zip(session.run(inputs), expected, strict=True):
            assert_same(got, wanted, TOLERANCES.get(wanted.dtype, 0), "result")
    return backend


def check_function(function, *inputs, **options):
    return check(trace(function, *inputs), inputs, **options)


CASES = [
    case
    for case in table.CASES
    if case.op.name in LIBRARY_LOWERINGS and not case.sample.error
    if all(case.args[name].dtype == FLOAT32 and case.args[name].size for name in case.op.inputs)
]
DTYPES = [FLOAT16] if MODE == "sample" else [FLOAT16, BFLOAT16, FLOAT32]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("case", CASES, ids=str)
def test_samples_match_the_reference(monkeypatch, case, dtype):
    stock(monkeypatch, device(), tries=False)
    args = case.op.map_inputs(lambda data: data.astype(dtype), case.args)
    graph, feeds, _ = graph_of_call(case.op, args, constant_weights=len(case.id) % 2 == 0)
    # cuDNN cannot say that output padding reaches past a stride. The real libraries may decline more.
    assert check(graph, feeds).calls == ("past_a_stride" not in case.id) or MODE == "device"


@pytest.mark.parametrize("seed", range(12 if MODE == "sample" else 120))
def test_products_of_any_layout(monkeypatch, seed):
    stock(monkeypatch, device(), tries=False)
    random, dtype = np.random.default_rng(seed), DTYPES[seed % len(DTYPES)]
    *batch, rows, depth, columns = map(int, random.choice([1, 3, 8, 16], 5))

    def operand(*sizes):
        data = draw(dtype, *(size if random.random() < 0.7 else 1 for size in batch), *sizes)
        return with_layout(data, random.permutation(4))

    def program(x, y):
        return ops.relu(ops.matmul(ops.slice(x, [3], [1], [depth + 1]), ops.flip(y, [seed % 4]), False, True))

    assert (
        check_function(program, operand(rows, depth + 1), operand(columns, depth)).calls or MODE == "device"
    )


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_network_of_usual_sizes_needs_none_of_our_kernels_once_the_trials_pass(monkeypatch, dtype):
    stock(monkeypatch, device())
    if not device().libraries.offers("conv_fprop", dtype):
        pytest.skip(f"this GPU has no {dtype}")
    filter, weight = draw(dtype, 16, 8, 3, 3), draw(dtype, 24, 16)

    def program(x):
        x = ops.conv2d(x, filter, (2, 2), (1, 1), data_format="NHWC")
        return ops.matmul(x, weight, transpose_y=True), ops.conv2d_transpose(x, filter, data_format="NHWC")

    backend = check_function(program, draw(dtype, 2, 8, 8, 8))
    assert (backend.calls, backend.launches) == (3, [])


def test_float32_stays_with_our_kernels(monkeypatch):
    stock(monkeypatch, device())
    assert not check_function(ops.matmul, draw(FLOAT32, 8, 8), draw(FLOAT32, 8, 8), tf32=False).calls


def test_tf32_is_used_inside_auto_cast_alone(fresh_gpu, monkeypatch):
    stock(monkeypatch, fresh_gpu.device, tries=False)
    paddle.set_device("gpu")
    x, y = paddle.to_tensor(np.full((1, 136, 128), 1 + 2**-12, np.float32)), paddle.eye(128).unsqueeze(0)

    def corner(**options):
        with paddle.amp.auto_cast(**options):
            return paddle.bmm(x, y)[0, 0, 0].item()

    assert corner() == 1 or MODE == "device"  # where the library is free to be more exact
    assert corner(enable=False) == corner(custom_black_list=["bmm"]) == 1 + 2**-12
    assert paddle.bmm(x, y)[0, 0, 0].item() == 1 + 2**-12


@thorough
@pytest.mark.parametrize("arguments", [("O1", "float16", True), ("O2", "bfloat16", True)], ids=str)
def test_mixed_precision_trains_through_the_libraries(fresh_gpu, monkeypatch, arguments):
    vendors = stock(monkeypatch, fresh_gpu.device)
    losses = train("gpu", *arguments)[0]
    monkeypatch.setenv("YULOH_CPU_AMP", "1")
    np.testing.assert_allclose(losses, train("cpu", *arguments)[0], rtol=TOLERANCES[np.dtype(arguments[1])])
    assert MODE == "device" or min(vendors.cublas.calls, vendors.cudnn.calls) > 10


def both(x):
    return ops.matmul(x, x), ops.conv2d(x, draw(FLOAT16, 4, 4, 1, 1))


@needs_shim
def test_our_kernels_do_what_a_library_declines(monkeypatch):
    vendors = stock(monkeypatch, device())
    vendors.cublas.declines = lambda rows, columns: rows == 4
    vendors.cudnn.declines = lambda graph: graph.inputs[0].dim[0] == 1
    assert not check_function(both, draw(FLOAT16, 1, 4, 4, 4)).calls
    assert all(device().libraries.offers(kind, FLOAT16) for kind in ("matmul", "conv_fprop"))
    vendors.cudnn.declines = lambda graph: graph.dtype == BFLOAT16
    assert not device().libraries.offers("conv_fprop", BFLOAT16) and not device().libraries.faults


@needs_shim
@pytest.mark.parametrize(
    ("vendor", "fault", "message"),
    [
        ("cublas", {"error": 1}, r"cuBLASLt is not working \(its float16 matmul gave a wrong result"),
        ("cublas", {"status": 13}, r"cuBLASLt is not working \(cublasLtMatmul failed with status 13"),
        ("cudnn", {"error": np.nan}, r"cuDNN is not working \(its float16 conv_fprop gave a wrong result"),
    ],
)
def test_a_library_that_fails_its_trial_is_given_up_with_one_warning(monkeypatch, vendor, fault, message):
    vars(getattr(stock(monkeypatch, device()), vendor)).update(fault)
    with pytest.warns(RuntimeWarning, match=message) as caught:
        assert [check_function(both, draw(FLOAT16, size, 4, 4, 4)).calls for size in (1, 2)] == [1, 1]
    assert len(caught) == 1


@needs_shim
def test_doctor_reports_each_library(monkeypatch):
    stock(monkeypatch, device(), tries=False).cudnn.create_handle = lambda: 1 / 0
    found = {item.name: item for item in doctor.libraries(device().libraries)}
    assert found["cublaslt"].status == "ok" and "12.9.3" in found["cublaslt"].summary
    assert found["cudnn"].status == "unusable" and "division by zero" in found["cudnn"].summary
    absent = shelf.Shelf(device(), {"cuBLASLt": lambda: open_shared("cublasLt", 1)}, contextlib.nullcontext)
    assert [item.status for item in doctor.libraries(absent)] == ["missing", "missing"]


def test_the_libraries_can_be_switched_off(monkeypatch):
    assert shelf.nvidia_libraries(12)
    monkeypatch.setenv("YULOH_GPU_LIBRARIES", "0")
    assert not shelf.nvidia_libraries(12)


def test_descriptors_are_freed_with_their_routine():
    library = cublas.CublasLt(vendor := Cublas())
    routine = library.routine(cublas.Product(FLOAT16, 1, *[cublas.Matrices(8, 8, 8, 0, 16)] * 3))
    assert len(vendor.descriptors) > 1
    del routine
    gc.collect()
    assert len(vendor.descriptors) == 1  # the handle


def test_constants_agree_with_the_installed_headers():
    spec = importlib.util.find_spec("nvidia")
    roots = map(Path, spec.submodule_search_locations if spec else ())
    if not (header := next((file for root in roots for file in root.glob("*/include/cublasLt.h")), None)):
        pytest.skip("needs the nvidia-cublas wheel")
    text = header.read_text() + header.with_name("cublas_api.h").read_text()
    for name, number in vars(cublas).items():
        if name.startswith("CUBLAS"):
            assert re.search(rf"\b{name} = {number}\b", text), name
    for name, types in cublas.SIGNATURES.items():
        assert re.search(rf"CUBLASWINAPI\s+cublasLt{name}\(([^)]*)\);", text)[1].count(",") + 1 == len(
            types
        ), name


def test_the_installed_front_end_accepts_our_graphs():
    frontend = pytest.importorskip("cudnn")
    library = cudnn.Cudnn.__new__(cudnn.Cudnn)
    # Checking a graph does not touch the handle, which only a GPU can give.
    library.frontend, library.handle = frontend, 1
    image, filter, response = (2, 8, 6, 5), (16, 4, 3, 2), (2, 16, 3, 4)
    orders = {
        "conv_fprop": (image, filter, response),
        "conv_dgrad": (response, filter, image),
        "conv_wgrad": (image, response, filter),
    }
    for kind, shapes in orders.items():
        _, tensors = library.graph_for(
            cudnn.Convolution(kind, BFLOAT16, shapes, (1, 0), (0, 0), (2, 1), (1, 1))
        )
        assert tuple(tuple(tensor.get_dim()) for tensor in tensors) == shapes
        assert {tensor.get_data_type() for tensor in tensors} == {frontend.data_type.BFLOAT16}
        assert all(tensor.get_stride()[1] == 1 and not tensor.get_is_virtual() for tensor in tensors)


def test_the_installed_front_end_accepts_our_attention():
    frontend = pytest.importorskip("cudnn", "1.26")  # older ones ask a GPU for its architecture
    library = cudnn.Cudnn.__new__(cudnn.Cudnn)
    library.handle = 1
    library.frontend = SimpleNamespace(
        data_type=frontend.data_type, pygraph=functools.partial(frontend.pygraph, sm_version=90)
    )
    q, k = (2, 64, 4, 32), (2, 64, 2, 32)
    for kind, statistics in (("sdpa", 4), ("sdpa_backward", 5)):
        _, tensors = library.graph_for(cudnn.Attention(kind, FLOAT16, q, k, k, 0.5, True))
        assert tensors.pop(statistics).get_data_type() == frontend.data_type.FLOAT
        assert {tensor.get_data_type() for tensor in tensors} == {frontend.data_type.HALF}


def test_a_half_precision_slice_is_aligned_before_a_library_reads_it(fresh_gpu, monkeypatch):
    stock(monkeypatch, fresh_gpu.device, tries=False)
    data, weight = draw(FLOAT16, 68), draw(FLOAT16, 8, 8)
    paddle.set_device("gpu")
    x = paddle.to_tensor(data)[4:].reshape([8, 8])  # 8 bytes in, which suits our own vectors
    got = paddle.matmul(x, paddle.to_tensor(weight)).numpy()
    assert_same(got, data[4:].reshape(8, 8) @ weight, TOLERANCES[FLOAT16], "product")
