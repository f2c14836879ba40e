"""Exporting a model as a C library, and running that library through ctypes."""

import contextlib
import io
from pathlib import Path

from tests.deploy.packages import Package
from yuloh._cli import main


class Refused(Exception):
    """The command failed, and this is what it said."""


def export(files, folder, *shapes, target=None):
    """Run the command on a model's two files. Each of `shapes` is what follows a --shape, or a tuple."""
    model, params = files
    texts = [shape if isinstance(shape, str) else ",".join(map(str, shape)) for shape in shapes]
    words = ["export", str(model), "--to", "c", "-o", str(folder), *(f"--shape={text}" for text in texts)]
    words += [f"--target={target}"] * bool(target) + [f"--params={params}"] * bool(params)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as complaint:
        if main(words):
            raise Refused(complaint.getvalue())
    return Package(Path(folder))


def create(pd, threads=1, **settings):
    """Each setting names a function of the config, and gives its arguments."""
    config = pd.ConfigCreate()
    try:
        if threads:
            pd.ConfigSetCpuMathLibraryNumThreads(config, threads)
        for name, arguments in settings.items():
            getattr(pd, f"Config{name}")(config, *(str(a) if isinstance(a, Path) else a for a in arguments))
        return Predictor(pd, pd.PredictorCreate(config))
    finally:
        pd.ConfigDestroy(config)


class Predictor:
    def __init__(self, pd, pointer):
        self.pd, self.pointer = pd, pointer
        inputs, outputs = pd.PredictorGetInputNames(pointer), pd.PredictorGetOutputNames(pointer)
        self.inputs = [pd.PredictorGetInputHandle(pointer, name) for name in pd.texts(inputs)]
        self.outputs = [pd.PredictorGetOutputHandle(pointer, name) for name in pd.texts(outputs)]

    def run(self, *inputs):
        for handle, data in zip(self.inputs, inputs, strict=True):
            self.pd.feed(handle, data)
        self.pd.PredictorRun(self.pointer)
        return [*map(self.pd.fetch, self.outputs)]

    def clone(self):
        return Predictor(self.pd, self.pd.PredictorClone(self.pointer))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for handle in self.inputs + self.outputs:
            self.pd.TensorDestroy(handle)
        self.pd.PredictorDestroy(self.pointer)
