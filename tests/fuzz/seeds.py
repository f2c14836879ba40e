"""The small, sound files that mutants are made from."""

import contextlib
import io
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import yuloh as paddle
from tests.formats import pir_graphs, programs
from tests.formats.programs import Data
from tests.ops.cases import all_cases
from yuloh import nn
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import encode_model, load_model_from_memory, save_model
from yuloh._engine.formats.shape_ranges import ShapeRange, write_ranges
from yuloh._engine.formats.tensor_stream import encode_tensor
from yuloh._engine.ir import Undecided
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh.jit._saving import forward_graph


class Seed(NamedTuple):
    name: str
    files: dict  # contents by name
    targets: tuple  # the names of those that are mutated
    feeds: dict = {}  # noqa: RUF012  (a model's inputs, as Data by name)
    weight: int = 1  # how often it is drawn


class _Recurrent(nn.Layer):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, x):
        return self.layer(x)[0]


def _networks():
    """Layers that run as generated code, with weights that get packed."""
    image, rows = [1, 8, 9, 9], [2, 5, 8]
    yield "convolution", image, [nn.Conv2D(8, 16, 3, 2, 1), nn.BatchNorm2D(16), nn.ReLU()]
    yield "winograd", [1, 32, 12, 12], [nn.Conv2D(32, 32, 3, padding=1)]
    yield "separable", image, [nn.Conv2D(8, 8, 3, padding=1, groups=8), nn.Conv2D(8, 4, 1, groups=2)]
    yield "transposed", image, [nn.Conv2DTranspose(8, 4, 3, 2, output_padding=1)]
    yield "volume", [1, 2, 4, 4, 4], [nn.Conv3D(2, 4, 2), nn.AvgPool3D(2)]
    yield "pools", image, [nn.MaxPool2D(3, 2, 1), nn.AvgPool2D(2, ceil_mode=True), nn.AdaptiveAvgPool2D(2)]
    yield "resize", image, [nn.Upsample(scale_factor=2), nn.Pad2D(1), nn.Upsample([5, 7], mode="bilinear")]
    yield "norms", image, [nn.GroupNorm(2, 8), nn.PReLU(8), nn.PixelShuffle(2)]
    yield "dense", rows, [nn.Linear(8, 20), nn.LayerNorm(20), nn.Softmax()]
    yield "embedding", None, [nn.Embedding(7, 8), nn.Flatten()]
    yield "lstm", rows, [_Recurrent(nn.LSTM(8, 4, direction="bidirect"))]
    yield "gru", rows, [_Recurrent(nn.GRU(8, 4))]


def _network_graphs():
    paddle.seed(0)
    for name, shape, layers in _networks():
        x = pir_graphs.floats(*shape) if shape else np.arange(6).reshape(2, 3)
        (network := nn.Sequential(*layers)).eval()
        spec = paddle.static.InputSpec([None, *x.shape[1:]], x.dtype.name, "x")
        yield name, forward_graph(network, [spec]), {"x": Data(x)}


def _model(name, suffix, program, params, feeds, weight=1):
    return Seed(name, {f"m{suffix}": program, "m.pdiparams": params}, (f"m{suffix}",), feeds, weight)


def _weight_of(graph):
    """Ops that have kernels of their own are where a bad attribute could do most harm."""
    return 6 if any(node.op.name in CpuBackend.lowerings for node in graph.body.walk()) else 1


def _programs(every):
    """Yield the programs of the formats' tests, and the ops' samples as programs."""
    for case in [case for family in programs.families() for case in programs.cases_of(family)][::every]:
        if not case.error:
            graph = load_model_from_memory(case.program, case.params)
            weight = _weight_of(graph)
            yield _model(str(case), ".pdmodel", case.program, case.params, case.feeds, weight)
            if case.params:
                with contextlib.suppress(ExportError):
                    yield _model(str(case), ".json", *encode_model(graph, 3), case.feeds, weight)
    examples = [(name, make(), 10) for name, make in [*pir_graphs.GRAPHS.items()][::every]]
    for case in all_cases()[::every]:
        if not case.sample.error and not pir_graphs.is_about_lod(case):
            with contextlib.suppress(Undecided):
                example = pir_graphs.sample_example(case, "fixed")
                examples.append((f"{case.op.name}-{case.sample.label}", example, _weight_of(example.graph)))
    for name, (graph, runs), weight in examples:
        if sum(data.size for data in runs[0].values()) < 5000:
            with contextlib.suppress(ExportError):
                feeds = {key: Data(data) for key, data in runs[0].items()}
                yield _model(name, ".json", *encode_model(graph, 3), feeds, weight)


def _written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir()) if path.is_file()}


def _state():
    layer = nn.Linear(2, 3)
    optimizer = paddle.optimizer.Adam(paddle.optimizer.lr.StepDecay(0.1, 2), parameters=layer.parameters())
    layer(paddle.ones([1, 2])).sum().backward()
    optimizer.step()
    return layer.state_dict(), optimizer.state_dict()


def _archives(files):
    for suffix, mode in ((".tar", "w"), (".tar.gz", "w:gz")):
        with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
            for name, data in files.items():
                (member := tarfile.TarInfo(f"model/{name}")).size = len(data)
                archive.addfile(member, io.BytesIO(data))
        yield suffix, stream.getvalue()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(f"model/{name}"), data, zipfile.ZIP_DEFLATED)
    yield ".zip", stream.getvalue()


def _checkpoints():
    weights, moments = _state()
    odd = [np.array(["a", None], object), np.zeros(2, "i4,f8"), np.float16(1), {1, 2}, b"\xff", range(3), 1j]
    nested = {"model": weights, "odd": odd, "random": paddle.get_rng_state("cpu")}
    for kind, name, value, options in (
        ("pickle", "m.pdparams", weights, {}),
        ("pickle", "m.pdparams", weights, {"protocol": 2}),
        ("pickle", "m.pdopt", moments, {}),
        ("pickle", "m.pdstates", {"model": weights, "odd": odd}, {"protocol": 3}),
        ("pickle", "m.pdstates", nested, {}),
        ("safetensors", "m.safetensors", weights, {"safetensors": True}),
    ):
        paddle.save(value, stream := io.BytesIO(), **options)
        yield kind, Seed(name, {name: stream.getvalue()}, (name,), weight=1 if value is nested else 4)
    yield "record", Seed("tensor", {"m.pdtensor": encode_tensor(np.eye(3))}, ("m.pdtensor",))
    state = {"model": weights, "optimizer": moments, "plain": [1, (2.5, None)], "array": np.arange(3)}
    files = _written(lambda folder: paddle.distributed.save_state_dict(state, folder))
    yield "distributed", Seed("state", files, ("0.json",) * 8 + tuple(files))


def build(every=1):
    """Return the seeds of each kind of file. With `every`, take only some of the many small programs."""
    found = [(seed.targets[0][2:], seed) for seed in _programs(every)]
    for name, graph, feeds in _network_graphs():
        for suffix, version in ((".pdmodel", 2), (".json", 3)):
            seed = _model(name, suffix, *encode_model(graph, version), feeds, 60 // every + 1)
            found.append((suffix[1:], seed))
            if name in ("convolution", "dense", "embedding"):
                found.append(("pdiparams", seed._replace(targets=("m.pdiparams",))))
        if name in ("dense", "embedding"):
            files = _written(lambda folder, graph=graph: save_model(graph, folder, 1, combined=False))
            found.append(("variables", Seed(name, files, tuple(files), feeds)))
        if name == "embedding":
            for suffix, data in _archives(seed.files):
                found.append(("archive", Seed(suffix, {f"m{suffix}": data}, (f"m{suffix}",), feeds)))
    ranges = {"x": ShapeRange((1, 3, 8), (4, 3, 64), (2, 3, 32)), "mask": ShapeRange((1,), (4,), (2,))}
    files = _written(lambda folder: write_ranges(folder / "m.pbtxt", ranges))
    seeds = {}
    for kind, seed in [*found, *_checkpoints(), ("ranges", Seed("ranges", files, tuple(files)))]:
        seeds.setdefault(kind, []).append(seed)
    return seeds
