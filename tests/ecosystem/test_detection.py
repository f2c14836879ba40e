"""PaddleDetection's own Trainer trains, resumes, evaluates and exports."""

import json
import re

import numpy as np

from tests.ecosystem.environments import ROOT, run

SCRIPT = ROOT / "tests/ecosystem/detection_training.py"


def test_the_trainer_trains_resumes_evaluates_and_exports(tmp_path):
    log = run("yuloh", SCRIPT, "train", folder=tmp_path)
    steps = np.array(re.findall(r"Epoch: \[(\d+)\].* loss: (\S+)", log), float)
    assert steps[:, 0].tolist() == np.repeat(range(6), 4).tolist()
    assert steps[16:20, 1].mean() < steps[:4, 1].mean()  # the last epoch has another assigner
    assert "Average Precision" in log

    evaluated = [box for box in json.loads((tmp_path / "bbox.json").read_text()) if box["image_id"] == 1]
    ours = np.load(tmp_path / "found.npy")
    assert len(ours) == 5
    np.testing.assert_allclose(ours[:, 1], [box["score"] for box in evaluated], rtol=1e-3)
    np.testing.assert_allclose(ours[:, 2:4], [box["bbox"][:2] for box in evaluated], atol=0.01)

    (tmp_path / "found.npy").unlink()
    run("paddle", SCRIPT, folder=tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), ours, atol=0.01)
