"""Every input that an op's samples give only as integers is checked, or is listed here as no index."""

import collections
import fnmatch

import numpy as np
import pytest

from tests.ops.cases import Case
from tests.ops.test_table import BACKENDS, VALID
from yuloh._engine.ops.sampling import Sample

NO_INDEX = {
    "it is data": """
        bitwise_* diag_embed.input expand_as.y sequence_*.x sequence_pad.pad_value yolo_box.img_size
        arange_like_start.* top_p_sampling.topp_seed hsigmoid_loss.code gather_tree.ids beam_search*.*ids""",
    "it is only compared": "accuracy.* rnn_scan.sequence_length crf_decoding.label ctc_align.input",
    "the op that reads the LoD checks it": """
        count_sequences.lod counts_to_lod.counts join_lods.* lod_at.lods lod_if_it_fits.lod lod_reset.lod
        with_lod_at.lod mark_no_detections.counts""",
}
NO_UPPER_BOUND = "bincount.x segment_pool.segment_ids repeat_interleave_*.repeats l*space.num*"
NO_LOWER_BOUND = "hsigmoid_loss.path"  # a negative entry ends the path


def is_listed(name, patterns):
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns.split())


def last(arg):
    return arg[-1] if isinstance(arg, list) and arg else arg


def integer_inputs():
    """Return the samples that give each such input, by "op.input"."""
    samples, of_floats = collections.defaultdict(list), set()
    for case in VALID:
        for name in case.op.inputs:
            if isinstance(data := last(case.args[name]), np.ndarray) and data.size:
                if data.dtype in (np.int32, np.int64):
                    samples[f"{case.op.name}.{name}"].append(case)
                elif data.dtype.kind not in "biu" and name != "label":
                    of_floats.add(f"{case.op.name}.{name}")
    return {name: cases for name, cases in samples.items() if name not in of_floats}


INPUTS = integer_inputs()
INDICES = [name for name in INPUTS if not is_listed(name, " ".join(NO_INDEX.values()))]


def with_stray(case, name, value, place):
    data = last(case.args[name]).astype(np.int64)
    data.flat[place] = value
    arg = [*case.args[name][:-1], data] if isinstance(case.args[name], list) else data
    return Case(case.op, Sample("stray", **case.args | {name: arg}))


def refusal(case, run):
    try:
        run(case)
    except (IndexError, ValueError) as error:
        return str(error)
    return ""


def check_refused(name, run):
    """A sample may hold padding that is never read, so one refusal will do. `run` must refuse that too."""
    values = [] if is_listed(name, NO_LOWER_BOUND) else [-7777]
    for value in values if is_listed(name, NO_UPPER_BOUND) else [*values, 7777, 2**32]:
        strays = (
            with_stray(case, name.split(".")[1], value, place) for case in INPUTS[name] for place in (-1, 0)
        )
        refused = next((case for case in strays if str(value) in refusal(case, BACKENDS["reference"])), None)
        assert refused, f"{name} takes {value}. Check it with `check_range`, or list it in NO_INDEX."
        assert str(value) in refusal(refused, run)


@pytest.mark.parametrize("backend", ["tuned", "tuned_weights"])
@pytest.mark.parametrize("name", INDICES)
def test_a_stray_value_is_named(name, backend):
    check_refused(name, BACKENDS[backend])


def test_every_exception_names_an_input():
    for pattern in " ".join([*NO_INDEX.values(), NO_UPPER_BOUND, NO_LOWER_BOUND]).split():
        assert fnmatch.filter(INPUTS, pattern), pattern
