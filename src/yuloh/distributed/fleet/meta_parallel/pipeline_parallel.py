"""Running micro-batches through the stages of a pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...._engine import eager
from ...._engine.ir.schema import using
from ...._engine.runtime.updates import SCALE
from ....autograd import backward
from ....nn import Layer
from ....tensor import Tensor
from ....tensor._conversions import to_tensor
from ....utils._nests import flatten, map_structure
from ..._gradients import average_gradients, gradient_of
from ..._objects import broadcast_object_list
from ..base.distributed_strategy import DistributedStrategy
from ..base.topology import HybridCommunicateGroup, ParallelMode
from ..scaler import distributed_scaler
from ._micro_batches import micro_batches
from ._post import Post
from ._schedule import Turn, forward_turns, training_turns
from .parallel_layers.pp_layers import PipelineLayer
from .tensor_parallel import MetaParallelBase

__all__ = ["PipelineParallel", "PipelineParallelWithInterleave"]


def _differentiable(nest: Any) -> list[Tensor]:
    return [item for item in flatten(nest) if isinstance(item, Tensor) and not item.stop_gradient]


class PipelineParallel(MetaParallelBase):
    """Runs a `PipelineLayer` on batches of `accumulate_steps` micro-batches, of `micro_batch_size` each.

    A batch is `[inputs, labels]`, of which the first stage reads the inputs and the last the labels. Each is
    a tensor, a list with an entry for each micro-batch, or a tuple or dict of those.
    """

    _layers: PipelineLayer
    _dp_comm_overlap = _sharding_comm_overlap = False  # toolkits read these
    _chunk: int | None = None  # the virtual stage that is running

    def __init__(self, layers: Layer, hcg: HybridCommunicateGroup, strategy: DistributedStrategy) -> None:
        if not isinstance(layers, PipelineLayer):
            raise TypeError(f"A pipeline needs a PipelineLayer, not {type(layers).__name__}.")
        self.num_stages, self.stage_id = hcg.get_pipe_parallel_world_size(), hcg.get_stage_id()
        if (layers._num_stages, layers._stage_id) != (self.num_stages, self.stage_id):
            raise ValueError(
                f"The PipelineLayer is stage {layers._stage_id} of {layers._num_stages}, but this rank is "
                f"stage {self.stage_id} of {self.num_stages}. Make it with topology=hcg.topology()."
            )
        super().__init__(layers, hcg, strategy)
        settings = self._strategy.pipeline_configs
        self.micro_batch_size = settings["micro_batch_size"]
        self.accumulate_steps = settings["accumulate_steps"]
        self._alternates = settings["schedule_mode"] != "FThenB"
        self._delay_scale_loss = self._strategy.hybrid_configs["pp_configs"].delay_scale_loss
        self.pp_group, self.global_rank = hcg.get_pipe_parallel_group(), hcg.get_global_rank()
        self._p2p_helper = Post(self.pp_group)
        self.optimizer = self.lr_scheduler = None

    def is_pipeline_first_stage(self, ignore_virtual: bool = False) -> bool:
        """Return whether this rank reads the inputs. Inside a virtual stage, whether that stage does."""
        return self.stage_id == 0 and (ignore_virtual or self._chunk in (None, 0))

    def is_pipeline_last_stage(self, ignore_virtual: bool = False) -> bool:
        """Return whether this rank computes the loss. Inside a virtual stage, whether that stage does."""
        last = self._layers.get_num_virtual_stages() - 1
        return self.stage_id == self.num_stages - 1 and (ignore_virtual or self._chunk in (None, last))

    @contextmanager
    def _taking(self, turn: Turn) -> Iterator[None]:
        self._chunk = turn.chunk
        try:
            yield
        finally:
            self._chunk = None

    def train_batch(
        self,
        data: Any,
        optimizer: Any,
        lr_scheduler: Any = None,
        scaler: Any = None,
        loss_fn_idx: int = 0,
        return_micro_batch_loss: bool = False,
    ) -> Any:
        """Take one step, clear the gradients, and return the micro-batches' mean loss on every stage.

        With several loss functions it trains on the one at `loss_fn_idx`, and returns a list. With
        `return_micro_batch_loss` it returns each micro-batch's share of the loss.
        """
        if not 0 <= loss_fn_idx < len(self._layers._loss_fn):
            raise AssertionError(f"loss_fn_idx is {loss_fn_idx}, of {len(self._layers._loss_fn)} functions.")
        data = self._prepare_training(data, optimizer, lr_scheduler)
        loss = self._train(data, scaler, loss_fn_idx, return_micro_batch_loss)
        if self._delay_scale_loss:
            grads = (grad for grad in map(gradient_of, self._layers.parameters()) if grad is not None)
            SCALE.run([((grad,), (1 / self.accumulate_steps,)) for grad in grads])
        with using(None):
            if scaler is None:
                optimizer.step()
            else:
                distributed_scaler(scaler).step(optimizer)
                scaler.update()
        optimizer.clear_grad()
        if lr_scheduler is not None:
            lr_scheduler.step()
        return loss

    def _prepare_training(self, data: Any, optimizer: Any, lr_scheduler: Any) -> Any:
        if self._hcg.nranks > 1 and not hasattr(optimizer, "_hcg"):
            raise AssertionError("A pipeline needs the optimizer that fleet.distributed_optimizer returns.")
        self.optimizer, self.lr_scheduler = optimizer, lr_scheduler
        self._layers.train()
        return data

    def forward_backward_pipeline(
        self,
        data: Any,
        scaler: Any = None,
        static_scheduler: bool = False,
        return_micro_batch_loss: bool = False,
    ) -> Any:
        """Add a batch's gradients to the parameters', and return its loss. It takes no step."""
        if static_scheduler:
            raise NotImplementedError("forward_backward_pipeline: static_scheduler is not supported.")
        return self._train(data, scaler, 0, return_micro_batch_loss)

    def _train(self, data: Any, scaler: Any, loss_index: int, returns_each: bool) -> Any:
        if not eager.is_recording():
            raise AssertionError("A pipeline cannot train under no_grad.")
        run = _Run(self, data, has_loss=True)
        divisor = 1 if self._delay_scale_loss else run.count
        chunks = self._layers.get_num_virtual_stages()
        for turn in training_turns(self.stage_id, self.num_stages, run.count, chunks, self._alternates):
            with self._taking(turn):
                if turn.is_forward:
                    run.forward(turn)
                else:
                    run.backward(turn, loss_index, divisor, scaler)
        self._p2p_helper.finish()
        self._layers.allreduce_shared_weight_gradients()
        if self._hcg.get_parallel_mode() == ParallelMode.DATA_PARALLEL:  # the optimizer leaves this to us
            average_gradients(self._layers.parameters(), self._hcg.get_data_parallel_group())
        return run.loss(divisor if returns_each else None)

    def eval_batch(
        self, data: Any, compute_loss: bool = False, loss_fn_idx: int = 0, return_host_tensor: bool = False
    ) -> Any:
        """Return the mean loss on every stage or, without `compute_loss`, this stage's output for each
        micro-batch. It leaves the layers in evaluation mode, and computes every loss, whatever `loss_fn_idx`.
        """
        self._layers.eval()
        chunks, outputs = self._layers.get_num_virtual_stages(), []
        with eager.recording(False):
            run = _Run(self, data, compute_loss)
            for turn in forward_turns(self.num_stages, run.count, chunks):
                with self._taking(turn):
                    output = run.forward(turn)
                if not compute_loss and turn.chunk == chunks - 1:
                    outputs.append(map_structure(_on_host, output) if return_host_tensor else output)
        self._p2p_helper.finish()
        return run.loss() if compute_loss else outputs


def _on_host(item: Any) -> Any:
    return item.cpu() if isinstance(item, Tensor) else item


PipelineParallelWithInterleave = PipelineParallel  # it runs virtual stages too


class _Run:
    """One batch on one stage. A place is a chunk's number along the whole pipeline."""

    def __init__(self, pipeline: PipelineParallel, data: Any, has_loss: bool) -> None:
        self._layers, self._post, self._group = pipeline._layers, pipeline._p2p_helper, pipeline.pp_group
        self._stage, self._stages = pipeline.stage_id, pipeline.num_stages
        self.count = pipeline.accumulate_steps
        self._last = self._stages * self._layers.get_num_virtual_stages() - 1
        if has_loss and None in self._layers._loss_fn:
            raise AssertionError("This needs a loss, but the PipelineLayer has no loss_fn.")
        self._has_loss = has_loss and pipeline.is_pipeline_last_stage()
        wanted = pipeline.is_pipeline_first_stage(), self._has_loss
        self._inputs, self._labels = micro_batches(data, self.count, pipeline.micro_batch_size, wanted)
        self._open: dict[tuple[int, int], tuple[list[Tensor], list[Tensor]]] = {}
        self._losses: list[list[Tensor]] = []

    def forward(self, turn: Turn) -> Any:
        place, batch = turn.chunk * self._stages + self._stage, turn.batch
        if place == 0:
            given, leaves = self._inputs[batch], []
        else:
            given = self._post.receive((place - 1) % self._stages, (True, batch, place))
            # Layers may write into what they are given, so that is not the leaves themselves.
            leaves = _differentiable(given)
            given = map_structure(lambda x: x.clone() if any(x is leaf for leaf in leaves) else x, given)
        output = (
            self._layers(given, chunk_id=turn.chunk) if self._last >= self._stages else self._layers(given)
        )
        results = _differentiable(output)
        if place < self._last:
            self._post.send((place + 1) % self._stages, (True, batch, place + 1), output)
        elif self._has_loss:
            results = [function(output, self._labels[batch]) for function in self._layers._loss_fn]
            if not all(isinstance(loss, Tensor) for loss in results):
                raise AssertionError("A pipeline's loss_fn must return a Tensor.")
            self._losses.append([loss.detach() for loss in results])
        if eager.is_recording():
            self._open[batch, place] = leaves, results
        return output

    def backward(self, turn: Turn, loss_index: int, divisor: int, scaler: Any) -> None:
        place, batch = turn.chunk * self._stages + self._stage, turn.batch
        leaves, results = self._open.pop((batch, place))
        if place == self._last:
            loss = results[loss_index] / divisor
            (loss if scaler is None else scaler.scale(loss)).backward()
        else:
            grads = self._post.receive((place + 1) % self._stages, (False, batch, place))
            # One tensor may have been sent twice.
            totals: dict[Tensor, Tensor] = {}
            for result, grad in zip(results, grads, strict=True):
                if grad is not None:
                    totals[result] = totals[result] + grad if result in totals else grad
            if totals:
                backward([*totals], [*totals.values()])
        if place > 0:
            grads = [None if leaf.grad is None else leaf.grad.detach() for leaf in leaves]
            self._post.send((place - 1) % self._stages, (False, batch, place - 1), grads)

    def loss(self, divisor: int | None = None) -> Any:
        """Return the mean or, given a divisor, each micro-batch's loss over that."""
        found = [
            np.stack([loss.astype("float32").numpy() for loss in own])
            for own in zip(*self._losses, strict=True)
        ]
        broadcast_object_list(found, self._group.ranks[-1], self._group)
        losses = [to_tensor(each / divisor if divisor else each.mean(0)) for each in found]
        return losses[0] if len(losses) == 1 else losses
