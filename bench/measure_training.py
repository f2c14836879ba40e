"""Print a JSON object: the best milliseconds of a training step for each workload, and peak memory.

Usage: yuloh|captured|paddle|torch THREADS
"""

import importlib
import json
import os
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

from processes import peak_mb, thread_variables

# For each workload: the batch's shape, and how many steps are timed.
WORKLOADS = {
    "mlp": ((64, 784), 200),
    "resnet": ((32, 3, 32, 32), 12),
    "mobile": ((16, 3, 96, 96), 12),
    "encoder": ((8, 128), 12),
}
WORDS, CLASSES = 4000, 10


def networks(nn: Any, is_torch: bool) -> dict[str, Callable[[], Any]]:
    def layer(name: str) -> Any:
        return getattr(nn, name + ("2d" if is_torch else "2D"))

    class Around(nn.Module if is_torch else nn.Layer):
        def __init__(self, function: Callable[..., Any], *inner: Any) -> None:
            super().__init__()
            self.function, self.inner = function, nn.Sequential(*inner)

        def forward(self, x: Any) -> Any:
            return self.function(x, self.inner)

    def stage(
        inputs: int, outputs: int, taps: int, stride: int, activation: Any, groups: int = 1
    ) -> list[Any]:
        convolution = layer("Conv")(inputs, outputs, taps, stride, taps // 2, groups=groups)
        return [convolution, layer("BatchNorm")(outputs), activation()]

    def classifier(layers: list[Any], width: int) -> Any:
        return nn.Sequential(*layers, layer("AdaptiveAvgPool")(1), nn.Flatten(), nn.Linear(width, CLASSES))

    def mlp() -> Any:
        return nn.Sequential(
            nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, CLASSES)
        )

    def resnet() -> Any:
        layers, width = [], 3
        for wider, stride in ((32, 1), (64, 2), (128, 2)):
            layers += stage(width, width := wider, 3, stride, nn.ReLU)
            body = stage(width, width, 3, 1, nn.ReLU) + stage(width, width, 3, 1, nn.ReLU)
            layers.append(Around(lambda x, inner: x + inner(x), *body))
        return classifier(layers, width)

    def mobile() -> Any:
        layers, width = stage(3, 16, 3, 2, nn.ReLU), 16
        for wider, stride in ((32, 1), (64, 2), (64, 1), (128, 2), (128, 1), (256, 2)):
            layers += stage(width, width, 3, stride, nn.Hardswish, groups=width)
            layers += stage(width, width := wider, 1, 1, nn.Hardswish)
        return classifier(layers, width)

    def encoder() -> Any:
        options = {"batch_first": True} if is_torch else {}
        blocks = [nn.TransformerEncoderLayer(256, 4, 1024, 0.0, "gelu", **options) for _ in range(2)]
        pooled = Around(lambda x, inner: inner(x).mean(1), nn.Embedding(WORDS, 256), *blocks)
        return nn.Sequential(pooled, nn.Linear(256, CLASSES))

    return {"mlp": mlp, "resnet": resnet, "mobile": mobile, "encoder": encoder}


def measure(engine: str, threads: str) -> dict[str, float]:
    os.environ.update(thread_variables(threads))
    import numpy as np

    framework, is_torch = (
        importlib.import_module("yuloh" if engine == "captured" else engine),
        engine == "torch",
    )
    tensor, random = framework.from_numpy if is_torch else framework.to_tensor, np.random.default_rng(0)
    figures = {}
    for name, build in networks(framework.nn, is_torch).items():
        (shape, steps), network, criterion = WORKLOADS[name], build(), framework.nn.CrossEntropyLoss()
        batch = (
            random.integers(0, WORDS, shape)
            if name == "encoder"
            else random.standard_normal(shape, np.float32)
        )
        x, labels = tensor(batch), tensor(random.integers(0, CLASSES, len(batch)))
        if is_torch:
            optimizer = framework.optim.AdamW(network.parameters(), 1e-3, fused=True)
        else:
            optimizer = framework.optimizer.AdamW(1e-3, parameters=network.parameters())
        if engine == "captured":
            network = framework.jit.to_static(network, full_graph=True)
        history = []
        for _ in range(steps):
            start = time.perf_counter()
            loss = criterion(network(x), labels)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad() if is_torch else optimizer.clear_grad()
            history.append((loss.item(), time.perf_counter() - start))
        if not history[-1][0] < history[0][0]:
            sys.exit(f"{name}: the loss did not fall")
        figures[name] = 1e3 * min(seconds for _, seconds in history)
    tiny = tensor(np.ones(4, np.float32))
    figures["add_us"] = (
        min(timeit.repeat("x + x", number=20_000, repeat=5, globals={"x": tiny})) / 20_000 * 1e6
    )
    return figures | {"peak_mb": peak_mb()}


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
