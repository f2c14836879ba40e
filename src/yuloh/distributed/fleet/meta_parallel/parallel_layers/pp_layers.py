"""A model as a list of layers, of which each stage of a pipeline makes and runs its own."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Callable, Sequence
from typing import Any

from .....nn import Layer, LayerDict
from .....tensor import Tensor
from .... import _model_parts
from ...._collectives import broadcast
from ...._gradients import sum_gradients
from ...._groups import Group, get_rank, get_world_size, new_group
from ...base import topology as grids
from ...base.topology import CommunicateTopology
from ...recompute.recompute import chained, recompute
from ._descriptions import LayerDesc, LocalSharedLayerDesc, SegmentLayers, SharedLayerDesc

__all__ = ["LayerDesc", "LocalSharedLayerDesc", "PipelineLayer", "SegmentLayers", "SharedLayerDesc"]


class PipelineLayerChunk(Layer):
    """Holds one of the runs of layers that a stage has when there are virtual stages."""

    def __init__(self) -> None:
        super().__init__()
        self.run_function: list[Callable[[Any], Any]] = []

    def get_run_function(self) -> list[Callable[[Any], Any]]:
        """Return what to apply, in order."""
        return self.run_function


def _grid_for(num_stages: int | None, topology: CommunicateTopology | None) -> CommunicateTopology:
    if topology is not None:
        if num_stages not in (None, topology.get_dim("pipe")):
            raise AssertionError(
                f"num_stages is {num_stages}, but the topology has {topology.get_dim('pipe')}."
            )
        return topology
    if num_stages is None:
        raise ValueError("PipelineLayer needs num_stages or a topology.")
    groups = grids._HYBRID_PARALLEL_GROUP
    if groups is not None and groups.get_pipe_parallel_world_size() == num_stages:
        return groups.topology()
    if num_stages < 1 or get_world_size() % num_stages:
        raise ValueError(f"The job's {get_world_size()} ranks do not divide into {num_stages} stages.")
    return CommunicateTopology(["data", "pipe", "model"], [get_world_size() // num_stages, num_stages, 1])


class PipelineLayer(Layer):
    """This rank's stage of `layers`, which holds descriptions, layers and functions of one argument.

    A layer is named by its index in that list. With `recompute_interval`, runs of so many layers are
    recomputed. With `num_virtual_pipeline_stages`, the list goes round the stages that many times.
    """

    def __init__(
        self,
        layers: Sequence[Any],
        num_stages: int | None = None,
        topology: CommunicateTopology | None = None,
        loss_fn: Any = None,
        seg_method: str | list[int] = "uniform",
        recompute_interval: int = 0,
        recompute_ctx: Any = None,
        num_virtual_pipeline_stages: int | None = None,
        use_cudagraph: bool = False,
        use_dualpipev: bool = False,
    ) -> None:
        super().__init__()
        if use_dualpipev:
            raise NotImplementedError("PipelineLayer: use_dualpipev is not supported.")
        self._num_virtual_pipeline_stages = rounds = num_virtual_pipeline_stages or 1
        if rounds > 1 and not (isinstance(seg_method, str) and seg_method.startswith("layer:")):
            raise AssertionError("PipelineLayer: virtual stages need a seg_method of the form 'layer:NAME'.")
        self._topo, self.global_rank = _grid_for(num_stages, topology), get_rank()
        self._num_stages = self._topo.get_dim("pipe")
        self._total_stages_with_virtual_stages = self._num_stages * rounds
        self._stage_id = self._topo.get_coord(self.global_rank).pipe
        self.layers = self._layers_desc = list(layers)
        self._num_layers, self._recompute_interval = len(self._layers_desc), recompute_interval
        self._loss_fn = list(loss_fn) if isinstance(loss_fn, list | tuple) else [loss_fn]
        self.recompute_ctx = recompute_ctx
        self.segment_parts = SegmentLayers(
            self._layers_desc, self._num_stages, seg_method, rounds
        ).do_segment()
        self._start_poss = self.segment_parts[self._stage_id : -1 : self._num_stages]
        self._end_poss = self.segment_parts[self._stage_id + 1 :: self._num_stages]
        self._start_pos, self._end_pos = self._start_poss[0], self._end_poss[0]
        self.shared_layers, self.local_shared_layers = LayerDict(), LayerDict()
        self._model_chunks: list[PipelineLayerChunk] = []
        _model_parts.placed.clear()
        for start, stop in zip(self._start_poss, self._end_poss, strict=True):
            self._model_chunks.append(chunk := PipelineLayerChunk())
            for index in range(start, stop):
                chunk.run_function.append(step := self._build(item := self._layers_desc[index]))
                is_shared = isinstance(item, SharedLayerDesc | LocalSharedLayerDesc)
                self._place(index, step)
                # These are the keys in Paddle's checkpoints, where a chunk lists its shared layers again.
                if rounds == 1 and isinstance(step, Layer) and not is_shared:
                    self.add_sublayer(str(index), step)
                elif rounds > 1 and isinstance(step, Layer):
                    chunk.add_sublayer(str(index - start), step)
                elif rounds > 1 and is_shared and isinstance(step, functools.partial):
                    chunk.add_sublayer(item.layer_name, step.args[0])
            if rounds > 1:
                self.add_sublayer(str(start), chunk)
        self.run_function = self._model_chunks[0].run_function
        self._ties = self._tie_shared_layers()
        self._synchronize_shared_weights()

    def _build(self, item: Any) -> Callable[[Any], Any]:
        if isinstance(item, SharedLayerDesc | LocalSharedLayerDesc):
            made = self.shared_layers if isinstance(item, SharedLayerDesc) else self.local_shared_layers
            if item.layer_name not in made:
                made[item.layer_name] = item.build_layer()
            layer = made[item.layer_name]
            return layer if item.forward_func is None else functools.partial(item.forward_func, layer)
        if not isinstance(item, LayerDesc) and not callable(item):
            raise TypeError(f"PipelineLayer takes descriptions, layers and functions, not {item!r}.")
        return item.build_layer() if isinstance(item, LayerDesc) else item

    def _place(self, index: int, step: Any) -> None:
        """Name each parameter in a way that does not depend on the stages, for checkpoints."""
        if isinstance(item := self._layers_desc[index], SharedLayerDesc | LocalSharedLayerDesc):
            layer, home = step if item.forward_func is None else step.args[0], f"shared.{item.layer_name}"
        else:
            layer, home = step, str(index)
        for name, parameter in layer.named_parameters(home) if isinstance(layer, Layer) else ():
            _model_parts.placed[vars(parameter).setdefault("_place", name)] = parameter

    def _tie_shared_layers(self) -> list[tuple[list[Tensor], Group]]:
        """Return the parameters that other stages have too, with the group of those stages."""
        uses: dict[str, dict[int, SharedLayerDesc]] = {}
        homes: dict[str, int] = {}
        for index, item in enumerate(self._layers_desc):
            stage = self.get_stage_from_index(index)
            if isinstance(item, SharedLayerDesc):
                uses.setdefault(item.layer_name, {}).setdefault(stage, item)
            elif isinstance(item, LocalSharedLayerDesc) and homes.setdefault(item.layer_name, stage) != stage:
                raise ValueError(
                    f"Several stages use the layer {item.layer_name!r}. Make it a SharedLayerDesc."
                )
        ties = []
        for key, stages in uses.items():
            for line in self._topo.get_comm_list("pipe") if len(stages) > 1 else ():
                if not (group := new_group([line[stage] for stage in stages])).is_member():
                    continue
                names = stages[self._stage_id].shared_weight_attr
                weights = [getattr(self.shared_layers[key], name) for name in names]
                for weight in weights:
                    weight.is_firstly_shared, weight._sharing_stages = group.rank == 0, group
                ties.append((weights, group))
        return ties

    def _synchronize_shared_weights(self) -> None:
        """Toolkits call this again, after their own initialisation."""
        for weights, group in self._ties:
            for weight in weights:
                broadcast(weight, group.ranks[0], group)

    def get_stage_from_index(self, layer_idx: int) -> int:
        """Return the stage that runs a layer."""
        if not 0 <= layer_idx < self._num_layers:
            raise AssertionError(f"There is no layer {layer_idx} among {self._num_layers}.")
        return (bisect.bisect(self.segment_parts, layer_idx) - 1) % self._num_stages

    def get_num_virtual_stages(self) -> int:
        """Return how many runs of layers this stage has."""
        return self._num_virtual_pipeline_stages

    def get_model_chunks(self) -> list[PipelineLayerChunk] | None:
        """Return this stage's runs of layers, or None without virtual stages."""
        return self._model_chunks if len(self._model_chunks) > 1 else None

    def allreduce_shared_weight_gradients(self) -> None:
        """Sum the gradients of shared weights over the stages that have them."""
        for weights, group in self._ties:
            sum_gradients(weights, group)

    def forward(self, input: Any, chunk_id: int | None = None) -> Any:
        steps = self.run_function if chunk_id is None else self._model_chunks[chunk_id].run_function
        if not (interval := self._recompute_interval):
            return chained(steps)(input)
        for start in range(0, len(steps), interval):
            input = recompute(chained(steps[start : start + interval]), input)
        return input
