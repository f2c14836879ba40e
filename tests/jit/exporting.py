"""Exporting a function in each format, and running what was written."""

import pytest

import yuloh as paddle
from tests.formats.traced import SPEC
from tests.onnx_export.running import session_of

every_format = pytest.mark.parametrize("format", ["json", "pdmodel", "onnx"])


def outputs_of(function, x):
    return [output.numpy() for output in paddle.utils.flatten(function(paddle.to_tensor(x)))]


def exported(function, format, folder):
    if format == "onnx":
        session = session_of(paddle.onnx.export(function, None, SPEC))
        return lambda x: session({"x": x})
    paddle.jit.save(function, folder / "model", SPEC, format=format)
    layer = paddle.jit.load(folder / "model")
    return lambda x: outputs_of(layer, x)
