"""amp.debugging, the dashboards' callbacks, and smaller names of nn and static."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import yuloh
from yuloh import nn, static
from yuloh.amp import debugging
from yuloh.nn import functional as F


def test_numerics_are_counted_and_raise():
    x = yuloh.to_tensor([1.0, 0, np.inf, -3, np.nan])
    counts, values = debugging.check_numerics(x, "a", "b", debugging.DebugMode.CHECK_NAN_INF)
    assert (counts.tolist(), values.tolist()[:2]) == ([1, 1, 1], [np.inf, -3])
    with pytest.raises(RuntimeError, match="input 0 of ReLU has 1 NaN"):
        debugging.check_layer_numerics(nn.ReLU.forward)(nn.ReLU(), x)


def test_the_checker_names_the_op_in_its_steps_alone():
    x, config = (
        yuloh.zeros([2]),
        debugging.TensorCheckerConfig(True, skipped_op_list=["log"], debug_step=[2, 3]),
    )
    try:
        debugging.enable_tensor_checker(config)
        assert (x / x).isnan().all()
        debugging.enable_tensor_checker(config)
        x.log()
        with pytest.raises(RuntimeError, match="of divide has 2 NaN"):
            x / x
    finally:
        debugging.disable_tensor_checker()
    assert (x / x).isnan().all()


def test_ops_are_counted_by_dtype(capsys):
    x, half = yuloh.ones([2]), yuloh.ones([2], "float16")
    with debugging.collect_operator_stats():
        x + x, x + x, half + half
    assert [line.split() for line in capsys.readouterr().out.splitlines()[1:]] == [
        ["add", "1", "0", "2", "0"]
    ]


def test_dashboards_get_each_batch_and_evaluation(monkeypatch):
    scalars, logged, closed = [], [], []
    writer = SimpleNamespace(
        add_scalar=lambda tag, step, value: scalars.append((tag, step)), close=lambda: closed.append(1)
    )
    run = SimpleNamespace(log=logged.append, finish=lambda: closed.append(2))
    monkeypatch.setitem(sys.modules, "visualdl", SimpleNamespace(LogWriter=lambda _: writer))
    monkeypatch.setitem(sys.modules, "wandb", SimpleNamespace(run=None, init=lambda **_: run))
    model, data = (
        yuloh.Model(nn.Linear(2, 1)),
        yuloh.io.TensorDataset([yuloh.ones([2, 2]), yuloh.ones([2, 1])]),
    )
    model.prepare(yuloh.optimizer.SGD(0.1, model.parameters()), nn.MSELoss())
    model.fit(
        data, data, verbose=0, callbacks=[yuloh.callbacks.VisualDL("unused"), yuloh.callbacks.WandbCallback()]
    )
    assert scalars == [("train/loss", 0), ("train/loss", 1), ("eval/loss", 0)] and closed == [1, 2]
    assert [sorted(entry) for entry in logged[1:]] == [["train/loss", "train/step"], ["epoch", "eval/loss"]]


def test_sparse_and_packed_attention_match_the_dense_form():
    x = yuloh.randn([1, 1, 3, 4])
    offsets, columns = (
        yuloh.to_tensor([[[0, 1, 3, 6]]], "int32"),
        yuloh.to_tensor([[[0, 0, 1, 0, 1, 2]]], "int32"),
    )
    rows, bounds = x.transpose([0, 2, 1, 3]), yuloh.to_tensor([0, 3], "int32")
    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        expected = F.scaled_dot_product_attention(rows, rows, rows, is_causal=True).numpy().ravel()
    packed, _ = F.flash_attention_v3_varlen(*[rows[0]] * 3, bounds, bounds, 3, 3, causal=True)
    for out in (F.sparse_attention(x, x, x, offsets, columns, yuloh.ones([1, 3])), packed):
        np.testing.assert_allclose(out.numpy().ravel(), expected, atol=1e-5)


def test_old_and_new_keywords_both_work():
    x, layers = yuloh.ones([1, 1, 2, 2]), nn.Sequential()
    assert nn.Dropout(0.0)(x=x).equal_all(nn.Dropout(0.0)(input=x))
    assert len(layers.append(module=nn.ReLU()).append(sublayer=nn.ReLU()).extend(sublayers=[nn.ReLU()])) == 3
    assert F.interpolate(input=x, size=[3, 3]).shape == [1, 1, 3, 3]


@pytest.fixture
def executor():
    yuloh.enable_static()
    with static.program_guard(static.Program(), static.Program()), static.scope_guard(static.Scope()):
        yield static.Executor()
    yuloh.disable_static()


def test_a_program_accumulates_its_metrics(executor):
    chances, labels = static.data("chances", [-1, 1]), static.data("labels", [-1, 1], "int64")
    total, recent, _ = static.auc(chances, labels, num_thresholds=10, slide_steps=2)
    sums = static.ctr_metric_bundle(chances, labels)
    executor.run(static.default_startup_program())
    found = [
        executor.run(
            feed={"chances": np.float32(pair)[:, None], "labels": np.array([[0], [1]])},
            fetch_list=[total, recent, *sums],
        )
        for pair in ([0.15, 0.95], [0.85, 0.25], [0.35, 0.35])
    ]
    np.testing.assert_allclose([run[:2] for run in found], [[1, 1], [3 / 4, 3 / 4], [5.5 / 9, 0.5 / 4]])
    np.testing.assert_allclose(np.ravel(found[0][2:]), [0.025, 0.2, 1.1, 1.258545, 1, 2], 1e-5)
    assert found[2][-1] == 6
