"""The half of Model that handles one batch, and the state that training needs."""

from __future__ import annotations

import contextlib
import inspect
import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from .. import amp
from .._checkpoints.sets import load_set, save_set
from .._engine.ranks import environment
from ..autograd import no_grad
from ..metric import Metric
from ..nn import Layer
from ..tensor import Tensor
from ..tensor._conversions import to_tensor

_CAST_OPTIONS = ("custom_white_list", "custom_black_list", "dtype")
_SCALER_OPTIONS = tuple(name for name in inspect.signature(amp.GradScaler).parameters if name != "enable")


def listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _tensors(values: Any) -> list[Tensor]:
    return [value if isinstance(value, Tensor) else to_tensor(value) for value in listed(values)]


def _amp_options(configs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the arguments of auto_cast and those of GradScaler."""
    if not isinstance(configs, str | dict | None):
        raise TypeError(f"prepare: amp_configs is {configs!r}, but must be a level or a dict.")
    options = dict(configs) if isinstance(configs, dict) else {"level": configs or "O0"}
    if (level := options.pop("level", "O1")) not in ("O0", "O1", "O2"):
        raise ValueError(f"prepare: the level in amp_configs is {level!r}, but must be O0, O1 or O2.")
    casting = {name: options.pop(name) for name in _CAST_OPTIONS if name in options}
    if unknown := [name for name in options if name not in _SCALER_OPTIONS]:
        raise ValueError(
            f"prepare: amp_configs has {unknown}, not one of {['level', *_CAST_OPTIONS, *_SCALER_OPTIONS]}."
        )
    return {"enable": level != "O0", "level": level, **casting}, {"enable": level != "O0", **options}


class Steps:
    def __init__(self, network: Layer) -> None:
        self.network, self.mode = network, "train"
        self._inputs: list[Any] = []
        self._last_inputs: list[tuple[Any, Any]] = []  # shapes and dtypes
        self._optimizer: Any = None
        self._loss: Callable[..., Any] | None = None
        self._metrics: list[Any] = []
        self._casting: dict[str, Any] = {"enable": False}
        self._scaler = amp.GradScaler(enable=False)
        self._shared: Any = None  # in a job, the network as a DataParallel

    def prepare(
        self,
        optimizer: Any = None,
        loss: Callable[..., Any] | None = None,
        metrics: Any = None,
        amp_configs: str | dict[str, Any] | None = None,
    ) -> None:
        """Choose how to train and evaluate. `loss` and the metrics get the outputs, then the labels.

        `amp_configs` is a level, or a dict of "level" and arguments of `auto_cast` and `GradScaler`.
        """
        if loss is not None and not callable(loss):
            raise TypeError(f"prepare: loss is {loss!r}, but must be a layer or a function.")
        for metric in listed(metrics):
            if not isinstance(metric, Metric):
                raise AssertionError(f"prepare: metrics must be Metric objects, and {metric!r} is not.")
        casting, scaling = _amp_options(amp_configs)
        self._casting, self._scaler = casting, amp.GradScaler(**scaling)
        self._optimizer, self._loss, self._metrics = optimizer, loss, listed(metrics)
        if casting["level"] == "O2":
            amp.decorate(self.network, optimizer, "O2", casting.get("dtype", "float16"))
        if optimizer is not None and environment.is_one_job() and environment.size() > 1:
            from .. import distributed

            distributed.init_parallel_env()
            is_wrapped = isinstance(self.network, distributed.DataParallel)
            self._shared = (
                self.network if is_wrapped else self._shared or distributed.DataParallel(self.network)
            )

    def parameters(self, *args: Any, **kwargs: Any) -> list[Any]:
        """Return the network's parameters."""
        return self.network.parameters(*args, **kwargs)

    def _forward(self, mode: str, inputs: Any) -> list[Any]:
        self.mode = mode
        self.network.train() if mode == "train" else self.network.eval()
        tensors = _tensors(inputs)
        self._last_inputs = [(tensor._value.shape, tensor._value.dtype) for tensor in tensors]
        with amp.auto_cast(**self._casting):
            return listed((self.network if self._shared is None else self._shared)(*tensors))

    def _judge(self, mode: str, inputs: Any, labels: Any) -> tuple[list[Any], list[Any]]:
        """Return the batch's losses and what each metric makes of it."""
        arguments = [*self._forward(mode, inputs), *_tensors(labels)]
        with amp.auto_cast(**self._casting):
            losses = [] if self._loss is None else listed(self._loss(*arguments))
        with no_grad():
            measures = [listed(metric.compute(*arguments)) for metric in self._metrics]
        results = [
            metric.update(*(item.numpy() if isinstance(item, Tensor) else item for item in measure))
            for metric, measure in zip(self._metrics, measures, strict=True)
        ]
        return losses, results

    def _train(self, inputs: Any, labels: Any, update: bool) -> tuple[list[Any], list[Any]]:
        if self._optimizer is None or self._loss is None:
            raise AssertionError("Training needs an optimizer and a loss. Pass them to Model.prepare first.")
        with contextlib.nullcontext() if update or self._shared is None else self._shared.no_sync():
            losses, results = self._judge("train", inputs, labels)
        self._scaler.scale(sum(losses[1:], losses[0])).backward()
        if update:
            self._scaler.step(self._optimizer)
            self._scaler.update()
            self._optimizer.clear_grad()
            self.network.clear_gradients()
        return [loss.numpy() for loss in losses], results

    def _evaluate(self, inputs: Any, labels: Any) -> tuple[list[Any], list[Any]]:
        with no_grad():
            losses, results = self._judge("eval", inputs, labels)
        return [loss.numpy() for loss in losses], results

    def train_batch(self, inputs: Any, labels: Any = None, update: bool = True) -> Any:
        """Train on one batch. Return the losses, paired with the metrics' results if there are any.

        Without `update`, the gradients add up until the next batch that has it.
        """
        losses, results = self._train(inputs, labels, update)
        return (losses, results) if results else losses

    def eval_batch(self, inputs: Any, labels: Any = None) -> Any:
        """Evaluate one batch. Return the losses, the metrics' results, or a pair of both."""
        losses, results = self._evaluate(inputs, labels)
        return (losses, results) if losses and results else losses or results

    def predict_batch(self, inputs: Any) -> list[Any]:
        """Return the network's outputs for one batch, as arrays."""
        with no_grad():
            return [output.numpy() for output in self._forward("test", inputs)]

    def save(self, path: str, training: bool = True) -> None:
        """Write `path`.pdparams, and .pdopt and .pdscaler if the optimizer and the loss scaler have state.

        They replace the old files as a set. With `training=False`, export the network for inference instead,
        as `jit.save` does. In a job, only the first rank writes.
        """
        if self._shared is not None and environment.rank():
            return
        if not training:
            self._export(path)
            return
        states: dict[str, Any] = {".pdparams": self.network.state_dict()}
        if self._optimizer is not None:
            # An old file that has no successor would be loaded with weights that it does not go with.
            states[".pdopt"] = self._optimizer.state_dict() or None
            states[".pdscaler"] = self._scaler.state_dict() or None
        save_set(path, states)

    def _export(self, path: str) -> None:
        from .. import jit
        from ..jit._input_spec import InputSpec

        if not (specs := self._inputs or self._last_inputs):
            raise RuntimeError(
                "Model.save(training=False) must know the network's inputs. Give Model its `inputs`, or run "
                "a batch first."
            )
        if not self._inputs:
            specs = [InputSpec(shape, dtype) for shape, dtype in specs]
        jit.save(self.network, path, specs)

    def load(self, path: str, skip_mismatch: bool = False, reset_optimizer: bool = False) -> None:
        """Restore what `save` wrote. With `reset_optimizer`, restore only the weights.

        A weight that is absent or has another shape is an error, or with `skip_mismatch` a warning.
        """
        prefix, suffix = os.path.splitext(path)
        if suffix not in (".pdparams", ".pdopt", ".pdmodel"):
            prefix = os.fspath(path)
        restorers = (
            {} if self._optimizer is None or reset_optimizer else {".pdopt": self._optimizer.set_state_dict}
        )
        if self._scaler.is_enable() and not reset_optimizer:
            restorers[".pdscaler"] = self._scaler.load_state_dict
        if ".pdparams" not in (states := load_set(prefix, [".pdparams", *restorers])):
            raise AssertionError(f"Model.load: there is no file {prefix}.pdparams.")
        for suffix, state in states.items():
            if not isinstance(state, Mapping):
                raise ValueError(
                    f"Model.load: {prefix}{suffix} holds a {type(state).__name__}, not a state dict."
                )
        saved = {key: item for key, item in states.pop(".pdparams").items() if hasattr(item, "shape")}
        weights = {}
        for key, tensor in self.network.state_dict().items():
            if key in saved and list(saved[key].shape) == list(tensor.shape):
                weights[key] = saved[key]
                continue
            found = f"has shape {list(saved[key].shape)}" if key in saved else "is absent"
            problem = f"Model.load: {key} of shape {list(tensor.shape)} {found} in {prefix}.pdparams."
            if not skip_mismatch:
                raise ValueError(f"{problem} Pass skip_mismatch=True to load the rest.")
            warnings.warn(f"{problem} It stays as it was.", stacklevel=2)
            weights[key] = tensor
        # What does not fit is refused before the weights change. Master weights must then follow those.
        for suffix, state in states.items():
            try:
                restorers[suffix](state)
            except (AssertionError, LookupError, TypeError, ValueError) as error:
                raise type(error)(f"Model.load: {prefix}{suffix} does not fit. {error}") from None
        self.network.set_state_dict(weights)
        for suffix, state in states.items():
            restorers[suffix](state)
