"""Classify handwritten digits. This is a plain Paddle program: `yuloh exec examples/digits/classify.py`."""

import digits
import numpy as np
from paddle import inference

SHADES = " .:+#@"
SHOWN = 4


def load(model: str, params: str) -> inference.Predictor:
    return inference.create_predictor(inference.Config(model, params))


def predict(predictor: inference.Predictor, images: np.ndarray) -> np.ndarray:
    """Return each image's probabilities for the digits 0 to 9."""
    predictor.get_input_handle("image").copy_from_cpu(images)
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def draw(image: np.ndarray) -> list[str]:
    levels = np.rint(image[0] * (len(SHADES) - 1)).astype(int)
    return ["".join(2 * SHADES[level] for level in row) for row in levels]


def report(images: np.ndarray, labels: np.ndarray, probabilities: np.ndarray) -> None:
    answers = probabilities.argmax(axis=1)
    columns = [
        [*draw(images[i]), "", f"reads {answers[i]} ({probabilities[i].max():.0%})", f"label {labels[i]}"]
        for i in range(SHOWN)
    ]
    for cells in zip(*columns, strict=True):
        print("   ".join(f"{cell:^16}" for cell in cells).rstrip())
    right = int((answers == labels).sum())
    print(f"\n{right} of {len(labels)} held-out digits are right ({right / len(labels):.1%}).")


def main() -> None:
    images, labels = digits.load(held_out=True)
    prefix = digits.MODEL / "inference"
    report(images, labels, predict(load(f"{prefix}.pdmodel", f"{prefix}.pdiparams"), images))
    print(digits.CREDIT)


if __name__ == "__main__":
    main()
