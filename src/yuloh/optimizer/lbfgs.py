"""Limited-memory BFGS (Nocedal and Wright, chapter 7)."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import at_least_float32
from ..tensor import Tensor
from ..tensor._ops import from_numpy
from ._line_search import Point, strong_wolfe
from ._rules import number
from .optimizer import Optimizer, Parameters

_VECTORS = ("d", "prev_flat_grad", "old_yk", "old_sk")
_KEYS = (
    "func_evals",
    "n_iter",
    "d",
    "alpha",
    "old_yk",
    "old_sk",
    "ro",
    "H_diag",
    "prev_flat_grad",
    "prev_loss",
)


class LBFGS(Optimizer):
    """A quasi-Newton method, which treats all parameters as one vector. `step` takes a closure.

    It keeps two such vectors for each of the last `history_size` iterations.
    """

    def __init__(
        self,
        learning_rate: float = 1.0,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
        parameters: Parameters = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        if weight_decay or grad_clip is not None:
            raise ValueError(
                "LBFGS needs the true gradient of the closure's loss, so it takes neither weight_decay "
                "nor grad_clip. Add a penalty to the loss."
            )
        rate = float(learning_rate) if isinstance(learning_rate, int) else learning_rate
        super().__init__(rate, parameters, None, None, name)
        self.max_iter = max_iter
        self.max_eval = max_iter * 5 // 4 if max_eval is None else max_eval
        self.tolerance_grad, self.tolerance_change = tolerance_grad, tolerance_change
        self.history_size, self.line_search_fn = history_size, line_search_fn
        self._search: dict[str, Any] = {}  # by _KEYS, as NumPy data

    @property
    def learning_rate(self) -> Any:
        """The length of a step, before any line search. Like the other settings, it may be assigned."""
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        self._learning_rate = rate

    def step(self, closure: Callable[[], Tensor]) -> Tensor:  # type: ignore[override]
        """Run up to `max_iter` iterations, and return the loss before them.

        `closure()` must clear the gradients, compute the loss, run backward and return the loss.
        """
        if self.line_search_fn not in (None, "strong_wolfe"):
            raise RuntimeError(
                f"LBFGS: line_search_fn is {self.line_search_fn!r}, not None or 'strong_wolfe'."
            )
        search = self._search
        search.setdefault("func_evals", 0)
        search.setdefault("n_iter", 0)
        budget = search["func_evals"] + self.max_eval
        first_loss, grad = self._evaluate(closure)
        loss = number(first_loss)
        for remaining in reversed(range(self.max_iter)):
            if np.abs(grad).max(initial=0) <= self.tolerance_grad:
                break
            direction, step = self._direction(grad), self.get_lr()
            search["n_iter"] += 1
            if search["n_iter"] == 1:
                step *= min(1.0, 1 / float(np.abs(grad).sum()))
            search |= {"d": direction, "alpha": step, "prev_flat_grad": grad, "prev_loss": loss}
            start = Point(0.0, loss, float(grad @ direction), grad)
            if start.slope > -self.tolerance_change:
                break
            origin, reach = self._gather("data"), float(np.abs(direction).max())
            evaluate = functools.partial(self._point_at, closure, origin, direction)
            if self.line_search_fn is not None:
                step, loss, _, grad = strong_wolfe(evaluate, start, step, reach)
            elif remaining:
                step, loss, _, grad = evaluate(step)
            self._scatter(origin + step * direction)
            search["alpha"] = step
            has_stalled = (
                step * reach <= self.tolerance_change or abs(loss - start.loss) < self.tolerance_change
            )
            if has_stalled or search["func_evals"] >= budget:
                break
        return first_loss

    def _direction(self, grad: Any) -> Any:
        """Add the last move to the history, and return minus the gradient times the inverse Hessian."""
        search = self._search
        if not search["n_iter"]:
            search |= {"old_yk": [], "old_sk": [], "ro": [], "H_diag": 1.0}
            return -grad
        change, move = grad - search["prev_flat_grad"], search["d"] * search["alpha"]
        if (curvature := float(change @ move)) > 1e-10:
            for key, item in (("old_yk", change), ("old_sk", move), ("ro", 1 / curvature)):
                search[key] = [*search[key], item][-self.history_size :]
            search["H_diag"] = curvature / float(change @ change)
        history = list(zip(search["old_yk"], search["old_sk"], search["ro"], strict=True))
        direction, weights = -grad, []
        for change, move, scale in reversed(history):
            weights.append(scale * float(move @ direction))
            direction -= weights[-1] * change
        direction *= search["H_diag"]
        for change, move, scale in history:
            direction += (weights.pop() - scale * float(change @ direction)) * move
        return direction

    def _evaluate(self, closure: Callable[[], Tensor]) -> tuple[Tensor, Any]:
        with eager.recording(True):
            loss = closure()
        self._search["func_evals"] += 1
        return loss, self._gather("grad")

    def _point_at(self, closure: Callable[[], Tensor], origin: Any, direction: Any, step: float) -> Point:
        self._scatter(origin + step * direction)
        loss, grad = self._evaluate(closure)
        return Point(step, number(loss), float(grad @ direction), grad)

    def _gather(self, part: str) -> Any:
        """Return the parameters' "data" or "grad" as one vector."""
        pieces = []
        for value in (param._value for param in self._all_parameters()):
            source = value if part == "data" else value.grad if value.needs_grad else None
            dtype = at_least_float32(value.dtype)
            pieces.append(
                np.zeros(value.size, dtype) if source is None else source.data.astype(dtype).ravel()
            )
        return np.concatenate(pieces)

    def _scatter(self, vector: Any) -> None:
        for value in (param._value for param in self._all_parameters()):
            eager.overwrite(value, vector[: value.size].reshape(value.shape))
            vector = vector[value.size :]

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> Any:
        """Not available: LBFGS must be able to evaluate the loss again."""
        raise NotImplementedError("LBFGS evaluates the loss many times. Use step(closure).")

    def state_dict(self) -> dict[str, Any]:
        """Return the search's history, under the key "state"."""

        def export(item: Any) -> Any:
            if isinstance(item, list):
                return [*map(export, item)]
            return from_numpy(np.array(item, self._search["d"].dtype))

        plain = ("func_evals", "n_iter", "prev_loss")
        kept = ((key, self._search[key]) for key in _KEYS if key in self._search)
        return {"state": {key: item if key in plain else export(item) for key, item in kept}}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`. If it does not fit, raise and change nothing."""
        if "state" not in state_dict:
            raise AssertionError("set_state_dict: the state dict lacks state, so it is not that of LBFGS.")
        state, size = state_dict["state"], sum(param._value.size for param in self._all_parameters())

        def restore(key: str, item: Any) -> Any:
            if isinstance(item, list):
                return [restore(key, part) for part in item]
            array = np.array(item._value.data if isinstance(item, Tensor) else item)
            if key in _VECTORS and array.shape != (size,):
                raise AssertionError(
                    f"set_state_dict: {key} has shape {list(array.shape)}, but needs [{size}]."
                )
            return array if key in _VECTORS else array.item()

        keys = _KEYS if state.get("n_iter") else [key for key in _KEYS[:2] if key in state]
        if missing := [key for key in keys if key not in state]:
            raise AssertionError(f"set_state_dict: the state dict lacks {missing[0]}.")
        self._search = {key: restore(key, state[key]) for key in keys}

    load_state_dict = set_state_dict
