"""Sequence parallelism: between tensor-parallel layers, each rank of the model group has a run of axis 0."""

from __future__ import annotations

from ...._engine import eager
from ....nn import Layer, functional
from ....tensor import Tensor
from ....tensor._tensor import wrap
from ..._groups import Group
from ..base import topology
from ..layers.mpu._exchanges import Exchange, exchange, joined, own_part, own_part_of_total, total
from ..layers.mpu.mp_layers import MPScale, _Columns, _Rows

__all__ = [
    "AllGatherOp",
    "ColumnSequenceParallelLinear",
    "GatherOp",
    "MPScale",
    "ReduceScatterOp",
    "RowSequenceParallelLinear",
    "ScatterOp",
    "all_gather",
    "is_sequence_parallel_parameter",
    "mark_as_sequence_parallel_parameter",
    "reduce_scatter",
    "register_sequence_parallel_allreduce_hooks",
    "scatter",
]


def _group() -> Group:
    return topology.current("Sequence parallelism").get_model_parallel_group()


def _unrecorded(function: Exchange, x: Tensor) -> Tensor:
    with eager.recording(False):
        return function(x, _group(), 0)


def scatter(input: Tensor) -> Tensor:
    """Return this rank's run. No gradient flows back."""
    return _unrecorded(own_part, input)


def all_gather(input: Tensor) -> Tensor:
    """Join the ranks' runs. No gradient flows back."""
    return _unrecorded(joined, input)


def reduce_scatter(input: Tensor) -> Tensor:
    """Return this rank's run of the sum of the ranks' tensors. No gradient flows back."""
    return _unrecorded(own_part_of_total, input)


class _Op:
    _ways: tuple[Exchange, Exchange]

    @classmethod
    def apply(cls, input: Tensor) -> Tensor:
        """Do the exchange, and record it for backward."""
        return exchange(input, _group(), 0, *cls._ways)


class ScatterOp(_Op):
    """Takes this rank's run of a tensor that all ranks have."""

    _ways = own_part, joined


class GatherOp(_Op):
    """Joins the runs, for all ranks to use alike."""

    _ways = joined, own_part


class AllGatherOp(_Op):
    """Joins the runs, for each rank to use in its own way."""

    _ways = joined, own_part_of_total


class ReduceScatterOp(_Op):
    """Takes this rank's run of the sum of the ranks' tensors."""

    _ways = own_part_of_total, joined


def mark_as_sequence_parallel_parameter(parameter: Tensor) -> None:
    """Declare that each rank applies this parameter only to its own run."""
    vars(parameter)["sequence_parallel"] = True


def is_sequence_parallel_parameter(parameter: Tensor) -> bool:
    """Return whether a parameter has been marked."""
    return getattr(parameter, "sequence_parallel", False)


def register_sequence_parallel_allreduce_hooks(
    model: Layer, accumulation_steps: int, fuse_sequence_parallel_allreduce: bool
) -> None:
    """Have each backward pass sum the marked parameters' gradients over the model group.

    Every pass does so for its own share, which gives the same result for any `accumulation_steps`.
    """
    if accumulation_steps <= 0 or topology._HYBRID_PARALLEL_GROUP is None or (group := _group()).nranks == 1:
        return
    for parameter in filter(is_sequence_parallel_parameter, model.parameters()):
        # Under one key, so that registering twice sums once.
        parameter._value.gradient_hooks().functions[__name__] = lambda grad: total(wrap(grad), group)._value


class SPInnerOverlapLinear:
    """The product of a `ColumnSequenceParallelLinear`. The switches choose only how Paddle schedules it."""

    @staticmethod
    def apply(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        fuse_matmul_bias: bool,
        recompute_allgather: bool,
        mp_fused_linear_param_grad_add: bool,
        model_parallel_group: Group,
    ) -> Tensor:
        """Return this rank's columns of `x @ weight + bias`, for the whole sequence."""
        return functional.linear(exchange(x, model_parallel_group, 0, *AllGatherOp._ways), weight, bias)


class ColumnSequenceParallelLinear(_Columns):
    """Takes a run of the sequence, and returns this rank's columns of it all. Needs `gather_output=False`."""

    recompute_allgather = False

    def _finish(self) -> None:
        if self.gather_output:
            raise AssertionError("ColumnSequenceParallelLinear needs gather_output=False.")

    def forward(self, x: Tensor) -> Tensor:
        whole = exchange(x, self.model_parallel_group, 0, *AllGatherOp._ways)
        return self.linear(whole, self.weight, self.bias)


class RowSequenceParallelLinear(_Rows):
    """Takes this rank's columns of the sequence, and returns a run of it. Needs `input_is_parallel=True`."""

    mp_scale = None

    def _finish(self) -> None:
        if not self.input_is_parallel:
            raise AssertionError("RowSequenceParallelLinear needs input_is_parallel=True.")
        if self.bias is not None and self.is_mp:
            mark_as_sequence_parallel_parameter(self.bias)

    def forward(self, x: Tensor) -> Tensor:
        part = self.linear(x, self.weight)
        return self._biased(exchange(part, self.model_parallel_group, 0, *ReduceScatterOp._ways))
