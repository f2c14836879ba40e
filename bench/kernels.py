"""Time single layers at the shapes that real networks give them, against this machine's roofline.

A row sums the kernels that the layer launches, each at its best over the rounds. Images are channels-last, as
a convolution leaves them. Forward rows have constant weights, as in inference. Gradient rows are eager mode's
backward pass. Run nothing else meanwhile.
"""

import argparse
import functools
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

import yuloh as paddle
from yuloh._engine.ir import Builder, Graph, TensorType, ops
from yuloh._engine.profiling import events, plans, report, roofline
from yuloh._engine.runtime import Session
from yuloh.nn import functional as F

COLD_BYTES = 128 << 20  # of weights, taken in turn, so that none is still in a cache when it comes round

# Name: channels, filters, image side, window, stride, groups.
CONVOLUTIONS = {
    "stem 7x7/2": (3, 64, 224, 7, 2, 1),
    "stem 3x3/2": (3, 16, 224, 3, 2, 1),
    "3x3, early": (64, 64, 56, 3, 1, 1),
    "3x3, middle": (256, 256, 14, 3, 1, 1),
    "3x3, late": (512, 512, 7, 3, 1, 1),
    "3x3/2": (128, 128, 56, 3, 2, 1),
    "3x3, 32 groups": (256, 256, 28, 3, 1, 32),
    "1x1, narrow": (16, 64, 112, 1, 1, 1),
    "1x1, widening": (64, 256, 56, 1, 1, 1),
    "1x1, late": (2048, 512, 7, 1, 1, 1),
    "1x1/2": (512, 1024, 28, 1, 2, 1),
    "depthwise 3x3": (72, 72, 56, 3, 1, 72),
    "depthwise 3x3/2": (64, 64, 112, 3, 2, 64),
    "depthwise 5x5": (672, 672, 14, 5, 1, 672),
}
TRAINED = ("3x3, early", "3x3/2", "1x1, widening", "depthwise 3x3")
# Rows, depth, columns.
PRODUCTS = ((128, 768, 768), (128, 768, 3072), (128, 3072, 768), (16, 512, 2048), (1, 768, 3072))

rng = np.random.default_rng(0)


class Run(NamedTuple):
    call: Callable[[], object]
    copies: int = 1  # of the layer, in one call


Case = tuple[str, Callable[[], Run]]


def random(*shape: int) -> np.ndarray:
    return rng.random(shape, np.float32) - 0.5


def image(channels: int, side: int, batch: int = 1) -> np.ndarray:
    return random(batch, side, side, channels).transpose(0, 3, 1, 2)


def forward(layer: Callable, inputs: list, weights: list = (), copies: int = 1) -> Run:
    """Each copy has its own inputs and weights, so that no pass can join them."""
    builder = Builder()
    with builder.active():
        for copy in range(copies):
            args = [builder.argument(TensorType(data.shape, data.dtype)) for data in inputs]
            builder.block.results.append(layer(*args, *(builder.constant(data + copy) for data in weights)))
    return Run(functools.partial(Session(Graph(builder.block, [], [])).run, inputs * copies), copies)


def backward(layer: Callable, *arrays: np.ndarray) -> Run:
    tensors = [paddle.to_tensor(data, stop_gradient=False) for data in arrays]
    for tensor, data in zip(tensors, arrays, strict=True):
        tensor._value.data = data  # to keep its layout
    out = layer(*tensors)
    grad = paddle.zeros(out.shape)
    grad._value.data = out._value.data.copy(order="K")
    return Run(lambda: paddle.grad(out, tensors, grad, retain_graph=True))


def convolution(channels, filters, side, window, stride, groups) -> Run:
    def layer(x, filter, bias):
        return ops.relu(ops.conv2d(x, filter, (stride,) * 2, (window // 2,) * 2, groups=groups) + bias)

    x = random(1, channels, side, side) if channels == 3 else image(channels, side)
    return forward(layer, [x], [random(filters, channels // groups, window, window), random(filters, 1, 1)])


def convolution_gradient(channels, filters, side, window, stride, groups) -> Run:
    layer = functools.partial(F.conv2d, stride=stride, padding=window // 2, groups=groups)
    return backward(layer, image(channels, side, 4), random(filters, channels // groups, window, window))


def attention(q, k, v):
    return ops.matmul(ops.softmax(ops.matmul(q, k, transpose_y=True) * 0.125), v)


def cases() -> Iterator[Case]:
    def case(name: str, make: Callable, *args) -> Case:
        return name, functools.partial(make, *args)

    def layer_norm(x, scale, bias):
        return ops.layer_norm(x, scale, bias)[0]

    for name, sizes in CONVOLUTIONS.items():
        yield case(f"conv {name}: {sizes[0]} to {sizes[1]} at {sizes[2]}", convolution, *sizes)
    transposed = functools.partial(ops.conv2d_transpose, strides=(2, 2))
    yield case(
        "conv transposed 2x2/2: 64 at 80", forward, transposed, [image(64, 80)], [random(64, 64, 2, 2)]
    )
    for rows, depth, columns in PRODUCTS:
        name = f"product {rows}x{depth}x{columns}"
        operands = [random(rows, depth)], [random(depth, columns)]
        yield case(f"{name}, warm", forward, ops.matmul, *operands)
        yield case(f"{name}, cold", forward, ops.matmul, *operands, COLD_BYTES // (4 * depth * columns))
    for queries, keys in ((128, 128), (197, 197), (1, 512)):
        inputs = [random(1, length, 12, 64).transpose(0, 2, 1, 3) for length in (queries, keys, keys)]
        yield case(f"attention, 12 heads: {queries} by {keys}", forward, attention, inputs)
    for batch in (1, 16):
        inputs, weights = (
            [random(64, batch, 1024), random(batch, 256), random(batch, 256)],
            [random(1024, 256), random(1024)],
        )
        yield case(
            f"LSTM scan, 64 steps of 256: batch {batch}",
            forward,
            lambda *args: ops.rnn_scan(*args, mode="LSTM")[0],
            inputs,
            weights,
        )
    yield case("layer norm 128x768", forward, layer_norm, [random(128, 768)], [random(768), random(768)])
    yield case("group norm: 128 at 32", forward, lambda x: ops.group_norm(x, groups=32)[0], [image(128, 32)])
    yield case("gelu 128x3072", forward, ops.gelu, [random(128, 3072)])
    yield case("softmax 1536x128", forward, ops.softmax, [random(1536, 128)])
    yield case("softmax 40x6625", forward, ops.softmax, [random(40, 6625)])
    yield case("softmax of 2 channels at 192", forward, lambda x: ops.softmax(x, 1), [image(2, 192)])
    for name, options, x in (
        (
            "max 3x3/2: 64 at 112",
            {"kernel_size": (3, 3), "strides": (2, 2), "paddings": (1, 1)},
            image(64, 112),
        ),
        (
            "mean 2x2/2: 256 at 56",
            {"kernel_size": (2, 2), "strides": (2, 2), "pooling_type": "avg"},
            image(256, 56),
        ),
        (
            "global: 120 at 28",
            {"kernel_size": (1, 1), "adaptive": True, "pooling_type": "avg"},
            image(120, 28),
        ),
    ):
        yield case(f"pool {name}", forward, functools.partial(ops.pool2d, **options), [x])
    for method, channels, side, times in (
        ("nearest", 96, 40, 2),
        ("bilinear", 128, 32, 2),
        ("bilinear", 2, 48, 4),
    ):
        size = {"out_h": side * times, "out_w": side * times, "align_corners": False, "interp_method": method}
        layer = functools.partial(getattr(ops, f"{method}_interp"), **size)
        yield case(f"resize {method} x{times}: {channels} at {side}", forward, layer, [image(channels, side)])

    def batch_norm(x, scale, bias):
        return F.batch_norm(x, paddle.zeros([64]), paddle.ones([64]), scale, bias, training=True)

    for name in TRAINED:
        yield case(f"gradient of conv {name}, batch 4", convolution_gradient, *CONVOLUTIONS[name])
    for name, layer, *arrays in (
        ("product 512x768x768", paddle.matmul, random(512, 768), random(768, 768)),
        (
            "attention, 12 heads: 128",
            F.scaled_dot_product_attention,
            *(random(1, 128, 12, 64) for _ in "qkv"),
        ),
        (
            "layer norm 512x768",
            lambda x, *rest: F.layer_norm(x, 768, *rest),
            random(512, 768),
            random(768),
            random(768),
        ),
        ("batch norm: 64 at 56, batch 4", batch_norm, image(64, 56, 4), random(64), random(64)),
        ("softmax 1536x128", F.softmax, random(1536, 128)),
        ("max pool 3x3/2: 64 at 112", lambda x: F.max_pool2d(x, 3, 2, 1), image(64, 112)),
        (
            "bilinear x2: 128 at 32",
            lambda x: F.interpolate(x, scale_factor=2, mode="bilinear"),
            image(128, 32),
        ),
    ):
        yield case(f"gradient of {name}", backward, layer, *arrays)


def measure(run: Run, rounds: int, threads: int) -> report.BestTimes:
    best = report.BestTimes()
    roofline.sample_peak(threads, 10)
    for _ in range(rounds if run.copies == 1 else max(rounds // 4, 2)):
        with events.Recording(plans.PROBES) as recording:
            run.call()
        best.add_run(recording.events)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose names hold one of these")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--detail", action="store_true", help="also print each row's kernels")
    options = parser.parse_args()
    os.environ["YULOH_NUM_THREADS"] = str(options.threads)

    measured = []
    for name, make in cases():
        if not options.words or any(word in name for word in options.words):
            run = make()
            measured.append((name, run.copies, measure(run, options.rounds, options.threads)))
    rows = [["layer", "ms", *report.RATE_TITLES, "kernels"]]
    for name, copies, best in measured:
        kinds = " ".join(kind for (kind,) in best.tallies(lambda work: (work.kernel,)))
        for tally in best.tallies(lambda work: ()).values():
            rows.append([name, f"{tally.seconds / copies * 1e3:.3f}", *tally.rates(), kinds])
        if not kinds:
            rows.append([name, *"-" * 5, "none: it runs on NumPy"])
        if options.detail:
            print(f"{name}\n{best.format()}\n")
    print(
        f"FMA peak on {options.threads} thread(s): {roofline.peak_flops(options.threads) / 1e9:.1f} GFLOP/s\n"
    )
    print(report.format_table(rows, range(1, 5)))


if __name__ == "__main__":
    main()
