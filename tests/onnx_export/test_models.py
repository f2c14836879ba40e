"""Model files, exported and run under ONNX Runtime, against what real Paddle gave."""

import dataclasses

import pytest

from tests.formats.test_programs import CASES as PROGRAMS
from tests.formats.test_programs import expected_of
from tests.models.cases import CASES, EXPORTS
from tests.models.published import published
from tests.models.runs import assert_recorded, assert_runs, exported_graph
from tests.onnx_export.running import session_of, skip_if_too_old
from tests.support.compare import assert_same
from tests.support.records import read_records
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import load_model, load_model_from_memory
from yuloh._engine.formats.onnx import encode_onnx


@pytest.mark.parametrize("model", dict.fromkeys(case.model for case in CASES if not case.lod))
def test_published_model_matches_paddle(model):
    graph = load_model(*published(model))
    cases = [case for case in CASES if case.model == model and not case.logits]
    (port,) = graph.inputs
    # One model is also run at sizes other than those it declares.
    shape = [
        size if all(case.shape[axis] == size for case in cases) else -1
        for axis, size in enumerate(port.shape)
    ]
    graph.inputs = [dataclasses.replace(port, shape=tuple(shape))]
    run = session_of(encode_onnx(graph))
    for case in cases:
        assert_recorded(case, run({port.name: case.make_input()}))


def test_a_model_on_lod_is_refused_by_name():
    with pytest.raises(ExportError, match=r"ONNX cannot express: lstm, sequence_pool\."):
        encode_onnx(load_model(*published("rumor_lstm")))


@pytest.mark.parametrize("name", read_records(EXPORTS))
def test_control_flow_exported_by_paddle_matches(name):
    record = read_records(EXPORTS)[name]
    assert_runs(record, session_of(encode_onnx(exported_graph(record))))


@pytest.mark.parametrize("family", dict.fromkeys(case.family for case in PROGRAMS))
def test_legacy_programs_match_or_are_refused(family):
    skip_if_too_old(family)
    exported = 0
    for case in (case for case in PROGRAMS if case.family == family and not case.error):
        try:
            data = encode_onnx(load_model_from_memory(case.program, case.params))
        except ExportError:
            continue
        outputs = session_of(data)({name: feed.array for name, feed in case.feeds.items()})
        for output, expected in zip(outputs, expected_of(case), strict=True):
            assert_same(output, expected.array, case.tolerance, str(case))
        exported += 1
    assert exported
