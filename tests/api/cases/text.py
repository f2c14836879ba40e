"""`text`: decoding, and the datasets on small files in the published layouts."""

import tempfile
from pathlib import Path

import numpy as np

from tests.api.catalog import outcome, parameters_of
from tests.support.archives import write_archive


def case_viterbi(paddle, make):
    text, lengths = paddle.text, paddle.to_tensor([5, 1, 3])
    potentials, transitions = paddle.to_tensor(make([3, 6, 5])), paddle.to_tensor(make([5, 5]))
    return (
        [*map(parameters_of, [text.viterbi_decode, text.ViterbiDecoder.__init__])],
        text.viterbi_decode(potentials, transitions, lengths),
        text.ViterbiDecoder(transitions, include_bos_eos_tag=False)(potentials, lengths),
        list(text.ViterbiDecoder(paddle.create_parameter([5, 5], "float32")).state_dict()),
    )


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
        path = write_archive(Path(folder, "files.tar.gz"), files)
        return [described(paddle.text.Imdb(path, *each)) for each in [("train", 0), ("test", 2)]]


def case_treebank(paddle, make):
    texts = {"train": b" a b <unk> a <unk> \n c a b b d a b\n", "valid": b" c e \n", "test": b" a f f f\n"}
    options = [("NGRAM", 7), ("NGRAM", 3, "test"), ("SEQ",), ("seq", 6)]
    with tempfile.TemporaryDirectory() as folder:
        path = write_archive(
            Path(folder, "files.tar.gz"),
            {f"./simple-examples/data/ptb.{part}.txt": texts[part] for part in texts},
        )
        datasets = [paddle.text.Imikolov(path, *each, min_word_freq=1) for each in options]
        return [*map(described, datasets)], outcome(paddle.text.Imikolov, path, min_word_freq=1)
