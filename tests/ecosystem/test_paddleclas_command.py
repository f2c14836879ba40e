"""PaddleClas's own command classifies a picture with a network that yuloh exported, as it does on Paddle."""

import json
import re

import numpy as np
from PIL import Image

from tests.ecosystem.comparing import TOLERANCE
from tests.ecosystem.environments import run

EXPORT = """
import paddle
from tests.ecosystem import stages
from tests.ecosystem.toolkits.clas import Classifier

model = Classifier("PPLCNet_x0_25")
net = paddle.nn.Sequential(stages.first_run(model, None)[0], paddle.nn.Softmax())
net.eval()
specs = [paddle.static.InputSpec([None, 3, 224, 224], "float32")]
paddle.jit.save(net, "model/inference", input_spec=specs, format="pdmodel")
"""
COMMAND = "from paddleclas.paddleclas import main; main()"


def test_the_command_ranks_classes_as_on_paddle(tmp_path, monkeypatch):
    picture = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    Image.fromarray(picture).resize((320, 240)).save(tmp_path / "picture.png")
    (tmp_path / "export.py").write_text(EXPORT)
    (tmp_path / "command.py").write_text(COMMAND)
    run("yuloh", "export.py", folder=tmp_path)

    def ranking(framework):
        options = ["--inference_model_dir=model", "--infer_imgs=picture.png", "--cpu_num_threads=1"]
        log = run(framework, "command.py", *options, folder=tmp_path)
        return [*map(json.loads, re.search(r"class_ids: (\[.*?\]), scores: (\[.*?\])", log).groups())]

    classes, scores = ranking("yuloh")
    monkeypatch.setenv(
        "FLAGS_enable_pir_api", "0"
    )  # the command needs a .pdmodel, and Paddle looks for .json
    expected_classes, expected_scores = ranking("paddle")
    assert len(set(expected_scores)) == 5
    assert classes == expected_classes
    np.testing.assert_allclose(scores, expected_scores, rtol=TOLERANCE)
