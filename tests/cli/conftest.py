import pytest

from tests.inference import models


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in a folder that holds the model `linear`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("YULOH_DEBUG", raising=False)
    models.linear(tmp_path / "linear")
