"""Recomputation that also repeats the draws from the tracker's random sequences."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ....autograd import _recompute
from ....framework._random import get_rng_state, set_rng_state
from ....nn import Sequential
from ....tensor import Tensor
from ....utils._nests import flatten
from ..layers.mpu.random import get_rng_state_tracker
from ..utils.log_util import logger


@contextlib.contextmanager
def switch_rng_state_tracker(rng_state: Any, tracker: Mapping[str, Any]) -> Iterator[None]:
    """Draws in here start from these states of the usual sequence and the tracker's, and leave no trace."""
    own = get_rng_state_tracker()
    outer, outer_named = get_rng_state(), own.get_states_tracker()
    set_rng_state(rng_state)
    own.set_states_tracker(tracker)
    try:
        yield
    finally:
        set_rng_state(outer)
        own.set_states_tracker(outer_named)


def check_recompute_necessary(inputs: Iterable[Any]) -> None:
    """Log a warning if none of the tensors among a call's inputs needs a gradient."""
    if all(item.stop_gradient for item in flatten(list(inputs)) if isinstance(item, Tensor)):
        logger.warning("None of the inputs of this recomputed function needs a gradient.")


def recompute(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Return `function(*args, **kwargs)`, but keep only the arguments for backward, which runs it again.

    It draws the same random numbers then, unless `preserve_rng_state=False`. `use_reentrant` and
    `offload_indices` are accepted, and change nothing: parameters get their gradients either way.
    """
    kwargs.pop("offload_indices", None)
    named = get_rng_state_tracker().get_states_tracker()
    if not named or not kwargs.get("preserve_rng_state", True):
        return _recompute.recompute(function, *args, **kwargs)
    runs = itertools.count()

    def repeatable(*args: Any, **kwargs: Any) -> Any:
        with switch_rng_state_tracker(get_rng_state(), named) if next(runs) else contextlib.nullcontext():
            return function(*args, **kwargs)

    return _recompute.recompute(repeatable, *args, **kwargs)


def recompute_hybrid(ctx: Mapping[str, Any], function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """As `recompute`. The arguments stay whole on their device, whatever `ctx` says."""
    return recompute(function, *args, **kwargs)


def chained(functions: Iterable[Callable[[Any], Any]]) -> Callable[[Any], Any]:
    def run(x: Any) -> Any:
        for function in functions:
            x = function(x)
        return x

    return run


def recompute_sequential(ctx: Mapping[str, Any], functions: Any, *args: Any, **kwargs: Any) -> Any:
    """Apply layers in turn, in `ctx["segments"]` runs. All runs but the last are recomputed."""
    steps = list(functions.children() if isinstance(functions, Sequential) else functions)
    if not 0 < (segments := ctx.get("segments", 1)) <= len(steps):
        raise ValueError(f"recompute_sequential: {len(steps)} layers do not make {segments} segments.")
    if len(args) != 1:
        raise ValueError(f"recompute_sequential: the layers take one input, but {len(args)} were given.")
    (x,), size = args, len(steps) // segments
    kwargs.setdefault("preserve_rng_state", ctx.get("preserve_rng_state", True))
    for start in range(0, size * (segments - 1), size):
        x = recompute(chained(steps[start : start + size]), x, **kwargs)
    return chained(steps[size * (segments - 1) :])(x)
