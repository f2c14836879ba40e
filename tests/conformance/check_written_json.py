"""The `.json` files that yuloh writes give the same results in real Paddle 3.

There are three ways to run a file: the predictor with plain settings, with default ones, and `jit.load`. All
the files of the selected tests go to one Paddle process, when the first test starts.
"""

import functools
import itertools
import pickle
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from tests.conformance.cache import CACHE, RECORD, files_in
from tests.conformance.environments import run_in
from tests.formats.pir_graphs import (
    FORMS,
    GRAPHS,
    REFUSED,
    Example,
    assert_matches,
    expected_outputs,
    has_form,
    is_about_lod,
    sample_example,
)
from tests.formats.traced import FUNCTIONS, INPUTS, traced
from tests.models import cases as published
from tests.models import summary
from tests.ops.cases import all_cases
from tests.support.compare import TOLERANCES, assert_same
from tests.support.records import read_records
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import load_model
from yuloh._engine.formats.saving import encode_model
from yuloh._engine.ir import TensorType

WAYS = ("plain", "default", "layer")

# Samples on which Paddle's own kernel differs or fails. Each gives the reason where it is declared.
PADDLE_DIFFERS = """affine_grid-one_row allclose-infinite_y array_to_tensor-uneven bilinear_interp-empty_batch
    clip-no_upper_bound conv2d_transpose-past_a_stride isclose-infinite_y log_softmax-far_apart
    logcumsumexp-exclusive logsumexp-infinite pool2d-avg_of_nothing pool2d-nan roi_align-inverted
    searchsorted-minus_infinity topk-ties unique_consecutive-nan unpool-from_window"""
# Samples that oneDNN's kernels, the predictor's default, fail on. So do many with no elements, or with NaN.
ONEDNN_FAILS = """add-uint8 conv2d_transpose_bias-channels_last flatten-zero_dim fused_rms_norm_quant-int8
    lrn-plain lrn-channels_last matmul-no_inner mish-low_threshold moving_average_abs_max_scale-training
    pad-matrix pad3d-constant_cut pool2d-avg_four_paddings pool2d-avg_ceil_inclusive prelu-channel_matrix
    prelu-channels_last round_half_away-halves slice-clamped slice-last slice-to_zero_dim squeeze-zero_dim"""
# Paddle 3.3.1's default predictor runs no file with these, not even its own.
ONEDNN_LACKS = {"nearest_interp", "bilinear_interp"}
# These leave their statistics unset under oneDNN.
NORMS = {"batch_norm", "sync_batch_norm", "layer_norm"}
# Samples that are refused though their op is not. With open sizes or computed attributes, more may be.
REFUSED_SAMPLES = """array_read-second array_write-replace create_array_like-two p_norm-zero_dim
    pow-negative_power set_value_with_tensor-new_axes unique-unsorted"""
REFUSED_PROGRAMS = {"rumor_lstm": "lstm", "call-squeeze": "squeeze"}


class Check(NamedTuple):
    name: str
    way: str
    make: Callable  # returns the Example
    judge: Callable  # takes the Example, and what Paddle gave
    refused_op: str | None = None
    may_be_refused: bool = False


def judge_by_reference(example, runs, case=None):
    assert_matches(runs, expected_outputs(example), case)


def traced_example(function):
    return Example(traced(function), [{"x": x} for x in INPUTS])


def graph_checks():
    for function, way in itertools.product(FUNCTIONS, WAYS):
        if (function.__name__, way) == ("perhaps_no_item", "default"):
            continue  # oneDNN fails on its tensors with no elements
        yield Check(
            f"traced-{function.__name__}",
            way,
            functools.partial(traced_example, function),
            judge_by_reference,
        )
    for (name, make), way in itertools.product(GRAPHS.items(), WAYS):
        yield Check(name, way, make, judge_by_reference)


def ways_of(case, form, is_first):
    arrays = [item for item in case.args.values() if isinstance(item, np.ndarray)]
    label = f"{case.op.name}-{case.sample.label}"
    if label in PADDLE_DIFFERS.split() or "bfloat16" in label:  # no array of NumPy's can be fed as bfloat16
        return []
    is_odd = "empty" in label or any(
        item.dtype.kind == "f" and not np.isfinite(item).all() for item in arrays
    )
    suits_onednn = not is_odd and label not in ONEDNN_FAILS.split() and case.op.name not in NORMS
    return [
        "plain",
        *["default"] * (form == "fixed" and suits_onednn),
        *["layer"] * (form == "open" and is_first),
    ]


def sample_checks():
    valid = [case for case in all_cases() if not case.sample.error and not is_about_lod(case)]
    for _, group in itertools.groupby(valid, lambda case: case.op):
        for (position, case), form in itertools.product(enumerate(group), FORMS):
            label = f"{case.op.name}-{case.sample.label}"
            is_refused = case.op.name in REFUSED or (label in REFUSED_SAMPLES.split() and form != "computed")
            refused_op = ("array_read" if "array" in label else case.op.name) if is_refused else None
            make = functools.partial(sample_example, case, form)
            judge = functools.partial(judge_by_reference, case=case)
            for way in ways_of(case, form, position == 0) if has_form(case, form) else ():
                yield Check(f"op-{label}-{form}", way, make, judge, refused_op, form != "fixed")


def published_example(cases):
    try:
        graph = load_model(*published.model_files(cases[0].model))
    except FileNotFoundError as error:
        pytest.skip(str(error))
    return Example(graph, [{graph.inputs[0].name: case.make_input()} for case in cases])


def judge_published(cases, example, runs):
    for case, outputs in zip(cases, runs, strict=True):
        for output, wanted in zip(outputs, read_records(published.RECORDS)[case.id]["outputs"], strict=True):
            summary.assert_matches(output, wanted, case.tolerance, case.id, case.is_quantised)


def published_checks():
    whole = (case for case in published.CASES if not case.logits)
    for model, group in itertools.groupby(whole, lambda case: case.model):
        cases = list(group)
        make, judge = functools.partial(published_example, cases), functools.partial(judge_published, cases)
        # Under oneDNN's rounding, blazeface orders two boxes of nearly equal score the other way.
        for way in ("plain", "layer") if model == "blazeface" else WAYS:
            yield Check(f"model-{model}", way, make, judge, REFUSED_PROGRAMS.get(model))


def exported_example(folder):
    record = read_records(folder / RECORD)
    if "failure" in record:
        pytest.skip(record["failure"])
    graph = load_model(*files_in(folder))
    return Example(
        graph, [{port.name: run["inputs"][port.name] for port in graph.inputs} for run in record["runs"]]
    )


def judge_exported(folder, example, runs):
    record = read_records(folder / RECORD)
    for outputs, run in zip(runs, record["runs"], strict=True):
        for output, wanted in zip(outputs, run["outputs"], strict=True):
            assert_same(output, wanted, max(record["tolerance"], TOLERANCES.get(wanted.dtype.name, 0)))


def exported_checks():
    """Programs that Paddle 2 exported, converted."""
    for folder in sorted(record.parent for record in CACHE.glob(f"pdmodel-*/*/{RECORD}")):
        make, judge = functools.partial(exported_example, folder), functools.partial(judge_exported, folder)
        name = f"exported-{folder.name}-{folder.parent.name}".replace(".", "_")
        yield Check(name, "plain", make, judge, REFUSED_PROGRAMS.get(folder.name))


def judge_gradients(example, gradients):
    """Exactly the trained parameters get gradients. Paddle adds a number to each name that it loads."""
    gradients = {name.rpartition("_")[0]: data for name, data in gradients.items()}
    parameters = example.graph.parameters()
    assert gradients.keys() == parameters.keys() - example.graph.frozen
    assert all(
        gradients[name].shape == parameters[name].shape and gradients[name].any() for name in gradients
    )


CHECKS = [
    *graph_checks(),
    *(Check(name, "gradients", GRAPHS[name], judge_gradients) for name in ("small_network", "branches")),
    *sample_checks(),
    *published_checks(),
    *exported_checks(),
]


def way_that_can_run(check, example):
    if check.way == "default" and any(node.op.name in ONEDNN_LACKS for node in example.graph.body.walk()):
        pytest.skip("Paddle's default predictor cannot interpolate")
    results = [example.graph.body.results[port.index] for port in example.graph.outputs]
    dtypes = [
        value.dtype for value in (*example.graph.body.args, *results) if isinstance(value.type, TensorType)
    ]
    # The predictor's handles take and give neither of these.
    return "layer" if any(dtype.kind == "c" or dtype == np.int16 for dtype in dtypes) else check.way


def write(check, folder):
    """Write the files, and return the task for Paddle."""
    example = check.make()
    way, (program, params) = way_that_can_run(check, example), encode_model(example.graph, 3)
    (folder / f"{check.name}.json").write_bytes(program)
    if params:
        (folder / f"{check.name}.pdiparams").write_bytes(params)
    return check.name, way, example.runs


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    """What Paddle gave for each selected check, or what was raised while writing its files."""
    folder, tasks, outcomes = tmp_path_factory.mktemp("written"), {}, {}
    for item in request.session.items:
        if item.module is request.module:
            check = item.callspec.params["check"]
            try:
                tasks[check] = write(check, folder)
            except (Exception, pytest.skip.Exception) as error:
                outcomes[check] = error
    (folder / "jobs.pickle").write_bytes(pickle.dumps(list(tasks.values())))
    (folder / "results.pickle").touch()
    run_in("paddle3", "-m", "tests.conformance.run_json", folder, timeout=None)
    results = {}
    with open(folder / "results.pickle", "rb") as stream:
        while stream.peek(1):
            results.update([pickle.load(stream)])
    return outcomes | {
        check: results.get(task[:2], "Paddle crashed or hung") for check, task in tasks.items()
    }


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: f"{check.name}-{check.way}")
def test_written_file_runs_in_paddle(check, outcomes):
    outcome = outcomes[check]
    if check.refused_op:
        assert isinstance(outcome, ExportError)
        assert check.refused_op in outcome.reasons
        return
    if isinstance(outcome, ExportError) and check.may_be_refused:
        pytest.skip(str(outcome))
    if isinstance(outcome, BaseException):
        raise outcome
    assert not isinstance(outcome, str), outcome
    check.judge(check.make(), outcome)
