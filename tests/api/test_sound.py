"""Sound files and datasets, where no record of Paddle can judge."""

import zipfile

import numpy as np
import pytest

import yuloh as paddle
from yuloh import audio


def test_loud_samples_are_clipped(tmp_path):
    audio.save(tmp_path / "a.wav", paddle.to_tensor([[1.0, -3.0, 0.5]], "float64"), 8000)
    assert audio.load(tmp_path / "a.wav", normalize=False)[0].tolist() == [[32767, -32768, 16384]]


def test_a_cut_file_is_refused(tmp_path):
    audio.save(path := tmp_path / "a.wav", paddle.zeros([2, 4]), 8000)
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(ValueError, match="middle of a frame"):
        audio.load(path)


@pytest.fixture
def cache(dataset_cache, tmp_path):
    audio.save(tmp_path / "sound.wav", paddle.full([1, 600], 0.25), 8000)
    dataset_cache.mkdir(parents=True)
    return dataset_cache


def cached_archive(cache, texts, sounds):
    """The archive is in the cache already, so its address is never asked."""
    with zipfile.ZipFile(cache / "sounds.zip", "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        for name in sounds:
            archive.write(cache.parents[2] / "sound.wav", name)
    return {"url": "http://127.0.0.1:9/sounds.zip"}


def test_esc50(cache):
    dataset = audio.datasets.ESC50
    table = "filename,fold,target\n" + "".join(f"{fold}.wav,{fold},{7 * fold}\n" for fold in (1, 2, 3))
    archive = cached_archive(
        cache, {dataset.meta: table}, [f"{dataset.audio_path}/{n}.wav" for n in (1, 2, 3)]
    )
    train, held_out = dataset(split=2, archive=archive), dataset("dev", 2, "mfcc", archive, n_mfcc=4)
    assert (train.labels, len(held_out), len(dataset.label_list)) == ([7, 21], 1, 50)
    np.testing.assert_array_equal(train[1][0], np.full(600, 0.25))
    np.testing.assert_array_equal(held_out[0][0], audio.features.MFCC(8000, 4)(train[0][0]))


def test_tess(cache):
    dataset = audio.datasets.TESS
    names = [f"{dataset.audio_path}/OAF_{word}.wav" for word in ("back_sad", "bar_angry", "base_ps")]
    archive = cached_archive(cache, {}, names)
    assert [dataset(mode, 2, 1, archive=archive).labels for mode in ("train", "dev")] == [[0], [6, 5]]
