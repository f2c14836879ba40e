"""What the host's programs do with yuloh. Each function checks its own answers, and draws no numbers."""

from pathlib import Path

import numpy as np

MODEL = Path(__file__).parents[2] / "examples/digits/model"


def predict(model=MODEL):
    """Return the digit classifier's answer, for comparison between processes."""
    from yuloh import inference

    config = inference.Config(str(model))
    config.set_cpu_math_library_num_threads(2)
    images = np.linspace(0, 1, 64 * 64, dtype="float32").reshape(64, 1, 8, 8)
    chances = np.asarray(inference.create_predictor(config).run([images])[0])
    assert abs(chances.sum(1) - 1).max() < 1e-5
    return round(float(chances.max(1).mean()), 4)


def compute():
    import yuloh as paddle

    x = np.linspace(-2, 2, 256 * 256, dtype="float32").reshape(256, 256)
    tensor = paddle.to_tensor(x)
    assert np.allclose(paddle.matmul(tensor, tensor).numpy(), x @ x, atol=1e-3)
    assert np.allclose(paddle.sin(tensor.astype("float64")).numpy(), np.sin(x), atol=1e-6)  # the C library's
    assert float(paddle.log(paddle.zeros([]))) == -np.inf


def train():
    import yuloh as paddle

    layer, x = paddle.nn.Linear(128, 128), paddle.ones([128, 128])
    optimizer = paddle.optimizer.SGD(0.1, parameters=layer.parameters())

    def step(x):
        loss = layer(x).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        return loss

    captured = paddle.jit.to_static(step)
    assert float(step(x)) > float(captured(x)) > float(captured(x))


def everything():
    predict(), compute(), train()
