"""Tensors on mapped files, and tensors that have given up their memory."""

import numpy as np
import pytest

import yuloh as paddle


def test_mapped_slices(tmp_path):
    np.arange(8, dtype="float32").tofile(path := tmp_path / "numbers")
    storage = paddle.MmapStorage(path, 28)
    piece = storage.get_slice("float32", 8, 11)
    assert piece.tolist() == [2, 3, 4] and storage.get_slice("float32", 20).tolist() == [5, 6]
    piece.zero_()
    assert np.fromfile(path, "float32").tolist() == [*range(8)]
    with pytest.raises(ValueError, match="bytes 8 to 32"):
        storage.get_slice("float32", 8, 14)
    with pytest.raises(ValueError, match="which has 32"):
        paddle.MmapStorage(path, 33)


def test_a_cleared_tensor_cannot_be_read_but_backward_keeps_its_own():
    x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    y = x + 1
    total = (y * y).sum()
    y._clear_data()
    with pytest.raises(RuntimeError, match="memory was cleared"):
        y + 1
    total.backward()
    assert x.grad.tolist() == [4, 6]
    y.set_value(x)
    x._clear()
    assert y.tolist() == x.copy_(y).tolist() == [1, 2]
