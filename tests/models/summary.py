"""What is recorded of an output: all of a small one, and a sample of a large one."""

import numpy as np

from tests.support.compare import assert_same

RANDOM_POSITIONS = 2000
LARGEST_POSITIONS = 300

# In a quantised model, a value on a rounding boundary may land on either side, and later layers amplify that.
# So an input's result is either the same to float32's precision, or well off. Between Paddle's own settings,
# 14% of 242 images were off, by up to 9% of the largest result. A wrong kernel moves nearly every one.
_OFF_RATE, _FURTHEST_OFF = 0.2, 0.3


def summarise(output):
    peaks = None
    if output.size > RANDOM_POSITIONS + LARGEST_POSITIONS:
        # Random positions alone would find only zeros in a softmax over thousands of classes.
        peaks = np.sort(np.argsort(np.abs(output.ravel()))[-LARGEST_POSITIONS:]).astype(np.int32)
    return {"shape": output.shape, "peaks": peaks, "values": _sample(output, peaks)}


def assert_matches(output, summary, tolerance, what, is_quantised=False):
    assert output.shape == tuple(summary["shape"]), f"{what}: shape {output.shape}, not {summary['shape']}"
    expected = summary["values"]
    if is_quantised:
        errors = np.abs(output - expected).max(1) / np.abs(expected).max()
        off, usual = np.count_nonzero(errors > tolerance), _OFF_RATE * len(errors)
        # Chance gives more than 4.5 deviations about once in 50,000 times.
        assert off <= usual + 4.5 * np.sqrt(usual * (1 - _OFF_RATE)), (
            f"{what}: {off} of {len(errors)} inputs differ"
        )
        assert errors.max() <= _FURTHEST_OFF, f"{what}: an input is off by {errors.max():.0%}"
        return
    assert_same(_sample(output, summary["peaks"]), expected, tolerance, what)
    if summary["peaks"] is not None:
        largest = np.asarray(np.abs(output).max()), np.asarray(np.abs(expected).max())
        assert_same(*largest, tolerance, f"the largest value of {what}")


def _sample(output, peaks):
    if peaks is None:
        return output
    positions = np.random.RandomState(0).randint(0, output.size, RANDOM_POSITIONS, dtype=np.int64)
    return output.ravel()[np.concatenate([peaks, positions])]
