"""What Paddle cannot judge of Model, its reports and the model zoo."""

import itertools
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import yuloh as paddle
from tests.api.cases.high_level import dataset, prepared
from yuloh import nn
from yuloh._engine.ops.sampling import Make
from yuloh.hapi import _progress


@pytest.fixture
def make():
    return Make("high level")


def test_the_bar_shows_the_time_left(make, capsys, monkeypatch):
    clock = itertools.count(step=40)
    monkeypatch.setattr(_progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    prepared(paddle, make).fit(dataset(paddle, make, 3), verbose=1, log_freq=1)
    _, first, second, last = capsys.readouterr().out.split("\r")
    assert first.startswith("step 1/3 [==========....................] - loss: ")
    assert "ETA: 1:20 - 40s/step" in first
    assert "ETA: 40s" in second
    assert "ETA" not in last


def test_a_stream_trains_for_num_iters(make, capsys):
    class Stream(paddle.io.IterableDataset):
        def __iter__(self):
            return itertools.cycle(dataset(paddle, make).rows)

    prepared(paddle, make).fit(Stream(), batch_size=2, num_iters=5, log_freq=2)
    lines = capsys.readouterr().out.splitlines()
    assert [line.partition(" - ")[0] for line in lines] == ["Epoch 1/1", "step 2", "step 4", "step 5"]


def test_early_stopping_may_watch_evaluations_outside_fit(make):
    model, data = prepared(paddle, make), dataset(paddle, make)
    stopping = paddle.callbacks.EarlyStopping(patience=1, verbose=0)
    for has_stopped in (False, True):
        (loss,) = model.evaluate(data, verbose=0, callbacks=[stopping])["loss"]
        assert (stopping.best_value, model.stop_training) == (loss, has_stopped)


def test_evaluation_is_not_mixed_with_earlier_batches(make):
    model, data = prepared(paddle, make, paddle.metric.Accuracy()), dataset(paddle, make)
    alone = model.evaluate(data, verbose=0)
    model.eval_batch(make([50, 4]), make.integers([50, 1], 0, 3))
    assert model.evaluate(data, verbose=0) == alone


def test_load_can_skip_a_new_head(tmp_path):
    def model(classes):
        return paddle.Model(paddle.nn.Sequential(paddle.nn.Linear(2, 2), paddle.nn.Linear(2, classes)))

    old, new = model(3), model(4)
    old.save(tmp_path / "runs/0.5")
    before = new.network[0].weight.numpy()
    with pytest.raises(ValueError, match=r"1.weight of shape \[2, 4\] has shape \[2, 3\]"):
        new.load(tmp_path / "runs/0.5")
    np.testing.assert_array_equal(new.network[0].weight.numpy(), before)
    with pytest.warns(UserWarning, match="stays as it was"):
        new.load(tmp_path / "runs/0.5", skip_mismatch=True)
    np.testing.assert_array_equal(new.network[0].weight.numpy(), old.network[0].weight.numpy())


@pytest.mark.parametrize("level", ["O1", "O2"])
def test_mixed_precision_trains_and_keeps_its_scale(level, make, tmp_path, monkeypatch):
    monkeypatch.setenv("YULOH_CPU_AMP", "1")
    configs = {"level": level, "init_loss_scaling": 4.0, "incr_every_n_steps": 2}
    model, batch = prepared(paddle, make, amp_configs=configs), (make([5, 4]), make.integers([5, 1], 0, 3))
    losses = [model.train_batch(*batch)[0] for _ in range(4)]
    assert losses[-1] < losses[0]
    assert model.predict_batch(batch[0])[0].dtype == np.float16
    model.save(tmp_path / "model")
    model.prepare(amp_configs=configs)
    model.load(tmp_path / "model")
    assert float(model._scaler._scale) == 16


@pytest.mark.parametrize("report", [paddle.summary, paddle.flops])
def test_a_report_leaves_the_network_as_it_was(report):
    network = paddle.nn.Sequential(paddle.nn.Linear(2, 3), paddle.nn.Dropout().eval())
    report(network, (1, 2))
    with pytest.raises(ValueError, match="differ"):
        report(network, (1, 5))
    assert [layer.training for layer in network.sublayers(include_self=True)] == [True, True, False]
    assert not network[0]._forward_post_hooks


def test_flops_counts_a_lone_layer():
    assert paddle.flops(paddle.nn.Linear(2, 3), [4, 2]) == 24


def test_dashboards_get_each_batch_and_evaluation(monkeypatch):
    scalars, logged, closed = [], [], []
    writer = SimpleNamespace(
        add_scalar=lambda tag, step, value: scalars.append((tag, step)), close=lambda: closed.append(1)
    )
    run = SimpleNamespace(log=logged.append, finish=lambda: closed.append(2))
    monkeypatch.setitem(sys.modules, "visualdl", SimpleNamespace(LogWriter=lambda _: writer))
    monkeypatch.setitem(sys.modules, "wandb", SimpleNamespace(run=None, init=lambda **_: run))
    model, data = (
        paddle.Model(nn.Linear(2, 1)),
        paddle.io.TensorDataset([paddle.ones([2, 2]), paddle.ones([2, 1])]),
    )
    model.prepare(paddle.optimizer.SGD(0.1, model.parameters()), nn.MSELoss())
    model.fit(
        data,
        data,
        verbose=0,
        callbacks=[paddle.callbacks.VisualDL("unused"), paddle.callbacks.WandbCallback()],
    )
    assert scalars == [("train/loss", 0), ("train/loss", 1), ("eval/loss", 0)] and closed == [1, 2]
    assert [sorted(entry) for entry in logged[1:]] == [["train/loss", "train/step"], ["epoch", "eval/loss"]]
