"""Every op sample exports and matches the reference under ONNX Runtime, or is refused by name."""

import os
import re
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from tests.onnx_export.running import opset_of, sample_graph, session_of, skip_if_too_old
from tests.ops.cases import all_cases
from tests.support.compare import TOLERANCES, assert_same
from yuloh._engine.base import dtypes
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats.onnx import encode_onnx
from yuloh._engine.ops._table import declared_ops

CASES = defaultdict(list)
for case in all_cases():
    if not case.sample.error:
        CASES[case.op.name].append(case)

# The limits that docs/onnx.md states.
DIFFER_ON_NAN = {"relu", "floor_divide", "max", "min", "amax", "amin", "argmax", "argmin", "unique", "pool2d"}
FAIL_WHEN_OPEN = {"squeeze-not_one", "reshape-empty_inferred_beside_zero", "multiclass_nms3-polygons"}

# These ops' samples all have a LoD, or an array of mixed ranks. test_models.py runs them.
EXPORTED_IN_MODELS = {"array_read", "mark_no_detections"}


def documented():
    text = (Path(__file__).parents[2] / "docs" / "onnx.md").read_text()
    return set(re.findall(r"`(\w+)`", text.partition("## Ops with no export")[2]))


def has_nan(case):
    tensors = [data for data in case.args.values() if isinstance(data, np.ndarray)]
    return any(data.dtype in dtypes.FLOATS and np.isnan(data).any() for data in tensors)


def check(case, is_open, opset):
    """Tell whether the sample exports, having checked it if it does."""
    graph, feeds, expected = sample_graph(case, is_open)
    try:
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            data = encode_onnx(graph, opset)
    except ExportError as error:
        assert error.reasons
        return False
    assert any("is used instead" in str(note.message) for note in notes) == (opset_of(data) != opset)
    if is_open and f"{case.op.name}-{case.sample.label}" in FAIL_WHEN_OPEN:
        with pytest.raises(Exception, match=r"Squeeze|Reshape|NonMaxSuppression"):
            session_of(data)(feeds)
        return False
    results = session_of(data)(feeds)
    if case.op.name in DIFFER_ON_NAN and has_nan(case):
        return True
    for got, wanted in zip(results, expected, strict=True):
        got = got.astype(wanted.dtype) if wanted.dtype == dtypes.BFLOAT16 else got
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype), case.id
        if case.sample.checks_values:
            # Twice the usual, since a sum whose terms cancel shows the rounding of both sides.
            tolerance = case.sample.tolerance or 2 * TOLERANCES.get(wanted.dtype.name, 1e-10)
            assert_same(got, wanted, tolerance, f"{case.id} in opset {opset}")
    return True


def ways(index):
    """Pairs of whether sizes are open, and an opset. YULOH_TEST_OPSETS=11,21 tries those both ways."""
    if asked := os.environ.get("YULOH_TEST_OPSETS"):
        return [(is_open, int(opset)) for opset in asked.split(",") for is_open in (False, True)]
    return [[(False, 11), (True, 17)], [(True, 11)], [(False, 20)], [(True, 17)]][index and 1 + index % 3]


@pytest.mark.parametrize("name", CASES)
def test_op_matches_or_is_listed(name):
    skip_if_too_old(name)
    exported = [check(case, *way) for index, case in enumerate(CASES[name]) for way in ways(index)]
    assert (any(exported) or name in EXPORTED_IN_MODELS) == (name not in documented())


def test_only_ops_are_listed():
    assert documented() <= CASES.keys() == {op.name for op in declared_ops()}
