"""The public API's recorded cases, with the GPU selected."""

import pytest

import yuloh as paddle
from tests.api import catalog, test_recorded
from tests.gpu.devices import MODE

pytestmark = pytest.mark.filterwarnings("ignore:.* has no GPU kernel")

# The records are of a CPU.
LEFT_OUT = {
    "they name a place": "members-predicates members-casts members-parameter_copy",
    "they give a place's name": "members-memory torch_forms-small_names",
    "they print one": "members-printing members-print_options",
    "mixed precision is off there": "amp-off_on_a_cpu high_level-batches",
    "pinning memory fails there": "creation-filled",
    "a bad label raises at once there": "losses-errors",
}
# Sizes and `is_empty`, an optimizer's counters and LBFGS's history stay on the CPU.
WITH_CPU_RESULTS = ("members-sizes", "math-comparing_whole_tensors", "optimizers-")
SAMPLE = """
autograd-hooks autograd-py_layer checkpoints-round_trips creation-constructor creation-ranges data-collation
indexing-read_by_tensors metrics-auc
""".split()  # noqa: SIM905
_LEFT_OUT = " ".join(LEFT_OUT.values()).split()
CASES = [
    case
    for case in catalog.all_cases()
    if str(case) in SAMPLE or (MODE != "sample" and str(case) not in _LEFT_OUT)
    if MODE == "device" or case.family != "zoo"  # whole networks are too much for the shim
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_api_matches_paddle_and_stays_on_the_gpu(case, gpu, monkeypatch):
    def plain(paddle, value, original=catalog._plain):
        assert not isinstance(value, paddle.Tensor) or value.is_cuda or str(case).startswith(WITH_CPU_RESULTS)
        return original(paddle, value)

    monkeypatch.setattr(catalog, "_plain", plain)
    paddle.set_device("gpu")
    test_recorded.test_api_matches_paddle(case)


def test_the_cases_named_here_exist():
    assert {*SAMPLE, *_LEFT_OUT} <= set(map(str, catalog.all_cases()))


def test_memory_members_see_the_gpus_block(gpu):
    paddle.set_device("gpu")
    x = paddle.ones([2, 3])
    assert x[1].offset == 12 and x[1]._holder_size() >= 24
    x._clear_data()
    x.set_value(paddle.full([2, 3], 2.0))
    assert x.is_cuda and x.sum() == 12
