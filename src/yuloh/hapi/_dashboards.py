"""Callbacks that send a run's numbers to VisualDL or to Weights & Biases. Each needs that package."""

from __future__ import annotations

from numbers import Number
from typing import Any

from ..distributed import get_rank
from ..utils import try_import
from ._callback import Callback, Logs


class _Dashboard(Callback):
    """Writes the training metrics after each batch, and those of an evaluation at its end, on rank 0."""

    def __init__(self) -> None:
        super().__init__()
        self._is_fit, self.epoch, self.train_step = False, 0, 0
        self._metrics: dict[str, list[str]] = {}

    def _write(self, values: dict[str, Any], mode: str, step: int) -> None:
        raise NotImplementedError(f"{type(self).__name__} does not say where its numbers go.")

    def _close(self) -> None:
        raise NotImplementedError(f"{type(self).__name__} does not say how it finishes.")

    def _report(self, logs: Logs | None, mode: str, step: int) -> None:
        found = {name: (logs or {}).get(name) for name in self._metrics[mode]}
        firsts = {
            name: value[0] if isinstance(value, list | tuple) else value for name, value in found.items()
        }
        if get_rank() == 0:
            self._write(
                {f"{mode}/{name}": value for name, value in firsts.items() if isinstance(value, Number)},
                mode,
                step,
            )

    def on_train_begin(self, logs: Logs | None = None) -> None:
        self._is_fit, self.train_step, self._metrics["train"] = True, 0, self.params["metrics"]

    def on_epoch_begin(self, epoch: Any = None, logs: Logs | None = None) -> None:
        self.epoch = epoch

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        self._report(logs, "train", self.train_step)
        self.train_step += 1

    def on_train_end(self, logs: Logs | None = None) -> None:
        self._is_fit = False
        self._close()

    def on_eval_begin(self, logs: Logs | None = None) -> None:
        self._metrics["eval"] = (logs or {}).get("metrics", [])

    def on_eval_end(self, logs: Logs | None = None) -> None:
        self._report(logs, "eval", self.epoch)
        if not self._is_fit:
            self._close()


class VisualDL(_Dashboard):
    """Writes the loss and metrics as VisualDL's scalars, in `log_dir`."""

    def __init__(self, log_dir: str) -> None:
        super().__init__()
        self.log_dir = log_dir
        self._writer: Any = None

    def _write(self, values: dict[str, Any], mode: str, step: int) -> None:
        self._writer = self._writer or try_import("visualdl").LogWriter(self.log_dir)
        for tag, value in values.items():
            self._writer.add_scalar(tag=tag, step=step, value=value)

    def _close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None


class WandbCallback(_Dashboard):
    """Logs the loss and metrics to the current Weights & Biases run, or to a new one with these settings."""

    def __init__(
        self,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
        dir: str | None = None,
        mode: str | None = None,
        job_type: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self.wandb = try_import("wandb")
        self.wandb_args = dict(
            kwargs, project=project, entity=entity, name=name, dir=dir, mode=mode, job_type=job_type
        )
        self._run: Any = None

    @property
    def run(self) -> Any:
        """The run, which starts on first use."""
        if self._run is None and get_rank() == 0:
            self._run = self.wandb.run or self.wandb.init(**self.wandb_args)
        return self._run

    def _write(self, values: dict[str, Any], mode: str, step: int) -> None:
        self.run.log(values | {"train/step" if mode == "train" else "epoch": step})

    def _close(self) -> None:
        if self._run is not None:
            self._run.finish()
            self._run = None
