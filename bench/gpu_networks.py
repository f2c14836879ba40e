"""ResNet-50 and BERT-base with seeded random weights, written once for yuloh's ops and for PyTorch."""

import math
from typing import Any

import numpy as np

from yuloh._engine.ops import ops


def normal(random: Any, shape: tuple[int, ...], spread: float, mean: float = 0.0) -> Any:
    return random.standard_normal(shape, np.float32) * spread + mean


def table(random: Any, *shape: int) -> list[Any]:
    return [normal(random, shape, 1.0)]


def dense(random: Any, outputs: int, *inputs: int) -> list[Any]:
    """Return weights and a bias."""
    return [normal(random, (outputs, *inputs), math.prod(inputs) ** -0.5), normal(random, (outputs,), 0.1)]


def affine(random: Any, size: int) -> list[Any]:
    return [normal(random, (size,), 0.1, 1.0), normal(random, (size,), 0.1)]


def filter_and_norm(random: Any, outputs: int, *inputs: int) -> list[Any]:
    """Return a filter, and a batch norm's mean, variance, scale and shift."""
    return [*dense(random, outputs, *inputs), normal(random, (outputs,), 0.1, 1.0), *affine(random, outputs)]


class Weights:
    """Hands out the same arrays, in the same order, on every pass through a network."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self._layers: list[list[Any]] = []
        self._position = 0

    def restart(self) -> None:
        self._position = 0

    def convert(self, array: Any) -> Any:
        return array

    def take(self, make: Any, *sizes: int) -> list[Any]:
        if self._position == len(self._layers):
            self._layers.append([self.convert(array) for array in make(self._random, *sizes)])
        self._position += 1
        return self._layers[self._position - 1]

    def all(self) -> list[Any]:
        return [array for layer in self._layers for array in layer]

    def drop(self, x: Any) -> Any:
        """Dropout, which acts only in training."""
        return x


class YulohLayers(Weights):
    def conv_norm(self, x: Any, inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        filter, *norm = self.take(filter_and_norm, outputs, inputs, size, size)
        return ops.batch_norm(ops.conv2d(x, filter, [stride] * 2, [size // 2] * 2), *norm, is_test=True)[0]

    def linear(self, x: Any, inputs: int, outputs: int) -> Any:
        weight, bias = self.take(dense, outputs, inputs)
        return ops.matmul(x, weight, False, True) + bias

    def layer_norm(self, x: Any) -> Any:
        return ops.layer_norm(x, *self.take(affine, x.shape[-1]), 1e-12, 2)[0]

    def embed(self, ids: Any, count: int, width: int) -> Any:
        return ops.embedding(ids, *self.take(table, count, width))

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        shape = query.shape
        query, key, value = (
            ops.transpose(ops.reshape(x, [*shape[:2], heads, -1]), [0, 2, 1, 3]) for x in (query, key, value)
        )
        scores = ops.matmul(query, key, False, True) * (shape[-1] // heads) ** -0.5
        return ops.reshape(ops.transpose(ops.matmul(ops.softmax(scores, -1), value), [0, 2, 1, 3]), shape)

    def max_pool(self, x: Any) -> Any:
        return ops.pool2d(x, [3, 3], [2, 2], [1, 1], pooling_type="max")

    def global_pool(self, x: Any) -> Any:
        return ops.mean(x, [2, 3])

    def first_token(self, x: Any) -> Any:
        return ops.flatten(ops.slice(x, [1], [0], [1]), 1, 2)

    def activate(self, name: str, x: Any) -> Any:
        return getattr(ops, name)(x)


class TorchLayers(Weights):
    """Calls PyTorch's functions directly, without the overhead of its modules."""

    def __init__(self, torch: Any) -> None:
        super().__init__()
        self._torch, self._functions = torch, torch.nn.functional

    def convert(self, array: Any) -> Any:
        return self._torch.from_numpy(array).cuda()

    def conv_norm(self, x: Any, inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        filter, *norm = self.take(filter_and_norm, outputs, inputs, size, size)
        return self._functions.batch_norm(self._functions.conv2d(x, filter, None, stride, size // 2), *norm)

    def linear(self, x: Any, inputs: int, outputs: int) -> Any:
        return self._functions.linear(x, *self.take(dense, outputs, inputs))

    def layer_norm(self, x: Any) -> Any:
        return self._functions.layer_norm(x, x.shape[-1:], *self.take(affine, x.shape[-1]), 1e-12)

    def embed(self, ids: Any, count: int, width: int) -> Any:
        return self._functions.embedding(ids, *self.take(table, count, width))

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        shape = query.shape
        parts = (x.view(*shape[:2], heads, -1).transpose(1, 2) for x in (query, key, value))
        return self._functions.scaled_dot_product_attention(*parts).transpose(1, 2).reshape(shape)

    def max_pool(self, x: Any) -> Any:
        return self._functions.max_pool2d(x, 3, 2, 1)

    def global_pool(self, x: Any) -> Any:
        return x.mean((2, 3))

    def first_token(self, x: Any) -> Any:
        return x[:, 0]

    def activate(self, name: str, x: Any) -> Any:
        return self._functions.gelu(x) if name == "gelu" else getattr(x, name + "_")()


def resnet50(layers: Any, image: Any, base: int = 64) -> Any:
    x, channels = layers.max_pool(layers.activate("relu", layers.conv_norm(image, 3, base, 7, 2))), base
    for width, blocks in ((base, 3), (2 * base, 4), (4 * base, 6), (8 * base, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > base else 1
            shortcut = x if block else layers.conv_norm(x, channels, 4 * width, 1, stride)
            x = layers.activate("relu", layers.conv_norm(x, channels, width, 1))
            x = layers.activate("relu", layers.conv_norm(x, width, width, 3, stride))
            x, channels = (
                layers.activate("relu", layers.conv_norm(x, width, 4 * width, 1) + shortcut),
                4 * width,
            )
    return layers.linear(layers.global_pool(x), channels, 1000)


def bert_base(layers: Any, words: Any, segments: Any, width: int = 768) -> Any:
    """Returns the pooled output. Every sequence is full, so there is no mask."""
    x = layers.embed(words, 30522, width) + layers.embed(segments, 2, width)
    x = layers.drop(layers.layer_norm(x + layers.take(table, words.shape[1], width)[0]))
    for _ in range(12):
        query, key, value = (layers.linear(x, width, width) for _ in range(3))
        attended = layers.linear(layers.attend(query, key, value, 12), width, width)
        x = layers.layer_norm(layers.drop(attended) + x)
        hidden = layers.activate("gelu", layers.linear(x, width, 4 * width))
        x = layers.layer_norm(layers.drop(layers.linear(hidden, 4 * width, width)) + x)
    return layers.activate("tanh", layers.linear(layers.first_token(x), width, width))


def images(random: np.random.Generator, batch: int) -> list[Any]:
    return [random.standard_normal((batch, 3, 224, 224), np.float32)]


def sentences(random: np.random.Generator, batch: int) -> list[Any]:
    return [random.integers(0, count, (batch, 128)) for count in (30522, 2)]


NETWORKS = {"ResNet-50": (resnet50, images), "BERT-base": (bert_base, sentences)}
