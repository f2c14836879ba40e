"""Derivatives of functions, where `yuloh.autograd` takes those of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import autograd
from .._absent import explain_absent_names as _explain_absent_names
from ..tensor._ops import C
from ..tensor._tensor import Tensor

__all__ = ["Hessian", "Jacobian", "jvp", "vjp"]

Function = Callable[..., Any]


def _listed(tensors: Any) -> list[Tensor]:
    return list(tensors) if isinstance(tensors, list | tuple) else [tensors]


def _shaped_as(model: Any, tensors: list[Tensor]) -> Any:
    return tuple(tensors) if isinstance(model, list | tuple) else tensors[0]


def _variable(x: Tensor) -> Tensor:
    """Return a tensor of its own, so that an argument given twice has two derivatives."""
    variable = x.detach() if x.stop_gradient else x.clone()
    variable.stop_gradient = False
    return variable


def _pull_back(ys: list[Tensor], xs: list[Tensor], v: Any) -> list[Tensor]:
    weights = [*map(C.ones_like, ys)] if v is None else _listed(v)
    if (given := [weight.shape for weight in weights]) != (wanted := [y.shape for y in ys]):
        raise RuntimeError(f"v has the shapes {given}, but needs {wanted}.")
    live = [pair for pair in zip(ys, weights, strict=True) if not pair[0].stop_gradient]
    found: Any = [None] * len(xs)
    if live:
        found = autograd.grad(
            [y for y, _ in live], xs, [w for _, w in live], create_graph=True, allow_unused=True
        )
    return [C.zeros_like(x) if grad is None else grad for x, grad in zip(xs, found, strict=True)]


def vjp(func: Function, xs: Any, v: Any = None) -> tuple[Any, Any]:
    """Return `func(*xs)`, and `v` times its Jacobian. `v` is shaped like the results, or is all ones."""
    variables = [*map(_variable, _listed(xs))]
    ys = func(*variables)
    return ys, _shaped_as(xs, _pull_back(_listed(ys), variables, v))


def jvp(func: Function, xs: Any, v: Any = None) -> tuple[Any, Any]:
    """Return `func(*xs)`, and its Jacobian times `v`. `v` is shaped like `xs`, and defaults to ones."""
    variables = [*map(_variable, _listed(xs))]
    ys = func(*variables)
    # A gradient is linear in its weights, so its own gradient applies the Jacobian the other way round.
    weights = [_variable(C.zeros_like(y)) for y in _listed(ys)]
    return ys, _shaped_as(ys, _pull_back(_pull_back(_listed(ys), variables, weights), weights, v))


def _joined(tensors: Any, is_batched: bool) -> Tensor:
    return C.concat([C.reshape(part, [0, -1] if is_batched else [-1]) for part in _listed(tensors)], -1)


class Jacobian:
    """The derivatives of all that `func` returns by all of `xs`, each flattened and joined.

    Its axes are [batch,] results, inputs. Indexing gives a tensor.
    """

    def __init__(self, func: Function, xs: Any, is_batched: bool = False) -> None:
        variables = [*map(_variable, _listed(xs))]
        self._variables, self._is_batched = variables, is_batched
        self._ys = _joined(func(*variables), is_batched)
        self._whole: Tensor | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the whole matrix, known without computing it."""
        return (*self._ys.shape, _joined(self._variables, self._is_batched).shape[-1])

    def __getitem__(self, indexes: Any) -> Tensor:
        if self._whole is None:
            rows = [_pull_back([y], self._variables, None) for y in self._ys.unbind(-1)]
            self._whole = C.stack([_joined(row, self._is_batched) for row in rows], -2)
        return self._whole[indexes]


class Hessian(Jacobian):
    """The second derivatives of a function that gives one number, or one for each row of a batch."""

    def __init__(self, func: Function, xs: Any, is_batched: bool = False) -> None:
        def gradient(*variables: Tensor) -> list[Tensor]:
            y = _joined(func(*variables), is_batched)
            if y.shape[-1] != 1:
                raise RuntimeError(
                    f"Hessian: func must give one number{' a row' * is_batched}, not {y.shape[-1]}."
                )
            return _pull_back([y], list(variables), None)

        super().__init__(gradient, xs, is_batched)


_explain_absent_names(globals())
