"""PaddleDetection's Trainer on generated pictures. Its wheel has the class, and no command that uses it."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import paddle
from ppdet.core.workspace import load_config
from ppdet.engine import Trainer


def write_data(folder, count=16):
    """Write a COCO set, with one red or blue rectangle in each picture."""
    folder.mkdir()
    draw, images, annotations = np.random.default_rng(0), [], []
    for number in range(1, count + 1):
        (left, top), (width, height) = draw.integers(2, 22, 2).tolist(), draw.integers(26, 40, 2).tolist()
        picture = draw.integers(0, 60, (64, 64, 3), np.uint8)
        picture[top : top + height, left : left + width, 2 * (number % 2)] = 255
        cv2.imwrite(str(folder / f"{number}.png"), picture)
        images.append({"id": number, "file_name": f"{number}.png", "width": 64, "height": 64})
        box = {"bbox": [left, top, width, height], "area": width * height, "iscrowd": 0}
        annotations.append({"id": number, "image_id": number, "category_id": number % 2 + 1, **box})
    categories = [{"id": 1, "name": "blue"}, {"id": 2, "name": "red"}]
    content = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / "shapes.json").write_text(json.dumps(content))


def train(epochs):
    write_data(Path("shapes"))
    paddle.seed(0), np.random.seed(0)
    config = load_config(str(Path(__file__).with_name("detection.yml")))
    config["epoch"] = config["snapshot_epoch"] = epochs // 2
    with paddle.utils.unique_name.guard():  # or the second trainer's parameters would get other names
        Trainer(config).train()

    config["epoch"] = epochs
    resumed = Trainer(config)
    resumed.resume_weights("output/detection/model_final")
    resumed.train(validate=True)

    deployed = Trainer(config, "test")
    deployed.load_weights("output/detection/model_final")
    deployed.export("exported")


def predict():
    """Write what the exported file finds in the first picture."""
    prefix = "exported/detection/model"
    config = paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams")
    config.disable_mkldnn()
    predictor = paddle.inference.create_predictor(config)
    picture = cv2.imread("shapes/1.png")[None, :, :, ::-1].transpose(0, 3, 1, 2) / 255
    feeds = {"image": (picture - 0.5) / 0.25, "scale_factor": np.ones((1, 2))}
    assert predictor.get_input_names() == list(feeds)
    for name, feed in feeds.items():
        predictor.get_input_handle(name).copy_from_cpu(np.ascontiguousarray(feed, np.float32))
    predictor.run()
    np.save("found.npy", predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu())


if __name__ == "__main__":
    if sys.argv[1:] == ["train"]:
        train(epochs=6)
    predict()
