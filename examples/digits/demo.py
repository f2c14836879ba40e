"""From training to deployment, as a plain Paddle program: `yuloh exec examples/digits/demo.py`."""

import statistics
import time
from pathlib import Path

import classify
import digits
import numpy as np
import paddle
import train
from PIL import Image, ImageDraw

FOLDER = Path("build", "demo")
COLUMNS, ROWS, CELL = 12, 4, 64


def latency(predictor: paddle.inference.Predictor, images: np.ndarray) -> float:
    """Return the median milliseconds of a run, with the copies in and out."""
    times = []
    for _ in range(101):
        start = time.perf_counter()
        classify.predict(predictor, images)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def picture(images: np.ndarray, labels: np.ndarray, probabilities: np.ndarray) -> Image.Image:
    """Return a sheet of digits with the model's answers. Its mistakes come last, in red."""
    answers = probabilities.argmax(axis=1)
    wrong = np.flatnonzero(answers != labels)[:COLUMNS]
    shown = [*np.flatnonzero(answers == labels)[: COLUMNS * ROWS - len(wrong)], *wrong]
    width, height = CELL + 12, CELL + 30
    sheet = Image.new("RGB", (COLUMNS * width + 12, ROWS * height + 12), "white")
    for place, index in enumerate(shown):
        left, top = 12 + place % COLUMNS * width, 12 + place // COLUMNS * height
        digit = Image.fromarray((240 * (1 - images[index, 0])).astype(np.uint8))
        sheet.paste(digit.resize((CELL, CELL), Image.Resampling.NEAREST), (left, top))
        text, colour = f"{answers[index]} ({probabilities[index].max():.0%})", "darkgreen"
        if index in wrong:
            text, colour = f"{answers[index]}, but is {labels[index]}", "red"
        ImageDraw.Draw(sheet).text((left + 4, top + CELL + 3), text, colour)
    return sheet


def main() -> None:
    print(f"1. Training on {digits.TRAINING_ROWS:,} digits, {train.EPOCHS} times over")
    net = train.train()

    prefix = FOLDER / "digits"
    paddle.jit.save(net, str(prefix), [train.IMAGE])
    print(f"\n2. Exported to {prefix}.json and {prefix}.pdiparams")

    print("\n3. Running those files in the predictor\n")
    predictor = classify.load(f"{prefix}.json", f"{prefix}.pdiparams")
    images, labels = digits.load(held_out=True)
    probabilities = classify.predict(predictor, images)
    classify.report(images, labels, probabilities)
    one, every = latency(predictor, images[:1]), latency(predictor, images)
    print(f"Latency: {one:.3f} ms for one digit, and {every:.2f} ms for all {len(images)} at once.")

    picture(images, labels, probabilities).save(FOLDER / "predictions.png")
    print(f"\n4. Drew the predictions in {FOLDER / 'predictions.png'}\n\n{digits.CREDIT}")


if __name__ == "__main__":
    main()
