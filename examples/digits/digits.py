"""The handwritten digits, split into those that the model learns from and those that it never sees."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
MODEL = HERE / "model"
TRAINING_ROWS = 1400
CREDIT = "Data: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, CC BY 4.0."


def load(held_out: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return images of shape [N, 1, 8, 8] with values from 0 to 1, and their labels."""
    table = np.loadtxt(HERE / "digits.csv.gz", delimiter=",", dtype=np.float32)
    rows = table[TRAINING_ROWS:] if held_out else table[:TRAINING_ROWS]
    return rows[:, :64].reshape(-1, 1, 8, 8) / 16, rows[:, 64].astype(np.int64)
