"""PaddleSeg's own training loop, from a config file, beside real Paddle."""

import re

import numpy as np
from PIL import Image

from tests.ecosystem.comparing import TOLERANCE
from tests.ecosystem.environments import run

EPOCH = 3  # steps
CONFIG = """
batch_size: 4
iters: 6
train_dataset:
  type: Dataset
  dataset_root: .
  train_path: train.txt
  num_classes: 3
  mode: train
  transforms:
    - {type: ResizeStepScaling, min_scale_factor: 0.75, max_scale_factor: 1.25, scale_step_size: 0.25}
    - {type: RandomPaddingCrop, crop_size: [128, 128]}
    - {type: RandomHorizontalFlip}
    - {type: Normalize}
val_dataset:
  type: Dataset
  dataset_root: .
  val_path: val.txt
  num_classes: 3
  mode: val
  transforms: [{type: Normalize}]
optimizer: {type: SGD, momentum: 0.9, weight_decay: 5.0e-4}
lr_scheduler: {type: PolynomialDecay, learning_rate: 0.0001, end_lr: 0, power: 0.9}
loss:
  types: [{type: OhemCrossEntropyLoss, min_kept: 4000}, {type: CrossEntropyLoss}, {type: CrossEntropyLoss}]
  coef: [1, 1, 1]
model: {type: PPLiteSeg, backbone: {type: STDC1}}
"""


def write_dataset(folder):
    """Noisy pictures of blocks, whose colour is their class."""
    random = np.random.default_rng(0)
    for part, count in (("train", 4 * EPOCH), ("val", 2)):
        names = [f"{part}{index}" for index in range(count)]
        for name in names:
            label = np.kron(random.integers(0, 3, (4, 4)), np.ones((32, 32), int)).astype(np.uint8)
            picture = np.eye(3)[label] * 150 + random.integers(0, 100, (*label.shape, 3))
            Image.fromarray(picture.astype(np.uint8)).save(folder / f"{name}.png")
            Image.fromarray(label).save(folder / f"{name}_label.png")
        (folder / f"{part}.txt").write_text("".join(f"{name}.png {name}_label.png\n" for name in names))


def figures(pattern, log):
    return np.array(re.findall(pattern, log), float)


def test_paddleseg_trains_evaluates_saves_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("FLAGS_set_to_1d", "1")  # the loop logs `loss.numpy()[0]`
    write_dataset(tmp_path)
    (tmp_path / "config.yml").write_text(CONFIG)

    def train(framework, *arguments):
        log = run(framework, "-m", "tests.ecosystem.seg_training", "config.yml", *arguments, folder=tmp_path)
        steps = figures(r"iter: (\d+)/\d+, loss: ([\d.]+), lr: ([\d.]+)", log)
        return steps, figures(r"mIoU: ([\d.]+) Acc: ([\d.]+)", log), re.findall(r"Total Flops: \d+", log)

    first = train("paddle", "theirs", EPOCH)
    second = train("paddle", "theirs", 2 * EPOCH, f"theirs/iter_{EPOCH}")
    assert [*first[0][:, 0], *second[0][:, 0]] == [*range(1, 2 * EPOCH + 1)]
    assert second[0][:, 1].max() < first[0][:, 1].min(), "Paddle learned nothing"
    for arguments, expected in (
        (["ours", EPOCH], first),
        (["ours", 2 * EPOCH, f"ours/iter_{EPOCH}"], second),
        (["mixed", 2 * EPOCH, f"theirs/iter_{EPOCH}"], second),
    ):
        steps, scores, size = train("yuloh", *arguments)
        np.testing.assert_allclose(steps, expected[0], rtol=TOLERANCE)
        assert scores.shape == (1, 2)
        np.testing.assert_allclose(scores, expected[1], atol=TOLERANCE)
        assert size == expected[2]
