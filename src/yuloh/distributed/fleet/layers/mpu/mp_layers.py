"""Layers whose weights are cut among the ranks of a model group."""

from __future__ import annotations

import contextlib
from typing import Any

from .....autograd import PyLayer
from .....nn import Layer, functional
from .....tensor import Tensor
from ...._groups import Group
from ...base import topology
from . import mp_ops
from .random import MODEL_PARALLEL_RNG, get_rng_state_tracker

__all__ = ["ColumnParallelLinear", "ParallelCrossEntropy", "RowParallelLinear", "VocabParallelEmbedding"]


class _Cut(Layer):
    # Toolkits' subclasses read these to choose between ways that give the same result.
    mp_async_allreduce = mp_skip_c_identity = mp_fused_linear_param_grad_add = False

    _scope: str | None = None  # what the parameters' names begin with, if not the class's name

    def __init__(self, mp_group: Group | None, name: str | None) -> None:
        super().__init__(self._scope)
        group = mp_group or topology.current(type(self).__name__).get_model_parallel_group()
        self.model_parallel_group, self.world_size, self.rank = group, group.nranks, group.rank
        self.is_mp, self._name = group.nranks > 1, name

    def _finish(self) -> None:
        """What a subclass checks or marks once the parameters are made."""

    def _share(self, what: str, size: int) -> int:
        if size % self.world_size:
            raise AssertionError(
                f"{type(self).__name__}: {what} ({size}) does not divide among {self.world_size} ranks."
            )
        return size // self.world_size

    def _part(self, shape: list[int], axis: int, attr: Any, is_bias: bool = False) -> Any:
        """Make this rank's part of a parameter, from random numbers that the others do not draw."""
        tracker = get_rng_state_tracker()
        is_seeded = self.is_mp and MODEL_PARALLEL_RNG in tracker.states_
        with tracker.rng_state() if is_seeded else contextlib.nullcontext():
            parameter: Any = self.create_parameter(shape, attr, self._dtype, is_bias)
        parameter.is_distributed = self.is_mp
        if self.is_mp:
            parameter.split_axis = axis
        return parameter


class VocabParallelEmbedding(_Cut):
    """An embedding whose rows are cut among the ranks. Each gets the whole result."""

    _scope = "embedding"

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        weight_attr: Any = None,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        rows = self._share("num_embeddings", num_embeddings)
        self.num_embeddings = self.origin_num_embeddings = num_embeddings
        self.vocab_start_index, self._size = self.rank * rows, [rows, embedding_dim]
        self._weight_attr = weight_attr
        self.weight = self._part(self._size, 0, weight_attr)

    def forward(self, x: Tensor) -> Tensor:
        if not self.is_mp:
            return functional.embedding(x, self.weight)
        found = mp_ops._c_lookup_table(self.weight, x, self.vocab_start_index, self.num_embeddings)
        return mp_ops._mp_allreduce(found, group=self.model_parallel_group)


class _Columns(_Cut):
    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool | None = None,
        gather_output: bool = True,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        self.output_size_per_partition = columns = self._share("out_features", out_features)
        self.gather_output, self.fuse_matmul_bias = gather_output, fuse_matmul_bias
        self._weight_attr, self.linear = weight_attr, functional.linear
        self.weight = self._part([in_features, columns], 1, weight_attr)
        self.bias = self._part([columns], 0, None, is_bias=True) if has_bias else None
        self._finish()


class _Rows(_Cut):
    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool = True,
        input_is_parallel: bool = False,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        self.in_features, self.out_features = in_features, out_features
        self.input_size_per_partition = rows = self._share("in_features", in_features)
        self.input_is_parallel, self.fuse_matmul_bias = input_is_parallel, fuse_matmul_bias
        self._weight_attr, self.linear = weight_attr, functional.linear
        self.weight = self._part([rows, out_features], 0, weight_attr)
        self.bias = self.create_parameter([out_features], None, self._dtype, True) if has_bias else None
        self._finish()

    def _biased(self, total: Tensor) -> Tensor:
        return total if self.bias is None else total + self.bias.astype(total.dtype)


class ColumnParallelLinear(_Columns):
    """`x @ weight + bias`, with the columns cut among the ranks.

    Without `gather_output`, each rank returns only its own columns. There is a bias only with `has_bias`.
    """

    _scope = "linear"

    def forward(self, x: Tensor) -> Tensor:
        group = self.model_parallel_group
        part = self.linear(mp_ops._c_identity(x, group), self.weight, self.bias)
        return mp_ops._c_concat(part, group) if self.gather_output else part


class RowParallelLinear(_Rows):
    """`x @ weight + bias`, with the weight's rows cut among the ranks. Each gets the whole result.

    With `input_is_parallel`, `x` holds only the columns that meet this rank's rows.
    """

    _scope = "linear"

    def forward(self, x: Tensor) -> Tensor:
        group = self.model_parallel_group
        part = self.linear(x if self.input_is_parallel else mp_ops._c_split(x, group), self.weight)
        return self._biased(mp_ops._mp_allreduce(part, group=group))


class ParallelCrossEntropy(_Cut):
    """Softmax cross-entropy of logits whose classes are cut among the ranks: a loss for each sample."""

    def __init__(
        self, mp_group: Group | None = None, name: str | None = None, ignore_index: int = -100
    ) -> None:
        super().__init__(mp_group, name)
        self.name, self.ignore_index = name, ignore_index

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return mp_ops._c_softmax_with_cross_entropy(
            input, label, self.model_parallel_group, ignore_index=self.ignore_index
        )


class MPScale(PyLayer):
    """Divides a bias that every rank adds before a sum. Its gradient passes unchanged."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, mp_degree: int) -> Tensor:
        return x / mp_degree

    @staticmethod
    def backward(ctx: Any, dout: Tensor) -> Tensor:
        return dout


class InnerOverlapLinear:
    """The product of a `ColumnParallelLinear`. The switches choose only how Paddle schedules it."""

    @staticmethod
    def apply(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        fuse_matmul_bias: bool,
        mp_async_allreduce: bool,
        mp_skip_c_identity: bool,
        mp_fused_linear_param_grad_add: bool,
        model_parallel_group: Group,
    ) -> Tensor:
        """Return this rank's columns of `x @ weight + bias`."""
        return functional.linear(mp_ops._c_identity(x, model_parallel_group), weight, bias)
