"""One small model in each format, and every way in which a model's files get into yuloh."""

import functools
import tarfile
import tempfile
from pathlib import Path

import numpy as np

import yuloh
from tests.support.commands import command
from yuloh import inference, nn, static

SUFFIXES = (".json", ".pdmodel")
X = np.float32([[1, -2, 3, 4]])
WEIGHT, BIAS = np.arange(12, dtype=np.float32).reshape(4, 3) - 5, np.float32([1, -99, 2])
Y = np.maximum(X @ WEIGHT + BIAS, 0)

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 1234\n"
HTML_PAGE = b"\n<!DOCTYPE html>\n<html><body><h1>404 Not Found</h1></body></html>\n"


def network(weight=WEIGHT, bias=BIAS):
    with yuloh.utils.unique_name.guard():
        layer = nn.Linear(*weight.shape)
    layer.set_state_dict({"weight": weight, "bias": bias})
    return nn.Sequential(layer, nn.ReLU())


@functools.cache
def exported(suffix):
    """Return the contents of the model file and the params file."""
    with tempfile.TemporaryDirectory() as folder:
        spec = [static.InputSpec([None, 4], "float32", "x")]
        yuloh.jit.save(network(), f"{folder}/net", spec, format=suffix[1:])
        return Path(folder, f"net{suffix}").read_bytes(), Path(folder, "net.pdiparams").read_bytes()


def write(folder, suffix, program, params, stem="net"):
    """Write the files that are not None, and return the model file's path."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in {stem + suffix: program, f"{stem}.pdiparams": params}.items():
        if contents is not None:
            (folder / name).write_bytes(contents)
    return folder / (stem + suffix)


# Each door takes a path and a scratch folder, and returns the model's result for X.


def predict(config):
    return inference.create_predictor(config).run([X])[0]


def by_config(path, scratch):
    return predict(inference.Config(path))


def by_jit(path, scratch):
    return yuloh.jit.load(path)(X).numpy()


def by_static(path, scratch):
    with static.scope_guard(static.Scope()):
        program, [name], outputs = static.load_inference_model(path, executor := static.Executor())
        return executor.run(program, {name: X}, outputs)[0]


def by_run(path, scratch):
    np.save(scratch / "x.npy", X)
    command("run", path, "--input", scratch / "x.npy", "-o", scratch / "y.npz")
    with np.load(scratch / "y.npz") as outputs:
        return outputs[outputs.files[0]]


def by_inspect(path, scratch):
    assert "Parameters: 15 in 2 tensors" in command("inspect", path)
    return by_config(path, scratch)


def by_convert(path, scratch):
    command("convert", path, "-o", scratch / "converted")
    return by_config(scratch / "converted", scratch)


def by_export(path, scratch):
    import onnxruntime

    command("export", path, "--to", "onnx", "-o", scratch / "net.onnx")
    return onnxruntime.InferenceSession(str(scratch / "net.onnx")).run(None, {"x": X})[0]


DOORS = [by_config, by_jit, by_static, by_run, by_inspect, by_convert, by_export]


# These take only the path of a model file.


def by_both_files(model, scratch):
    return predict(inference.Config(model, model.with_suffix(".pdiparams")))


def by_folder_and_prefix(model, scratch):
    return predict(inference.Config(model.parent, model.stem))


def by_load(model, scratch):
    bias, weight = sorted(yuloh.load(model.with_suffix(""), return_numpy=True).values(), key=np.ndim)
    return np.maximum(X @ weight + bias, 0)


def by_archive(model, scratch):
    with tarfile.open(scratch / "packed.tar", "w") as archive:
        archive.add(model.parent, "inner")
    return by_config(scratch / "packed.tar", scratch)


FILE_DOORS = [*DOORS, by_both_files, by_folder_and_prefix, by_load, by_archive]


def from_buffers(program, params):
    config = inference.Config()
    config.set_model_buffer(program, len(program), params, len(params))
    return predict(config)
