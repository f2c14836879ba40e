"""Generating sequences from a recurrent cell, a step at a time."""

from __future__ import annotations

import collections
import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine.ir.schema import capturing
from .._engine.ir.sizes import below
from ..tensor._arguments import dtype_of, ndim_of, plain, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ..tensor.creation import arange
from .layer._cells import leaves, map_nested, where_rows
from .layer._looping import traced_steps

__all__ = ["BeamSearchDecoder", "dynamic_decode"]

_NEVER = -1e9  # the log-probability of what must not be chosen


class Decoder:
    """What `dynamic_decode` runs."""

    def initialize(self, inits: Any) -> Any:
        """Return the first inputs, the first states, and which sequences are finished already."""
        raise NotImplementedError

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> Any:
        """Return the outputs, the next states, the next inputs, and which sequences are finished."""
        raise NotImplementedError

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> Any:
        """Optionally turn the outputs, stacked over time, and the last states into the results."""
        raise NotImplementedError

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` reorders sequences, so that only it knows which are finished."""
        return False


class BeamSearchDecoder(Decoder):
    """Keeps each sample's `beam_size` likeliest sequences. Its tensors are [batch, beam, ...].

    `embedding_fn` turns the chosen ids into the cell's inputs, and `output_fn` its outputs into logits.
    """

    OutputWrapper = collections.namedtuple("OutputWrapper", ["scores", "predicted_ids", "parent_ids"])
    StateWrapper = collections.namedtuple("StateWrapper", ["cell_states", "log_probs", "finished", "lengths"])

    def __init__(
        self,
        cell: Any,
        start_token: int,
        end_token: int,
        beam_size: int,
        embedding_fn: Callable[[Tensor], Any] | None = None,
        output_fn: Callable[[Any], Tensor] | None = None,
    ) -> None:
        self.cell, self.embedding_fn, self.output_fn = cell, embedding_fn, output_fn
        self.start_token, self.end_token, self.beam_size = start_token, end_token, beam_size

    @staticmethod
    def tile_beam_merge_with_batch(x: Tensor, beam_size: int) -> Tensor:
        """Repeat each row of x for every beam: [batch, ...] becomes [batch * beam_size, ...]."""
        return C.repeat_interleave(x, beam_size, 0)

    def _split_batch_beams(self, x: Tensor) -> Tensor:
        return C.reshape(x, [-1, self.beam_size, *shape_of(x)[1:]])

    def _merge_batch_beams(self, x: Tensor) -> Tensor:
        return C.flatten(x, 0, 1)

    def _expand_to_beam_size(self, x: Tensor) -> Tensor:
        return self._split_batch_beams(self.tile_beam_merge_with_batch(x, self.beam_size))

    def _inputs_for(self, ids: Tensor) -> Any:
        return self.embedding_fn(ids) if self.embedding_fn else ids

    def initialize(self, initial_cell_states: Any) -> Any:
        shape = [shape_of(leaves(initial_cell_states)[0])[0], self.beam_size]
        # The beams start alike, so only the first may be continued.
        log_probs = C.where(np.arange(self.beam_size) == 0, C.full(shape, 0, "float32"), _NEVER)
        cell_states, finished = (
            map_nested(self._expand_to_beam_size, initial_cell_states),
            C.full(shape, 0, "bool"),
        )
        states = self.StateWrapper(cell_states, log_probs, finished, C.full(shape, 0, "int64"))
        return self._inputs_for(C.full(shape, self.start_token, "int64")), states, finished

    def _beam_search_step(self, time: Tensor, logits: Tensor, next_cell_states: Any, beam_state: Any) -> Any:
        batch, _, words = shape_of(logits)
        only_end = np.where(np.arange(words) == self.end_token, 0, _NEVER).astype(dtype_of(logits))
        logs = C.where(C.unsqueeze(beam_state.finished, [2]), only_end, C.log_softmax(logits, -1))
        totals = C.add(logs, C.unsqueeze(beam_state.log_probs, [2]))
        scores, choices = C.topk(C.flatten(totals, 1, 2), self.beam_size)
        parents, ids = C.floor_divide(choices, words), C.remainder(choices, words)
        rows = C.flatten(
            C.add(parents, C.unsqueeze(arange(0, batch * self.beam_size, self.beam_size), [1])), 0, 1
        )

        def inherited(x: Tensor) -> Tensor:
            return self._split_batch_beams(C.gather(self._merge_batch_beams(x), rows))

        finished = inherited(beam_state.finished)
        lengths = C.add(inherited(beam_state.lengths), C.cast(C.logical_not(finished), "int64"))
        finished = C.logical_or(finished, C.equal(ids, self.end_token))
        states = self.StateWrapper(map_nested(inherited, next_cell_states), scores, finished, lengths)
        return self.OutputWrapper(scores, ids, parents), states

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> Any:
        results = self.cell(*map_nested(self._merge_batch_beams, [inputs, states.cell_states]), **kwargs)
        outputs, cell_states = map_nested(self._split_batch_beams, results)
        logits = outputs if self.output_fn is None else self.output_fn(outputs)
        outputs, states = self._beam_search_step(time, logits, cell_states, states)
        return outputs, states, self._inputs_for(outputs.predicted_ids), states.finished

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> Any:
        """Follow each last beam's parents back, to its ids as [time, batch, beam]."""
        return C.gather_tree(outputs.predicted_ids, outputs.parent_ids), final_states

    @property
    def tracks_own_finished(self) -> bool:
        return True


def dynamic_decode(
    decoder: Decoder,
    inits: Any = None,
    max_step_num: int | None = None,
    output_time_major: bool = False,
    impute_finished: bool = False,
    is_test: bool = False,
    return_length: bool = False,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Step `decoder` until all its sequences finish or, as in Paddle, for `max_step_num` + 1 steps.

    Return the outputs, the last states and, if asked, the lengths. With `impute_finished`, a finished
    sequence's states stay as they were.
    """
    inputs, states, finished = decoder.initialize(inits)
    limit = plain(max_step_num)

    def advance(time: Tensor, progress: Any) -> tuple[Any, Any]:
        inputs, states, finished, lengths = progress
        outputs, new_states, inputs, ended = decoder.step(time, inputs, states, **kwargs)
        if decoder.tracks_own_finished:
            finished, lengths = ended, getattr(new_states, "lengths", lengths)
        else:
            finished = C.logical_or(finished, ended)
            lengths = C.add(lengths, C.cast(C.logical_not(finished), "int64"))
            new_states = where_rows(finished, states, new_states) if impute_finished else new_states
        return outputs, (inputs, new_states, finished, lengths)

    def step(time: Tensor, progress: Any) -> tuple[Any, Any, Tensor]:
        outputs, progress = advance(time, progress)
        again = C.reshape(C.logical_not(C.all(progress[2])), [1])
        return outputs, progress, again if limit is None else C.logical_and(again, C.less_than(time, limit))

    progress = inputs, states, finished, C.full_like(finished, 0, "int64")
    if capturing() and (limit is None or not below(limit, 0)):
        if capturing().taping:  # an exported loop always takes one step
            C.check_condition(C.logical_not(C.all(finished)), None, "that a sequence is unfinished")
        outputs, progress = traced_steps(step, progress, 0)
    else:
        history = []
        for time in itertools.count() if limit is None else range(limit + 1):
            if plain(C.all(progress[2])):
                break
            outputs, progress = advance(C.full([1], time, "int64"), progress)
            history.append(outputs)
        if not history:
            raise ValueError("dynamic_decode: there is no step to take.")
        outputs = map_nested(lambda *steps: C.stack(steps, 0), *history)
    _, states, _, lengths = progress
    with contextlib.suppress(NotImplementedError):
        outputs, states = decoder.finalize(outputs, states, lengths)
    if not output_time_major:
        outputs = map_nested(lambda x: C.transpose(x, [1, 0, *range(2, ndim_of(x))]), outputs)
    return (outputs, states, lengths) if return_length else (outputs, states)
