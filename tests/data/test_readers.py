"""The readers of `dataset` and `reader`, and the text datasets."""

import gzip
import pickle
import struct

import numpy as np
import pytest

import yuloh as paddle
from tests.support.archives import tarred


@pytest.fixture
def cached(dataset_cache, monkeypatch):
    """Return a function that puts a file where the datasets look, so that none is downloaded."""
    monkeypatch.setattr("yuloh.utils._fetching.fetch", lambda *args: pytest.fail("a download was tried"))

    def put(name, contents):
        (path := dataset_cache / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)

    return put


def test_old_readers_scale_their_samples(cached):
    cached(
        "mnist/t10k-images-idx3-ubyte.gz", gzip.compress(struct.pack(">4I", 2051, 2, 28, 28) + b"3" * 1568)
    )
    cached("mnist/t10k-labels-idx1-ubyte.gz", gzip.compress(struct.pack(">2I", 2049, 2) + bytes([3, 4])))
    batch = pickle.dumps({b"data": np.full((2, 3072), 51, "uint8"), b"labels": [1, 2]}, 2)
    cached("cifar/cifar-10-python.tar.gz", tarred({"c/data_batch_1": batch}, "w:gz"))
    cached("uci_housing/housing.data", " ".join(map(str, range(70))).encode())

    [(pixels, label), _] = paddle.dataset.mnist.test()()
    assert (pixels.shape, pixels.dtype, pixels[0], label) == ((784,), "float32", pytest.approx(-0.6), 3)
    pictures = list(paddle.reader.firstn(paddle.dataset.cifar.train10(cycle=True), 3)())
    assert [(pixels[0], label) for pixels, label in pictures] == [(np.float32(0.2), n) for n in (1, 2, 1)]
    [(features, price)] = paddle.dataset.uci_housing.test()()
    assert (features.tolist(), price.tolist()) == ([0.5] * 13, [69])


def test_a_damaged_text_dataset_is_named(cached):
    cached("uci_housing/housing.data", b"1 2 3")
    with pytest.raises(ValueError, match=r"housing\.data is damaged"):
        paddle.text.UCIHousing()


def test_an_error_in_a_threaded_reader_reaches_the_loop():
    with pytest.raises(ZeroDivisionError):
        list(paddle.reader.buffered(lambda: (1 / n for n in (1, 0)), 4)())
