"""Model, its callbacks, summary and flops."""

import copy
import os
import tempfile
from types import SimpleNamespace
from unittest import mock

from tests.api.catalog import outcome, parameters_of
from tests.api.layers import seeded

CALLBACKS = ("ProgBarLogger", "ModelCheckpoint", "LRScheduler", "EarlyStopping", "ReduceLROnPlateau")


def dataset(paddle, make, count=7):
    class Points(paddle.io.Dataset):
        rows = tuple(zip(make([count, 4]), make.integers([count, 1], 0, 3), strict=True))

        def __getitem__(self, index):
            return self.rows[index]

        def __len__(self):
            return count

    return Points()


def prepared(paddle, make, metrics=None, rate=0.1, **options):
    network = seeded(paddle.nn.Linear(4, 3), make)
    model = paddle.Model(network)
    optimizer = paddle.optimizer.Momentum(rate, parameters=model.parameters())
    model.prepare(optimizer, paddle.nn.CrossEntropyLoss(), metrics, **options)
    return model


def spy(paddle, seen):
    """Return a callback that lists its events. Paddle's logs are stale except after a batch or an epoch."""

    def listener(name):
        def listen(self, *args):
            if name.endswith("batch_begin") or (name.startswith("on_predict_") and name.endswith("end")):
                args = args[:-1]
            seen.append(
                [
                    name,
                    *(
                        dict(sorted(arg.items())) if isinstance(arg, dict) else arg
                        for arg in copy.deepcopy(args)
                    ),
                ]
            )

        return listen

    base = paddle.callbacks.Callback
    return type("Spy", (base,), {name: listener(name) for name in dir(base) if name.startswith("on_")})()


def case_fit(paddle, make):
    """This comes first: Paddle keeps the keys of one run's logs for the next."""
    rate = paddle.optimizer.lr.StepDecay(0.1, 2, 0.5)
    model, seen = prepared(paddle, make, paddle.metric.Accuracy(topk=(1, 2)), rate), []
    data, callback = dataset(paddle, make), spy(paddle, seen)
    model.fit(data, data, batch_size=[3, 4], epochs=3, eval_freq=2, callbacks=callback)
    params = callback.params
    result = model.evaluate(data, 4, callbacks=[callback]), model.evaluate(data, 2, num_iters=2)
    outputs = model.predict(data, 4, callbacks=[callback]), model.predict(data, 4, stack_outputs=True)
    return seen, params, result, outputs, rate.last_epoch, model.parameters()


def case_fit_options(paddle, make):
    results = []
    for options in (
        {"accumulate_grad_batches": 3, "epochs": 2},
        {"num_iters": 6},
        {"num_iters": 4, "epochs": 5},
        {"drop_last": True, "shuffle": False},
        {"epochs": 2, "callbacks": paddle.callbacks.LRScheduler(by_step=False, by_epoch=True)},
    ):
        rate = paddle.optimizer.lr.ExponentialDecay(0.1, 0.8)
        model = prepared(paddle, make, rate=rate)
        model.fit(dataset(paddle, make), batch_size=2, verbose=0, **options)
        results.append([model.parameters(), rate.last_epoch])
    return results


def case_batches(paddle, make):
    x, y = [make([5, 4])], [make.integers([5, 1], 0, 3)]
    results = []
    for metrics, configs in ((None, None), (paddle.metric.Accuracy(), "O1"), (None, {"level": "O2"})):
        model = prepared(paddle, make, metrics, amp_configs=configs)
        results += [model.train_batch(x, y, update=False), model.train_batch(x, y), model.eval_batch(x, y)]
        results += [model.predict_batch(x), model.network.training]
    model.prepare(metrics=paddle.metric.Accuracy())
    return results, model.eval_batch(x, y)


def case_checkpoints(paddle, make):
    data, model = dataset(paddle, make), prepared(paddle, make)
    with tempfile.TemporaryDirectory() as folder:
        stopping = paddle.callbacks.EarlyStopping(patience=2, min_delta=50)
        model.fit(data, data, 4, epochs=9, save_dir=folder, save_freq=2, callbacks=[stopping])
        model.load(f"{folder}/best_model.pdparams")
        model.fit(data, batch_size=4)
        other = paddle.Model(paddle.nn.Linear(4, 5))
        errors = outcome(other.load, f"{folder}/final"), outcome(other.load, f"{folder}/absent")
        return sorted(os.listdir(folder)), model.parameters(), errors


def watch(paddle, callback, values):
    optimizer = paddle.optimizer.SGD(1.0, parameters=paddle.nn.Linear(1, 1).parameters())
    model, states = SimpleNamespace(_optimizer=optimizer, stop_training=False), []
    callback.set_model(model)
    callback.on_train_begin()
    for value in values:
        callback.on_eval_end({"loss": [value], "acc": value})
        states.append([model.stop_training, optimizer.get_lr()])
    return states


def case_watchers(paddle, make):
    values = [0.5, 0.4, 0.39, 0.45, 0.6, 0.62, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3]
    stop, reduce = paddle.callbacks.EarlyStopping, paddle.callbacks.ReduceLROnPlateau
    callbacks = [stop(), stop(patience=2), stop(patience=2, min_delta=0.05), stop("acc", patience=4)]
    callbacks += [stop(patience=2, baseline=0.1), stop(mode="max", patience=1), stop("absent")]
    callbacks += [reduce(patience=0), reduce(patience=2, cooldown=2), reduce("acc", 0.5, 1, min_lr=0.1)]
    callbacks += [reduce(patience=1, min_delta=0.05, cooldown=1)]
    return [watch(paddle, callback, values) for callback in callbacks]


def case_bad_arguments(paddle, make):
    model = paddle.Model(paddle.nn.Linear(4, 3))
    return [
        outcome(model.train_batch, [make([1, 4])]),
        outcome(model.fit),
        outcome(model.prepare, loss=3),
        outcome(model.prepare, metrics=3),
        [
            outcome(prepared, paddle, make, amp_configs=configs)
            for configs in ("O3", 3, {"level": "O1", "x": 1})
        ],
        outcome(paddle.callbacks.LRScheduler, True, True),
        outcome(paddle.callbacks.ReduceLROnPlateau, factor=1.0),
        outcome(paddle.summary, model.network),
        outcome(paddle.summary, model.network, (-1, -1, 4)),
    ]


def case_signatures(paddle, make):
    methods = [name for name in dir(paddle.Model) if not name.startswith("_")]
    functions = [
        paddle.Model,
        paddle.summary,
        paddle.flops,
        *(getattr(paddle.Model, name) for name in methods),
    ]
    return methods, [
        parameters_of(item) for item in [*functions, *(getattr(paddle.callbacks, name) for name in CALLBACKS)]
    ]


def case_summary(paddle, make):
    nn = paddle.nn

    class Reader(nn.Layer):
        def __init__(self):
            super().__init__()
            self.words, self.lstm, self.unused = nn.Embedding(9, 4), nn.LSTM(4, 3), nn.Linear(5, 5)
            self.words.weight.stop_gradient = True

        def forward(self, ids, offset):
            return self.lstm(self.words(ids) + offset)[0]

    return [
        paddle.summary(Reader(), [(None, 5), (1, 5, 4)], ["int64", "float32"]),
        paddle.summary(nn.Linear(2, 3), input=paddle.ones([4, 2])),
        paddle.summary(nn.TransformerEncoderLayer(4, 2, 8), (1, 3, 4)),
        paddle.Model(paddle.vision.models.LeNet()).summary((-1, 1, 28, 28)),
        paddle.summary(paddle.vision.models.mobilenet_v1(scale=0.25), (1, 3, 32, 32)),
    ]


def case_flops(paddle, make):
    nn = paddle.nn

    def count_tanh(layer, inputs, output):
        layer.total_ops += 5 * int(inputs[0].numel())

    twice = nn.Linear(7, 7)
    layers = [
        *(
            (nn.Conv1D(4, 6, 3, groups=2), 1),
            (nn.Conv2D(4, 6, 3, bias_attr=False), 2),
            (nn.Conv3D(4, 6, 3), 3),
        ),
        *((nn.Conv2DTranspose(4, 6, 3, groups=2), 2), (nn.BatchNorm(4), 2), (nn.BatchNorm1D(4), 1)),
        *((nn.LeakyReLU(), 1), (nn.AvgPool2D(2), 2), (nn.AdaptiveAvgPool2D(2), 2), (nn.Tanh(), 1)),
        (nn.Sequential(twice, twice), 1),
    ]
    # Paddle's flops calls int() on a tensor of shape [1], which NumPy 2.4 refuses.
    with mock.patch.object(paddle.Tensor, "__int__", lambda tensor: int(tensor.item())):
        counts = [
            paddle.flops(nn.Sequential(layer), [2, 4, *[7] * rank], {nn.Tanh: count_tanh})
            for layer, rank in layers
        ]
        return counts, paddle.flops(paddle.vision.models.mobilenet_v1(scale=0.25), [1, 3, 32, 32])
