"""The TensorRT route is tested with ONNX Runtime's CPU provider in TensorRT's place."""

import pytest

from tests.inference import models
from tests.inference.tensorrt import provider


@pytest.fixture
def runtime(monkeypatch):
    return provider.install(monkeypatch)


@pytest.fixture
def linear(tmp_path):
    return models.linear(tmp_path / "linear")
