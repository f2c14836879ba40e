"""Configs that ask for TensorRT, and a check of the linear model."""

from pathlib import Path

import numpy as np

from tests.inference import models
from yuloh import inference


def from_memory(files, device=0, **engine):
    """Return a Config that runs the contents of these files with TensorRT."""
    program, params = (Path(path).read_bytes() for path in files)
    config = inference.Config()
    config.set_model_buffer(program, len(program), params, len(params))
    config.enable_use_gpu(100, device)
    config.enable_tensorrt_engine(**engine)
    return config


def assert_linear(predictor, rows):
    x = np.arange(rows * 4, dtype=np.float32).reshape(rows, 4)
    np.testing.assert_array_equal(predictor.run([x])[0], x @ models.WEIGHT)


def ranged(config, least=1, usual=2, most=4):
    config.set_trt_dynamic_shape_info({"x": [least, 4]}, {"x": [most, 4]}, {"x": [usual, 4]})
    return config
