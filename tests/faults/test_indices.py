"""A bad index gives an error with its value and the bound, however the call is run. The next call works.

`tests/ops/test_indices.py` sees to it that no op is forgotten.
"""

import numpy as np
import pytest

import yuloh as paddle
from tests.deploy.frozen import run_frozen
from tests.support.indexed_calls import CALLS, LARGE, SIZE, SMALL, written
from tests.support.predictors import run_paddle
from yuloh import geometric, inference, sparse, static
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import load_model
from yuloh.incubate.nn import functional as fused
from yuloh.nn import functional as F

SPECS = [static.InputSpec([None, SIZE], "float32", "x"), static.InputSpec([None], "int64", "ids")]
BAD_INDEX = (IndexError, ValueError)


def eager(function, folder):
    return lambda *inputs: function(*map(paddle.to_tensor, inputs)).numpy()


def with_backward(function, folder):
    def run(x, ids):
        out = function(paddle.to_tensor(x, stop_gradient=False), paddle.to_tensor(ids))
        out.sum().backward()
        return out.numpy()

    return run


def captured(function, folder):
    return with_backward(paddle.jit.to_static(lambda x, ids: function(x, ids), full_graph=True), folder)


def program(function, folder):
    paddle.enable_static()
    try:
        with static.program_guard(main := static.Program(), static.Program()):
            out = function(*(static.data(spec.name, spec.shape, spec.dtype) for spec in SPECS))
    finally:
        paddle.disable_static()
    return lambda x, ids: static.Executor().run(main, {"x": x, "ids": ids}, [out])[0]


def saved(function, folder, format="json"):
    paddle.jit.save(
        paddle.jit.to_static(lambda x, ids: function(x, ids), SPECS), folder / "model", format=format
    )
    return folder / f"model.{format}"


def served(model):
    predictor = inference.create_predictor(inference.Config(str(model), ""))
    return lambda x, ids: run_paddle(predictor, {"x": x, "ids": ids})[0]


def predictor(function, folder):
    return served(saved(function, folder))


def legacy_predictor(function, folder):
    return served(saved(function, folder, "pdmodel"))


def c_library(function, folder):
    """The tables that `export --to c` writes. `tests/deploy` calls them through C."""
    model = saved(function, folder)
    params = model.with_suffix(".pdiparams")
    graph = load_model(model, params if params.exists() else None)
    return lambda *inputs: run_frozen(graph, inputs)[0]


WAYS = {
    "small": (eager, False),
    "large": (with_backward, True),
    "captured": (captured, False),
    "program": (program, True),
    "predictor": (predictor, True),
    "legacy": (legacy_predictor, False),
    "c_library": (c_library, False),
}


# These cannot be exported in that way at all.
REFUSED = {
    "legacy": ("hsigmoid_loss", "rnnt_loss"),
    "c_library": (
        "x[id]",
        "index_fill",
        "max_unpool",
        "hsigmoid",
        "adaptive",
        "ctc",
        "rnnt",
        "send_u_",
        "send_ue",
    ),
}


@pytest.mark.parametrize(
    ("name", "way"),
    [(name, way) for name in CALLS for way in WAYS if not name.startswith(REFUSED.get(way, ()))],
)
def test_bad_index(name, way, tmp_path):
    call, (prepare, is_large) = CALLS[name], WAYS[way]
    x, ids = call.inputs(call.large if is_large else SMALL)
    run = prepare(call.function, tmp_path)
    for bad, pattern in call.strays(ids):
        with pytest.raises(BAD_INDEX, match=pattern):
            run(x, bad)
    np.testing.assert_allclose(run(x, ids), eager(call.function, None)(x, ids), 1e-4, 1e-5)


FROM_NOTHING = {
    "x[0]": lambda x, ids: x[0],
    "x[-1]": lambda x, ids: x[-1],
    "x[0] = v": lambda x, ids: written(x, 0, 1.0),
    "x[id]": lambda x, ids: x[ids[0]],
    "x[ids]": lambda x, ids: x[ids],
    "x[ids] = v": lambda x, ids: written(x, ids, 1.0),
    "gather": paddle.gather,
    "embedding": lambda x, ids: F.embedding(ids, x),
    "scatter": lambda x, ids: paddle.scatter(x, ids, paddle.ones([1, SIZE])),
    "index_add": lambda x, ids: paddle.index_add(x, ids, 0, paddle.ones([1, SIZE])),
    "take": paddle.take,
    "take_along_axis": lambda x, ids: paddle.take_along_axis(x, ids.unsqueeze(1), 0),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", FROM_NOTHING)
def test_any_index_into_an_empty_tensor(name, way, tmp_path):
    run = WAYS[way][0](FROM_NOTHING[name], tmp_path)
    with pytest.raises((*BAD_INDEX, ExportError), match=r"\[0, 0\)|its 0 elements|cannot express"):
        run(np.zeros((0, SIZE), np.float32), np.int64([0]))


WRITES = {
    "x[ids] = v": lambda x, ids: x.__setitem__((slice(None), ids), 9.0),
    "index_put_": lambda x, ids: x.index_put_([ids * 0, ids], paddle.ones([1]), True),
    "index_add_": lambda x, ids: x.index_add_(ids, 1, paddle.ones([len(x), 3])),
    "index_fill_": lambda x, ids: x.index_fill_(ids, 1, 9.0),
    "scatter_": lambda x, ids: x[:SIZE].scatter_(ids, paddle.ones([3, SIZE])),
    "put_along_axis_": lambda x, ids: x.put_along_axis_(ids.unsqueeze(0), 9.0, 1),
    "max_norm": lambda x, ids: F.embedding(ids, x[:SIZE], max_norm=0.1),
    "embedding_grad_add_to_": lambda x, ids: fused.embedding_grad_add_to_(
        ids, x[:SIZE], paddle.ones([3, SIZE])
    ),
}


@pytest.mark.parametrize("rows", [SMALL, LARGE])
@pytest.mark.parametrize("name", WRITES)
def test_a_refused_write_leaves_the_tensor_and_its_backward_alone(name, rows):
    x, weight = paddle.full([rows, SIZE], 2.0), paddle.ones([SIZE], requires_grad=True)
    loss = (x * weight).sum()
    for value in (SIZE, -SIZE - 1, 2**32):
        with pytest.raises(BAD_INDEX, match=rf"{value} .*{SIZE}\)"):
            WRITES[name](x, paddle.to_tensor([0, value, 1]))
    loss.backward()
    assert (x == 2).all() and (weight.grad == 2 * rows).all()


def ones(*shape):
    return paddle.ones(shape)


def integers(*values):
    return paddle.to_tensor(values)


def packed_attention(bounds):
    return F.flash_attention.flash_attn_unpadded(*[ones(4, 1, 2)] * 3, bounds, bounds, 4, 4, 1.0)


def sparse_attention(offsets, columns):
    return F.sparse_attention(*[ones(1, 1, 2, 2)] * 3, integers([offsets]), integers([columns]))


# Calls that only eager mode makes, or whose indices must also agree with one another.
OTHERS = {
    "coo": (lambda bad: sparse.sparse_coo_tensor([[0, bad]], [1.0, 2.0], [7]), 7),
    "csr columns": (lambda bad: sparse.sparse_csr_tensor([0, 1], [bad], [1.0], [1, 7]), 7),
    "csr rows": (lambda bad: sparse.sparse_csr_tensor([0, bad], [0], [1.0], [1, 7]), 2),
    "sparse_attention columns": (lambda bad: sparse_attention([0, 1, 2], [0, bad]), 2),
    "sparse_attention offsets": (lambda bad: sparse_attention([0, 1, bad], [0, 1]), 3),
    "cu_seqlens": (lambda bad: packed_attention(integers(0, 2, bad)), 5),
    "class_center_sample": (lambda bad: F.class_center_sample(integers(bad), 7, 3), 7),
    "sampled nodes": (
        lambda bad: geometric.sample_neighbors(integers(1, 0), integers(0, 1, 2), integers(bad)),
        2,
    ),
    "colptr": (lambda bad: geometric.sample_neighbors(integers(1, 0), integers(0, 1, bad), integers(1)), 3),
    "reindex_graph": (lambda bad: geometric.reindex_graph(integers(0), integers(1, 2), integers(bad)), 3),
    "LSTM": (lambda bad: paddle.nn.LSTM(2, 2)(ones(1, 3, 2), None, integers(bad)), 4),
}


@pytest.mark.parametrize("name", OTHERS)
def test_bad_index_elsewhere(name):
    function, end = OTHERS[name]
    for value in (end, 2**32):
        with pytest.raises(BAD_INDEX, match=rf"{value}\b.*\b{end}\b"):
            function(value)
    with pytest.raises(BAD_INDEX, match="-1"):
        function(-1)
    function(end - 1)


def test_numbers_that_would_wrap_around_are_refused():
    huge = 2**63 - 1
    with pytest.raises(ValueError, match=f"holds {huge}"):
        paddle.repeat_interleave(ones(3), integers(huge, huge, 5))
    with pytest.raises(ValueError, match="add up to 1 rows"):
        paddle.vision.ops.roi_pool(ones(3, 1, 2, 2), ones(1, 4), integers(huge, huge, 3), 1)
    with pytest.raises(IndexError, match=str(2**64 - 1)):
        ones(3)[np.uint64([2**64 - 1])]
    with pytest.raises(IndexError, match="step in cu_seqlens -1"):
        packed_attention(integers(0, 3, 2, 4))


@pytest.mark.parametrize("block", [-1, 2])
def test_a_bad_block_of_a_later_sequence_leaves_the_caches_alone(block):
    caches, prompts, starts = (
        [paddle.zeros([2, 1, 4, 2]) for _ in range(2)],
        integers(1, 1),
        integers(0, 1, 2),
    )
    lengths = prompts, prompts * 0, prompts, None, None, starts, starts
    with pytest.raises(ValueError, match=rf"\[{block}\].* 2 blocks"):
        fused.block_multihead_attention(ones(2, 6), *caches, *lengths, integers([0], [block]), block_size=4)
    assert not any(cache.any() for cache in caches)
