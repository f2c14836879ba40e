"""The 1.x and 2.x programs that yuloh writes give, in real Paddle, what their graphs give in yuloh."""

import pickle
import re

import numpy as np
import pytest

from tests.conformance.environments import run_in
from tests.conformance.legacy_subjects import exported_models, published_models, traced_functions
from tests.formats.built import built_graphs
from tests.formats.programs import Data
from tests.formats.written import op_samples, small_programs
from tests.models.cases import SHARED
from yuloh._engine.base.errors import ExportError

# Where Paddle 2.6.2's own kernels differ from those of Paddle 3, which yuloh follows.
DIFFERENCES = {
    "NaN or infinity": """
        floor_divide-edges maximum-edges minimum-edges angle-edges digamma-edges max-nan min-nan amax-nan
        amin-nan unique-nan unique_consecutive-nan pool2d-nan pool2d-avg_of_nothing isclose-infinite_y
        allclose-infinite_y searchsorted-minus_infinity logcumsumexp-exclusive affine_grid-one_row
    """,
    "ties": "topk-ties grid_sample-halves",
    "it raises if a result turns out to have no elements": """
        arange-wrong_direction linspace-count_0 expand-to_empty tile-zero_times trace-outside slice-empty
        strided_slice-empty index_put-false_mask distribute_fpn_proposals-pixels
        distribute_fpn_proposals-empty_levels
    """,
    "it raises on these values": "sequence_mask-longest sequence_mask-float_lengths scatter-spare_rows",
    "it hangs or crashes": "roi_align-inverted pow-negative_power",
    "one matrix's status has shape [1]": "lu-tall lu-singular",
    "it stops at -64": "log_softmax-far_apart",
    "an output does not inherit the LoD": """
        legacy-detection-iou_similarity-defaults legacy-detection-iou_similarity-pixels
        legacy-products-mul-lod legacy-reductions-reduce_sum-keeps_lod
    """,
}
KNOWN = {name for names in DIFFERENCES.values() for name in names.split()}


def run_in_paddle(release, way, written, folder):
    jobs = []
    for subject, files in written:
        graph, feeds = subject.built
        given = {port.name: feeds[port.name] for port in graph.inputs}
        packed = {name: (x.dtype.name, x.shape, x.tobytes(), lod) for name, (x, lod, _) in given.items()}
        jobs.append((way, files, packed))
    (file := folder / "jobs").write_bytes(pickle.dumps(jobs))
    run_in(f"paddle{release}", "tests/conformance/legacy_runner.py", file, file, timeout=None)
    return pickle.loads(file.read_bytes())


def check_all(subjects, version, release, way, folder):
    """Return the share of the subjects that could be written."""
    written, failures = [], {}
    subjects = [item for item in subjects if re.sub("-(static|open|computed)$", "", item.id) not in KNOWN]
    for subject in subjects:
        try:
            written.append((subject, subject.files(version)))
        except ExportError:
            continue
    for (subject, _), outputs in zip(written, run_in_paddle(release, way, written, folder), strict=True):
        if isinstance(outputs, str):
            if not (release == 3 and "is not registered" in outputs):  # an op that Paddle 3 has dropped
                failures[subject.id] = outputs
            continue
        try:
            subject.check(
                [Data(np.frombuffer(x, dtype).reshape(shape), lod) for dtype, shape, x, lod in outputs],
                version,
            )
        except AssertionError as error:
            failures[subject.id] = str(error)
    assert not failures
    return len(written) / len(subjects)


def test_op_samples(tmp_path):
    assert check_all(op_samples(), 2, 2, "kernels", tmp_path) > 0.9


@pytest.mark.parametrize(("version", "release", "share"), [(2, 2, 0.95), (2, 3, 0.95), (1, 2, 0.5)])
def test_small_programs(tmp_path, version, release, share):
    assert check_all(small_programs(), version, release, "plain_predictor", tmp_path) > share


@pytest.mark.parametrize(
    ("release", "way"),
    [
        (2, "predictor"),
        (2, "default_predictor"),
        (2, "executor"),
        (2, "layer"),
        (3, "predictor"),
        (3, "default_predictor"),
    ],
)
def test_built_graphs(tmp_path, release, way):
    # oneDNN's `stack` fails on this graph's array of tensors that were joined from other arrays.
    failing = "built-arrays" if way == "default_predictor" else None
    subjects = [item for item in (*built_graphs(), *traced_functions()) if item.id != failing]
    assert check_all(subjects, 2, release, way, tmp_path) == 1


@pytest.mark.skipif(not SHARED.is_dir(), reason=f"no published models in {SHARED}")
@pytest.mark.parametrize(("release", "way"), [(2, "predictor"), (3, "plain_predictor")])
def test_published_models(tmp_path, release, way):
    assert check_all(published_models(), 2, release, way, tmp_path) == 1


def test_exported_models(tmp_path):
    assert check_all(exported_models(), 2, 2, "predictor", tmp_path) > 0.9
