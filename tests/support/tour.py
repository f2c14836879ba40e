"""Uses each part of yuloh that runs generated code, and saves the results in a folder.

Run it as `python -m tests.support.tour FOLDER`, in an unusual process, and compare with `assert_same_tour`.
It needs nothing but yuloh.
"""

import sys
from pathlib import Path

import numpy as np

import yuloh as paddle
from yuloh import inference, nn
from yuloh._cli import main as command_line
from yuloh._engine.eager import EagerTensor
from yuloh._engine.ops import ops

DIGITS = Path(__file__).parents[2] / "examples" / "digits"


def digits():
    rows = np.loadtxt(DIGITS / "digits.csv.gz", delimiter=",", dtype=np.float32, max_rows=64)
    return rows[:, :64].reshape(-1, 1, 8, 8) / 16, rows[:, 64].astype(np.int64)


def predict(model=DIGITS / "model", images=None):
    predictor = inference.create_predictor(inference.Config(model))
    return predictor.run([digits()[0] if images is None else images])[0]


def train(captured):
    """Return the losses of three steps. The tensors are large enough for eager mode to compile its ops."""
    paddle.seed(1)
    layers = nn.Conv2D(1, 8, 3, padding=1), nn.BatchNorm2D(8), nn.GELU(), nn.Dropout(0.2), nn.AvgPool2D(2)
    net = nn.Sequential(*layers, nn.Flatten(), nn.Linear(128, 10))
    optimizer = paddle.optimizer.Momentum(0.05, parameters=net.parameters())

    def step(images, labels):
        loss = nn.functional.cross_entropy(net(images), labels)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        return loss

    step = paddle.jit.to_static(step, full_graph=True) if captured else step
    return np.array([step(*map(paddle.to_tensor, digits())).item() for _ in range(3)])


def suppress():
    corners = np.random.RandomState(0).uniform(0, 50, (200, 2)).astype(np.float32)
    return ops.nms(EagerTensor(np.hstack([corners, corners + 20])), 0.3).data


def tour(folder):
    results = {"predictor": predict(), "eager": train(False), "captured": train(True), "nms": suppress()}
    (folder / "samples").mkdir(parents=True)
    np.save(images := folder / "samples" / "image.npy", digits()[0])
    for words in (
        ["convert", DIGITS / "model", "--int8", "--samples", folder / "samples", "-o", folder / "int8"],
        ["run", folder / "int8", "--input", images, "-o", folder / "int8.npz"],
        ["bench", DIGITS / "model", "--input", images, "--runs", "1", "--profile"],
    ):
        assert not command_line([str(word) for word in words])
    with np.load(folder / "int8.npz") as outputs:
        results["int8"] = outputs["probabilities"]
    with paddle.profiler.Profiler(
        on_trace_ready=paddle.profiler.export_chrome_tracing(str(folder))
    ) as profiler:
        results["profiled"] = predict()
    profiler.summary()
    np.savez(folder / "results.npz", **results)


def assert_same_tour(folder, expected_folder):
    with np.load(folder / "results.npz") as got, np.load(expected_folder / "results.npz") as expected:
        assert got.files == expected.files
        for name in expected.files:
            # A value near a boundary between two int8 levels may round either way.
            tolerance = 0.03 if name == "int8" else 1e-4
            np.testing.assert_allclose(got[name], expected[name], rtol=0, atol=tolerance, err_msg=name)
        np.testing.assert_array_equal(got["int8"].argmax(axis=1), digits()[1])
        assert got["eager"][-1] < got["eager"][0]


if __name__ == "__main__":
    tour(Path(sys.argv[1]))
