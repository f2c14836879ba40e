"""`utils`, `reader`, places, and the text datasets on small files in the published layouts."""

import io
import random
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from tests.api.catalog import outcome


def case_nests(paddle, make):
    utils = paddle.utils
    pairs = [
        ([1, 2], (1, 2)),
        ([1, [2]], [1, 2]),
        ([1], [1, 2]),
        ({"a": 1}, {"b": 1}),
        ([{"a": 1}], [{"a": 2}]),
    ]
    return (
        [utils.is_sequence(item) for item in ({}, "a", [], range(2), {1}, paddle.ones([1]))],
        [utils.to_sequence(item) for item in (1, (1,), "ab")],
        [outcome(utils.assert_same_structure, *pair, check) for pair in pairs for check in (True, False)],
        outcome(utils.assert_same_structure, [None, 1], [[1, 2], 1], skip_if=lambda item: item is None),
        [utils.hold_mutable_vars(item) for item in ([1, [2]], [1], {"a": (1,)})],
        utils.layers_utils.copy_mutable_vars([1, [2]]),
    )


def case_arguments(paddle, make):
    utils = paddle.utils
    return (
        [outcome(utils.strtobool, word) for word in ("Yes", "off", "T", "0", "maybe")],
        [outcome(utils.convert_to_list, value, 2, "size") for value in (1, (1, 2), [1], 1.5, ["x", 1])],
        utils.convert_to_list(1.5, 2, "size", float),
        [
            utils.convert_shape_to_list(shape)
            for shape in ((1, paddle.to_tensor(2)), paddle.to_tensor([1, 2]))
        ],
    )


def case_readers(paddle, make):
    reader, digits = paddle.reader, lambda: range(10)
    random.seed(0)
    made = [
        reader.shuffle(digits, 4),
        reader.firstn(digits, 3),
        reader.chain(lambda: [[1], [2]], lambda: [3]),
        reader.cache(digits),
        reader.buffered(digits, 3),
        reader.map_readers(lambda a, b: a + b, digits, lambda: [3, 4]),
        reader.xmap_readers(lambda a: a + 1, digits, 2, 2, True),
        reader.compose(lambda: [1, 2], lambda: [(3, 4), (5, 6)]),
        reader.compose(digits, lambda: [3]),
        reader.compose(digits, lambda: [3], check_alignment=False),
    ]
    return [outcome(lambda each: list(each()), each) for each in made * 2]


def case_places(paddle, make):
    kinds = ("cpu", "gpu", "cuda_pinned", "xpu", "xpu_pinned", "ipu", "custom")
    place = paddle.CPUPlace()
    return [getattr(place, f"is_{kind}_place")() for kind in kinds], place.gpu_device_id()


def archive(folder, files):
    with tarfile.open(path := f"{folder}/files.tar.gz", "w:gz") as written:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            written.addfile(entry, io.BytesIO(contents))
    return path


def described(dataset):
    return [*map(repr, dataset.word_idx)], [dataset[index] for index in range(len(dataset))]


def case_housing(paddle, make):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "housing.data"), make([11, 14]))
        parts = [paddle.text.UCIHousing(str(path), mode) for mode in ("train", "test")]
    return [[part[index] for index in range(len(part))] for part in parts]


def case_reviews(paddle, make):
    files = {
        "aclImdb/train/neg/0.txt": b"Bad, bad film! It's<br />bad\n",
        "aclImdb/train/pos/1.txt": b"good film good a",
        "aclImdb/test/pos/1.txt": b"a good one",
        "aclImdb/train/unsup/1.txt": b"zz zz zz zz",
        "aclImdb/test/neg/1.txt": b"one bad",
    }
    with tempfile.TemporaryDirectory() as folder:
        path = archive(folder, files)
        return [described(paddle.text.Imdb(path, *each)) for each in [("train", 0), ("test", 2)]]


def case_treebank(paddle, make):
    texts = {"train": b" a b <unk> a <unk> \n c a b b d a b\n", "valid": b" c e \n", "test": b" a f f f\n"}
    options = [("NGRAM", 7), ("NGRAM", 3, "test"), ("SEQ",), ("seq", 6)]
    with tempfile.TemporaryDirectory() as folder:
        path = archive(folder, {f"./simple-examples/data/ptb.{part}.txt": texts[part] for part in texts})
        datasets = [paddle.text.Imikolov(path, *each, min_word_freq=1) for each in options]
        return [*map(described, datasets)], outcome(paddle.text.Imikolov, path, min_word_freq=1)


def case_initial_seed(paddle, make):
    paddle.seed(41)
    paddle.rand([2])
    return paddle.random.initial_seed()
