"""Model files, exported and run under ONNX Runtime, against what real Paddle gave."""

import dataclasses

import pytest

from tests.formats.test_programs import CASES as PROGRAMS
from tests.formats.test_programs import expected_of
from tests.models.cases import CASES, EXPORTS, RECORDS, model_files
from tests.models.summary import assert_matches
from tests.onnx_export.running import session_of, skip_if_too_old
from tests.support.compare import TOLERANCES, assert_same
from tests.support.records import read_records
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import load_model, load_model_from_memory
from yuloh._engine.formats.onnx import encode_onnx


def published(model):
    try:
        return load_model(*model_files(model))
    except FileNotFoundError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("model", dict.fromkeys(case.model for case in CASES if not case.lod))
def test_published_model_matches_paddle(model):
    graph, cases = published(model), [case for case in CASES if case.model == model and not case.logits]
    (port,) = graph.inputs
    # One model is also run at sizes other than those it declares.
    shape = [
        size if all(case.shape[axis] == size for case in cases) else -1
        for axis, size in enumerate(port.shape)
    ]
    graph.inputs = [dataclasses.replace(port, shape=tuple(shape))]
    run = session_of(encode_onnx(graph))
    for case in cases:
        outputs, summaries = run({port.name: case.make_input()}), read_records(RECORDS)[case.id]["outputs"]
        for output, summary in zip(outputs, summaries, strict=True):
            assert_matches(output, summary, case.tolerance, case.id, case.is_quantised)


def test_a_model_on_lod_is_refused_by_name():
    with pytest.raises(ExportError, match=r"ONNX cannot express: lstm, sequence_pool\."):
        encode_onnx(published("rumor_lstm"))


@pytest.mark.parametrize("name", read_records(EXPORTS))
def test_control_flow_exported_by_paddle_matches(name):
    record = read_records(EXPORTS)[name]
    run = session_of(encode_onnx(load_model_from_memory(*(data.tobytes() for data in record["files"]))))
    for one in record["runs"]:
        for output, expected in zip(run(one["inputs"]), one["outputs"], strict=True):
            assert_same(output, expected, max(record["tolerance"], TOLERANCES.get(expected.dtype.name, 0)))


@pytest.mark.parametrize("family", dict.fromkeys(case.family for case in PROGRAMS))
def test_legacy_programs_match_or_are_refused(family):
    skip_if_too_old(family)
    exported = 0
    for case in (case for case in PROGRAMS if case.family == family and not case.error):
        try:
            data = encode_onnx(load_model_from_memory(case.program, case.params))
        except ExportError:
            continue
        outputs = session_of(data)({name: getattr(feed, "array", feed) for name, feed in case.feeds.items()})
        for output, expected in zip(outputs, expected_of(case), strict=True):
            assert_same(output, expected.array, case.tolerance, str(case))
        exported += 1
    assert exported
