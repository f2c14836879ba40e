"""Model: loops that train, evaluate and predict over a whole dataset."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..io import DataLoader, Dataset, DistributedBatchSampler, IterableDataset
from ..nn import Layer
from ..utils._nests import flatten
from ._callback import Callback, Logs
from ._steps import Steps, listed
from .callbacks import EarlyStopping, LRScheduler, ModelCheckpoint, ProgBarLogger
from .model_summary import summary


def _loader(
    data: Any,
    batch_size: int,
    num_workers: int,
    shuffle: bool = False,
    drop_last: bool = False,
    is_shared: bool = False,
) -> Any:
    """Only training shares a dataset out among ranks, so that every rank's metrics cover all of it."""
    if isinstance(data, IterableDataset):
        return DataLoader(data, batch_size=batch_size, drop_last=drop_last, num_workers=num_workers)
    if not isinstance(data, Dataset):
        return data
    # This sampler seeds each shuffle with the epoch, so the batches are the ones that Paddle makes.
    count, rank = (None, None) if is_shared else (1, 0)
    sampler = DistributedBatchSampler(data, batch_size, count, rank, shuffle, drop_last)
    return DataLoader(data, batch_sampler=sampler, num_workers=num_workers)


def _length(loader: Any) -> int | None:
    try:
        return len(loader)
    except (TypeError, ValueError):
        return None


def _check_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise AssertionError(f"Model: {name} is {count}, but must be at least 1.")


class _Events:
    """Tells a run's callbacks what happens."""

    def __init__(self, model: Model, callbacks: list[Callback], log_freq: int, **params: Any) -> None:
        self.callbacks = callbacks
        if params["verbose"] and not any(isinstance(callback, ProgBarLogger) for callback in callbacks):
            callbacks.insert(0, ProgBarLogger(log_freq, params["verbose"]))
        params = {"batch_size": None, "epochs": None, "steps": None} | params
        for callback in callbacks:
            callback.set_model(model)
            callback.set_params(params)

    def __call__(self, event: str, *args: Any) -> None:
        for callback in self.callbacks:
            getattr(callback, f"on_{event}")(*args)


class Model(Steps):
    """A network, with the loops that train, evaluate and run it.

    A batch holds the network's inputs and then the labels. There is an input for each entry of `inputs`, or
    without those for each parameter of the network's `forward`. The rest are labels, whatever `labels` lists.
    """

    def __init__(self, network: Layer, inputs: Any = None, labels: Any = None) -> None:
        super().__init__(network)
        self._inputs = list(inputs.values()) if isinstance(inputs, dict) else listed(inputs)
        self._labels, self.stop_training = labels, False
        names = inspect.getfullargspec(network.forward).args[1:]
        self._input_count = len(self._inputs or names) or 1

    def _metrics_name(self) -> list[str]:
        names = [name for metric in self._metrics for name in listed(metric.name())]
        return names if self._loss is None else ["loss", *names]

    def _batches(
        self, loader: Any, events: _Events, mode: str, logs: Logs, limit: int | None = None
    ) -> Iterator[tuple[int, list[Any], list[Any]]]:
        """Yield each batch's number, inputs and labels, between its two events."""
        for step, batch in enumerate(itertools.islice(loader, limit)):
            items = flatten(batch)
            events(f"{mode}_batch_begin", step, logs)
            yield step, items[: self._input_count], items[self._input_count :]
            logs.update(step=step, batch_size=len(items[0]))
            events(f"{mode}_batch_end", step, logs)

    def _run_epoch(
        self, loader: Any, events: _Events, mode: str, limit: int | None = None, accumulate: int = 1
    ) -> Logs:
        logs: Logs = {}
        steps = _length(loader)
        self._reset_metrics()
        for step, inputs, labels in self._batches(loader, events, mode, logs, limit):
            if mode == "train":
                outcome = self.train_batch(inputs, labels, (step + 1) % accumulate == 0 or step + 1 == steps)
            else:
                outcome = self.eval_batch(inputs, labels)
            values = [value for metric in self._metrics for value in listed(metric.accumulate())]
            if self._loss is not None:
                losses = outcome[0] if self._metrics else outcome
                values.insert(0, [float(np.mean(loss)) for loss in losses])
            logs.update(zip(self._metrics_name(), values, strict=False))
        self._reset_metrics()
        return logs

    def _reset_metrics(self) -> None:
        for metric in self._metrics:
            metric.reset()

    def _run_evaluation(
        self, loader: Any, events: _Events, limit: int | None = None, is_shared: bool = False
    ) -> Logs:
        steps = min((count for count in (_length(loader), limit) if count is not None), default=None)
        events("eval_begin", {"steps": steps, "metrics": self._metrics_name()})
        logs = self._run_epoch(loader, events, "eval", limit)
        if is_shared and self._shared is not None:
            from ..distributed import broadcast_object_list

            # Batch norms differ among ranks, but callbacks must stop, or change the rate, on all alike.
            broadcast_object_list(first := [logs], self._shared.group.ranks[0], self._shared.group)
            logs = first[0]
        events("eval_end", logs)
        return logs

    def fit(
        self,
        train_data: Any = None,
        eval_data: Any = None,
        batch_size: Any = 1,
        epochs: int = 1,
        eval_freq: int = 1,
        log_freq: int = 10,
        save_dir: str | None = None,
        save_freq: int = 1,
        verbose: int = 2,
        drop_last: bool = False,
        shuffle: bool = True,
        num_workers: int = 0,
        callbacks: Any = None,
        accumulate_grad_batches: int = 1,
        num_iters: int | None = None,
    ) -> None:
        """Train for `epochs` passes over a dataset or loader, or else for `num_iters` batches.

        `eval_data` is evaluated every `eval_freq` epochs, from the first. `batch_size`, which may be a pair
        for training and evaluation, `shuffle`, `drop_last` and `num_workers` apply to datasets. The optimizer
        steps on the summed gradients of `accumulate_grad_batches` batches.
        """
        if train_data is None:
            raise AssertionError("Model.fit needs train_data.")
        _check_positive(
            eval_freq=eval_freq, accumulate_grad_batches=accumulate_grad_batches, num_iters=num_iters
        )
        train_size, eval_size = (
            batch_size if isinstance(batch_size, list | tuple) else (batch_size, batch_size)
        )
        loader = _loader(train_data, train_size, num_workers, shuffle, drop_last, is_shared=True)
        eval_loader = _loader(eval_data, eval_size, num_workers)
        steps = _length(loader)
        if num_iters is not None and steps:
            epochs, steps = num_iters // steps + 1, min(num_iters, steps)
        callbacks = listed(callbacks)
        for default in (ModelCheckpoint(save_freq, save_dir), LRScheduler()):
            if not any(isinstance(callback, type(default)) for callback in callbacks):
                callbacks.append(default)
        for callback in callbacks:
            if isinstance(callback, EarlyStopping):
                callback.save_dir = save_dir
        events = _Events(
            self,
            callbacks,
            log_freq,
            epochs=epochs,
            steps=steps,
            verbose=verbose,
            metrics=self._metrics_name(),
        )

        self.stop_training = False
        logs: Logs = {}
        events("train_begin", None)
        for epoch in range(epochs):
            events("epoch_begin", epoch, None)
            logs = self._run_epoch(loader, events, "train", num_iters, accumulate_grad_batches)
            if num_iters is not None:
                num_iters -= logs.get("step", -1) + 1
            events("epoch_end", epoch, logs)
            if eval_loader is not None and epoch % eval_freq == 0:
                logs = self._run_evaluation(eval_loader, events, is_shared=True)
            if self.stop_training or num_iters == 0:
                break
        events("train_end", logs)

    def evaluate(
        self,
        eval_data: Any,
        batch_size: int = 1,
        log_freq: int = 10,
        verbose: int = 2,
        num_workers: int = 0,
        callbacks: Any = None,
        num_iters: int | None = None,
    ) -> dict[str, Any]:
        """Return the metrics over a dataset or loader, by name. As in Paddle, "loss" is the last batch's."""
        _check_positive(num_iters=num_iters)
        events = _Events(self, listed(callbacks), log_freq, verbose=verbose, metrics=self._metrics_name())
        logs = self._run_evaluation(_loader(eval_data, batch_size, num_workers), events, num_iters)
        if not logs:
            raise ValueError("Model.evaluate: eval_data has no batches.")
        return {name: logs[name] for name in self._metrics_name()}

    def predict(
        self,
        test_data: Any,
        batch_size: int = 1,
        num_workers: int = 0,
        stack_outputs: bool = False,
        verbose: int = 1,
        callbacks: Any = None,
    ) -> list[Any]:
        """Return, for each output, a tuple of its batches, or with `stack_outputs` their `numpy.vstack`."""
        loader = _loader(test_data, batch_size, num_workers)
        events = _Events(self, listed(callbacks), 1, verbose=verbose, metrics=[])
        logs: Logs = {}
        events("predict_begin", {"steps": _length(loader)})
        batches = [
            self.predict_batch(inputs) for _, inputs, _ in self._batches(loader, events, "predict", logs)
        ]
        events("predict_end", logs)
        return [np.vstack(output) if stack_outputs else output for output in zip(*batches, strict=True)]

    def summary(self, input_size: Any = None, dtype: Any = None) -> dict[str, Any]:
        """Print `paddle.summary` of the network. `input_size` defaults to the model's `inputs`."""
        return summary(self.network, (self._inputs or None) if input_size is None else input_size, dtype)
