"""`yuloh convert --int8`."""

import importlib.util
import re
from pathlib import Path

import numpy as np
import pytest

from tests.inference import models
from tests.kernels.quantising import Recording
from tests.support.compare import assert_same
from yuloh._cli import main
from yuloh._engine import formats
from yuloh._engine.ir import Builder, Graph, TensorType, ops
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.runtime import Session, calibration

DIGITS = Path(__file__).parents[2] / "examples" / "digits"
X = np.random.RandomState(0).standard_normal((300, 4)).astype(np.float32)


@pytest.fixture(autouse=True)
def samples(folder):
    Path("samples").mkdir()


def load(path):
    return formats.load_model(*formats.locate(path))


def digits(**options):
    spec = importlib.util.spec_from_file_location("digits", DIGITS / "digits.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.load(**options)


@pytest.mark.parametrize("suffix", ["json", "pdmodel"])
def test_digits_keep_their_accuracy(suffix, capsys):
    for index, batch in enumerate(np.split(digits(held_out=False)[0][:128], 2)):
        np.save(f"samples/{index}.npy", batch)
    assert (
        main(["convert", str(DIGITS / "model"), "--int8", "--samples", "samples", "-o", f"q.{suffix}"]) == 0
    )
    assert float(re.search(r"RMS error ([\d.]+)%", capsys.readouterr().out)[1]) < 1
    images, labels = digits(held_out=True)
    backend = Recording(1, host()._replace(dot=host().dot or "sdot"))
    (got,) = Session(load(f"q.{suffix}"), backend=backend).run([images])
    (expected,) = Session(load(DIGITS / "model")).run([images])
    assert "int8_gemm" in backend.kernels()
    assert (got.argmax(1) == labels).sum() >= (expected.argmax(1) == labels).sum() - 1
    assert Path("q.pdiparams").stat().st_size < 0.4 * (DIGITS / "model/inference.pdiparams").stat().st_size


@pytest.mark.parametrize("suffix", ["json", "pdmodel"])
def test_weights_alone(suffix, capsys):
    assert main(["convert", "linear", "--int8", "-o", f"q.{suffix}"]) == 0
    assert "Products with int8 weights: 1" in capsys.readouterr().out
    graph, backend = load(f"q.{suffix}"), Recording(1)
    (got,) = Session(graph, backend=backend).run([X])
    assert backend.kernels() == ["int8_gemm"]
    assert (
        np.abs(got - X @ models.WEIGHT) <= np.abs(X).sum(1, keepdims=True) * models.WEIGHT.max(0) / 254
    ).all()


def test_a_loud_channel_does_not_drown_the_others(capsys):
    weight = np.random.RandomState(1).standard_normal((4, 3)).astype(np.float32)
    loudness = np.array([100, 1, 1, 1], np.float32)
    Path("linear/inference.pdiparams").write_bytes(models.encode_params({"w": weight / loudness[:, None]}))
    np.savez("samples/a.npz", x=X * loudness)
    assert main(["convert", "linear", "--int8", "--samples", "samples", "-o", "q"]) == 0
    (got,) = Session(load("q.json")).run([X * loudness])
    assert np.linalg.norm(got - X @ weight) < 0.03 * np.linalg.norm(X @ weight)


@pytest.mark.parametrize(
    ("sample", "flags", "message"),
    [
        (None, "--int8 --samples samples", "holds no .npy or .npz"),
        (None, "--int8 --samples nowhere", "convert: nowhere: "),
        (X, "--samples samples", "--samples needs --int8"),
        (X, "--int8 --max-noise 0.1", "--max-noise needs"),
        (X, "--int8 --samples samples --max-noise 0.0001", "stays within --max-noise"),
        (X[:, :3], "--int8 --samples samples", "a.npz: "),
        (X * np.nan, "--int8 --samples samples", "a.npz holds NaN"),
        (X * 1e30, "--int8 --samples samples --max-noise 0.0001", "stays within --max-noise"),
        (X * np.inf, "--int8 --samples samples", "NaN or infinity"),
        ({"p": X, "q": X}, "--int8 --samples samples", "the model's inputs are ['x']"),
        (b"text", "--int8 --samples samples", "not a .npz file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(sample, flags, message, capsys):
    if isinstance(sample, bytes):
        Path("samples/a.npz").write_bytes(sample)
    elif sample is not None:
        np.savez("samples/a.npz", **(sample if isinstance(sample, dict) else {"x": sample}))
    assert main(["convert", "linear", *flags.split(), "-o", "q"]) == 1
    assert message in capsys.readouterr().err
    assert not list(Path().glob("q.*"))


def test_models_with_nothing_to_quantise_are_refused(capsys):
    models.convolution(Path("convolution"))
    assert main(["convert", "convolution", "--int8", "-o", "q"]) == 1
    assert "Convolutions need --samples" in capsys.readouterr().err
    assert main(["convert", "linear", "--int8", "-o", "q"]) == 0
    assert main(["convert", "q.json", "--int8", "-o", "again"]) == 1
    assert "quantised already" in capsys.readouterr().err


def test_a_product_in_a_loop_gets_an_int8_weight():
    weight = np.random.RandomState(2).uniform(-0.5, 0.5, (4, 4)).astype(np.float32)
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType(X.shape, X.dtype))

        def step(count, x):
            count.type, x.type = start.type, TensorType(X.shape, X.dtype)
            return [count < 2, count + 1, ops.matmul(x, weight)]

        start = builder.constant(np.zeros((), np.int64))
        builder.block.results = builder.loop(start < 1, [start, x], step)[1:]
    quantised = calibration.quantise_layers(Graph(builder.block, [], []), [[X]])
    backend = Recording(1)
    (got,) = Session(quantised.graph, backend=backend).run([X])
    assert quantised.weights_only == 1 and "int8_gemm" in backend.kernels()
    assert_same(got, X @ weight @ weight @ weight, 0.02)
