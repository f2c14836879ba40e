"""From scores per step to label sequences: Viterbi paths and CTC's collapse."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INDICES, INT64
from ..ir import ArrayType
from .declare import Array, Op, TensorArray, TensorType, op
from .lod import locate_rows, make_lod, offsets_of, only_offsets
from .pieces import require_integers, require_shape
from .rules import differ, require_rank, unknown
from .sampling import Make, Sample, Samples
from .sequence_layout import unpadded_lengths


def _best_paths(rows: Array, offsets: Array, start: Array, moves: Array, stop: Array) -> tuple[Array, Array]:
    """Return each sequence's best score, and each row's tag. `moves[a, b]` scores tag b following tag a."""
    lengths, firsts = np.diff(offsets), offsets[:-1]
    running = [np.flatnonzero(lengths > step) for step in range(lengths.max(initial=1))]
    best = np.zeros((len(lengths), len(start)), rows.dtype)
    best[running[0]] = rows[firsts[running[0]]] + start
    came_from, arrivals = np.zeros(rows.shape, np.intp), np.ascontiguousarray(moves.T)
    for step, live in enumerate(running[1:], 1):
        options = best[live, None, :] + arrivals
        came_from[firsts[live] + step] = options.argmax(axis=2)
        best[live] = options.max(axis=2) + rows[firsts[live] + step]
    best[running[0]] += stop
    tags, path = best.argmax(axis=1), np.zeros(len(rows), np.int64)
    for step, live in reversed(list(enumerate(running))):
        path[firsts[live] + step] = tags[live]
        tags[live] = came_from[firsts[live] + step, tags[live]]
    return best.max(axis=1), path


def _pad(values: Array, offsets: Array, steps: int, fill: int = 0) -> Array:
    padded = np.full((len(offsets) - 1, steps), fill, values.dtype)
    padded[locate_rows(offsets)] = values
    return padded


def _crf_type(
    op: Op, emission: TensorType, transition: TensorType, label: TensorType | None, length: TensorType | None
) -> TensorType:
    require_rank(op, "emission", emission, 2 if length is None else 3)
    require_shape(op, "transition", transition, emission.shape[-1] + 2, emission.shape[-1])
    require_integers(op, "length", length)
    path = TensorType((emission.shape[0], 1 if length is None else emission.shape[1]), INT64)
    if label is not None and differ(label.size, path.size):
        raise ValueError(
            f"crf_decoding: label has shape {list(label.shape)}, but the path {list(path.shape)}."
        )
    return path


@op(infer=_crf_type, outputs=("viterbi_path",), dtypes=FLOATS)
def crf_decoding(
    emission: Array,
    transition: Array,
    label: Array | None = None,
    length: Array | None = None,
    lod: TensorArray | None = None,
) -> Array:
    """`transition` starts with the scores of a first and a last tag. With `label`, mark the right steps."""
    if length is None:
        offsets = only_offsets("crf_decoding", "emission", lod, len(emission))
        cells: Any = slice(None)
    else:
        offsets = offsets_of(unpadded_lengths(crf_decoding, "length", length, emission))
        cells = locate_rows(offsets)
    _, path = _best_paths(emission[cells], offsets, transition[0], transition[2:], transition[1])
    if label is not None:
        path = path == label.reshape(emission.shape[:-1])[cells]
    return path[:, None] if length is None else _pad(path, offsets, emission.shape[1])


@crf_decoding.samples
def crf_decoding_samples(make: Make) -> Samples:
    rows, padded, transition = make([8, 3]), make([3, 4, 3]), make([5, 3])
    lod, length = make_lod([0, 3, 3, 4, 8]), make.values([4, 1, 3], "int64")
    yield Sample("lod", rows, transition, lod=lod)
    yield Sample("lod_label", rows, transition, make.integers([8, 1], 0, 3), lod=lod)
    yield Sample("padded", padded, transition, None, length)
    yield Sample("padded_label", padded, transition, make.integers([3, 4], 0, 3), length)
    yield Sample("too_long", padded, transition, None, length + 1).raises(ValueError, "from 0 to 4")
    yield Sample("square", rows, transition[:3], lod=lod).raises(ValueError, r"shape \[5, 3\]")


def _viterbi_types(
    op: Op, potentials: TensorType, transition_params: TensorType, lengths: TensorType
) -> tuple[TensorType, TensorType]:
    require_rank(op, "potentials", potentials, 3)
    count, _, tags = potentials.shape
    require_shape(op, "transition_params", transition_params, tags, tags)
    require_integers(op, "lengths", lengths)
    return TensorType((count,), potentials.dtype), TensorType((count, unknown()), INT64)


@op(infer=_viterbi_types, outputs=("scores", "path"), dtypes=FLOATS, data_dependent=True)
def viterbi_decode(
    potentials: Array, transition_params: Array, lengths: Array, include_bos_eos_tag: bool = True
) -> tuple[Array, Array]:
    """With `include_bos_eos_tag`, the last row of transitions scores first tags, and the one before last."""
    lengths = unpadded_lengths(viterbi_decode, "lengths", lengths, potentials)
    offsets = offsets_of(lengths)
    if include_bos_eos_tag and len(transition_params) < 2:
        raise ValueError("viterbi_decode: include_bos_eos_tag needs at least those two tags.")
    stop, start = transition_params[-2:] if include_bos_eos_tag else np.zeros_like(transition_params[[0, 0]])
    scores, path = _best_paths(potentials[locate_rows(offsets)], offsets, start, transition_params, stop)
    return scores, _pad(path, offsets, lengths.max(initial=0))


viterbi_decode.no_gradient()


@viterbi_decode.samples
def viterbi_decode_samples(make: Make) -> Samples:
    inputs = make([4, 6, 5]), make([5, 5]), make.values([5, 1, 3, 2], "int64")
    yield Sample("with_ends", *inputs)
    yield Sample("plain", *inputs, False)
    yield Sample("too_long", *inputs[:2], inputs[2] + 2).raises(ValueError, "from 0 to 6")


def _ctc_types(op: Op, input: TensorType, input_length: TensorType | None) -> tuple[Any, ...]:
    if input_length is None:
        require_shape(op, "input", input, None, 1)
        return TensorType((unknown(), 1), input.dtype), None, ArrayType()
    require_rank(op, "input", input, 2)
    require_integers(op, "input_length", input_length)
    return input, TensorType((input.shape[0], 1), input.dtype), ArrayType()


@op(infer=_ctc_types, outputs=("output", "output_length", "out_lod"), dtypes=INDICES, data_dependent=True)
def ctc_align(
    input: Array,
    input_length: Array | None = None,
    blank: int = 0,
    merge_repeated: bool = True,
    padding_value: int = 0,
    lod: TensorArray | None = None,
) -> tuple[Array, Array | None, TensorArray]:
    """Drop repeats and then blanks. With a LoD, a batch that is left without any token gives [[-1]]."""
    if input_length is None:
        tokens, offsets = input[:, 0], only_offsets("ctc_align", "input", lod, len(input))
    else:
        offsets = offsets_of(unpadded_lengths(ctc_align, "input_length", input_length, input))
        tokens = input[locate_rows(offsets)]
    kept = tokens != blank
    if merge_repeated:
        kept &= (tokens != np.roll(tokens, 1)) | (locate_rows(offsets)[1] == 0)
    tokens, offsets = tokens[kept], offsets_of(kept)[offsets]
    if input_length is None:
        return tokens[:, None] if len(tokens) else np.full((1, 1), -1), None, [offsets]
    return _pad(tokens, offsets, input.shape[1], padding_value), np.diff(offsets)[:, None], []


@ctc_align.samples
def ctc_align_samples(make: Make) -> Samples:
    padded = make.values([[1, 1, 0, 1, 2], [2, 2, 0, 0, 3], [0, 0, 4, 4, 4]], "int32")
    rows, lod = padded.reshape(-1, 1), make_lod([0, 5, 10, 12, 15])
    yield Sample("lod", rows, lod=lod)
    yield Sample("unmerged", rows, blank=4, merge_repeated=False, lod=lod)
    yield Sample("all_blank", rows * 0, lod=lod)
    yield Sample("padded", padded, make.values([[5], [4], [2]], "int32"), padding_value=-7)
