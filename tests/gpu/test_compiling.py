"""Kernels compile with the vendors' own compilers, for old GPUs and new ones."""

import re
import shutil

import numpy as np
import pytest

from tests.gpu.devices import MODE
from tests.support.programs import trace
from yuloh._cli import main
from yuloh._doctor import gpu_sources
from yuloh._doctor.gpu_compilers import Hipcc, Nvrtc, find_nvrtc, joined
from yuloh._engine.base.dtypes import BFLOAT16, FLOAT16
from yuloh._engine.kernels.gpu.kernel import Kernel
from yuloh._engine.kernels.gpu.target import Target
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session

pytestmark = pytest.mark.skipif(MODE == "device", reason="the device's own runs compile every kernel")


def nvrtc(major):
    return find_nvrtc(major) or pytest.skip(f'no NVRTC {major}: pip install "yuloh[nvrtc]"')


def every_kind_of_kernel(x, ids):
    x = ops.gelu(ops.conv2d(x, np.ones((8, 512, 3, 3), np.float32), paddings=[1, 1]))
    x = ops.pool2d(ops.conv2d(x, np.ones((8, 1, 3, 3), np.float32), groups=8), [2, 2])
    x = ops.layer_norm(ops.softmax(ops.bilinear_interp(x, [9, 9]), -1))[0]
    return ops.argmax(ops.max(ops.gather(x, ids), [2]), 1) + 1


def kernels_of_training(x, ids):
    window, rows = ([3, 3], [1, 1], [1, 1], [1, 1]), ops.flatten(ops.check_bounds(x, 0, 9, "x"), 1, -1)
    return [
        *(ops.conv_filter_grad(x, x, *window, groups) for groups in (1, 512)),
        ops.pool_grad(x, x, *window[:3]),
        ops.interp_grad(x, [4, 4]),
        ops.dropout_mask(x, None, 0.5),
        ops.uniform([9], "float32", 0, 1),
        ops.mean_cross_entropy_grad(rows, ids, ops.mean_cross_entropy(rows, ids), -100),
    ]


def sources_of(program, warp, *inputs):
    collector = gpu_sources.SourceCollector(Target("none", warp, 132))
    Session(trace(program, *inputs), backend=collector).run(inputs)
    return collector.sources


def sources_of_training(warp):
    sources = sources_of(
        kernels_of_training, warp, np.ones((2, 512, 6, 6), np.float32), np.zeros(2, np.int64)
    )
    by_name = {
        re.search(r"yuloh_\w+", source)[0]: source
        for source in [*sources.values(), *gpu_sources.training_sources(Target("none", warp, 132))]
    }
    assert {"yuloh_update", "yuloh_sum_chunks", "yuloh_max_pool_grad", "yuloh_uniform"} < set(by_name)
    return by_name.values()


def conversions(x):
    return ops.cast(ops.cast(ops.cast(x, FLOAT16) * 2.0, BFLOAT16) > 1.0, FLOAT16)


def sources_of_every_kind(warp):
    sources = sources_of(
        every_kind_of_kernel, warp, np.ones((1, 512, 6, 6), np.float32), np.zeros(2, np.int64)
    )
    assert len({name for name, *_ in sources}) == 12
    (converting,) = sources_of(conversions, warp, np.ones(8)).values()
    return [*sources.values(), *sources_of_training(warp), converting]


@pytest.mark.parametrize(("major", "architecture"), [(12, "sm_75"), (13, "sm_90")])
def test_kernels_compile_with_nvrtc(major, architecture):
    for source in sources_of_every_kind(32):
        assert nvrtc(major).compile(source, architecture).startswith(b"\x7fELF")


@pytest.mark.skipif(MODE != "shim" or not shutil.which("hipcc"), reason="needs hipcc and `make test-shim`")
def test_kernels_compile_with_hipcc():
    assert b"\x7fELF" in Hipcc().compile(joined(sources_of_every_kind(64)), "gfx906")


@pytest.mark.skipif(MODE != "shim", reason="`make test-shim` and `make compile-gpu` run it")
@pytest.mark.parametrize(("major", "architecture"), [(12, "sm_90"), (13, "sm_75")])
def test_the_whole_op_table_compiles(capsys, major, architecture):
    nvrtc(major)
    assert main(["doctor", "--compile", architecture, "--cuda", str(major)]) == 0
    assert int(capsys.readouterr().out.split()[-2]) > 500


def test_doctor_compiles_the_kernels_that_no_sample_needs():
    sources = gpu_sources.training_sources(Target("none", 32, 132))
    names = {re.search(r"yuloh_(\w+)", source)[1] for source in sources}
    assert {"add_parts", "depthwise_filter_grad", "sum_chunks", "sum_squares", "update"} <= names


@pytest.fixture
def two_samples(monkeypatch):
    nvrtc(13)
    samples = {op.name: (op, sample) for op, sample in reversed(gpu_sources.all_samples())}
    monkeypatch.setattr(gpu_sources, "all_samples", lambda: [samples["sqrt"], samples["tanh"]] * 2)
    monkeypatch.setattr("yuloh._cli.doctor.training_sources", lambda target: {})


def test_doctor_counts_each_kernel_once(two_samples, capsys):
    assert main(["doctor", "--compile", "sm_90"]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == "compiled 2 kernels"


@pytest.mark.parametrize("batch", [1, 2])
def test_doctor_names_the_sample_whose_kernel_does_not_compile(two_samples, monkeypatch, capsys, batch):
    source = Kernel.source
    monkeypatch.setattr(Kernel, "source", lambda *args: source(*args).replace("sqrtf", "nonsense"))
    monkeypatch.setattr(Nvrtc, "batch", batch)
    assert main(["doctor", "--compile", "sm_90"]) == 1
    printed = capsys.readouterr()
    assert "A kernel of sqrt (" in printed.err and "nonsense" in printed.err
    assert "compiled" not in printed.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--compile hopper", "not a GPU architecture"),
        ("--compile sm_50 --cuda 13", "NVRTC 13."),
        ("--compile gfx906 --cuda 12", "AMD's"),
        ("--cuda 12", "goes with --compile"),
    ],
)
def test_doctor_refuses_what_it_cannot_compile_for(capsys, arguments, message):
    nvrtc(13)
    assert main(["doctor", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
