"""cuBLASLt and cuDNN for a test: the real ones on a real device, and stand-ins on the shim."""

import contextlib
from types import SimpleNamespace

import pytest

from tests.gpu.cublas_stand_in import Cublas
from tests.gpu.cudnn_stand_in import Frontend
from tests.gpu.devices import MODE
from yuloh._engine.base.dtypes import FLOAT16
from yuloh._engine.runtime.gpu.libraries import cublas, cudnn, shelf


def stock(monkeypatch, chosen, *, tries=True):
    """Give a shim the stand-ins, and return them."""
    if MODE == "device":
        if chosen.libraries is None:
            pytest.skip("the GPU is not NVIDIA's")
        offered = [chosen.libraries.offers(kind, FLOAT16) for kind in ("matmul", "conv_fprop")]
        assert not chosen.libraries.faults
        if len(chosen.libraries.opened) < 2:
            pytest.skip("needs cuBLASLt and cuDNN")
        assert all(offered)
        return None
    vendors = SimpleNamespace(cublas=Cublas(), cudnn=Frontend())
    openers = {
        "cuBLASLt": lambda: cublas.CublasLt(vendors.cublas),
        "cuDNN": lambda: cudnn.Cudnn(vendors.cudnn),
    }
    monkeypatch.setattr(chosen, "libraries", shelf.Shelf(chosen, openers, contextlib.nullcontext))
    if not tries:  # a trial compiles our own kernels
        monkeypatch.setattr(shelf, "agrees", lambda *args: True)
    return vendors
