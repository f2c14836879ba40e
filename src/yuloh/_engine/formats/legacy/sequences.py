"""Ops on LoD sequences, and the decoders that turn them into labels."""

from __future__ import annotations

from typing import Any

from ...ir import Value
from .table import RENAMINGS, REQUIRED, Call, Renaming, ops, read_slot, rename, rule


def _reading_lod(
    name: str,
    inputs: str = "X",
    outputs: str = "Out",
    /,
    *,
    lods: str = "",
    makes_lod: bool = False,
    **attributes: Any,
) -> None:
    """Like `rename`, for an op of the same name whose last parameters are the LoDs of the slots `lods`.

    That is the first input by default. The first result takes the op's last output as its LoD if `makes_lod`,
    and otherwise every result keeps the first input's.
    """
    slots, names = inputs.split(), outputs.split()
    readers = tuple(lods.split() or slots[:1])
    RENAMINGS[name] = Renaming(name, tuple(slots), tuple(names), attributes, lods=readers)

    def translate(call: Call) -> Any:
        op = getattr(ops, name)
        args = [read_slot(call, slot) for slot in slots]
        args += [call.attr(*item) for item in attributes.items()]
        results = op.pack(op(*args, *map(call.lod, readers)))
        if makes_lod:
            call.set_lod(names[0], results[-1])
        return results[0] if len(names) == 1 else results[: len(names)]

    rule(name, outputs=outputs, lod=None if makes_lod else slots[0], uses_lod=True)(translate)


_reading_lod("sequence_pool", makes_lod=True, is_test=False, pooltype="AVERAGE", pad_value=0.0)
_reading_lod("sequence_softmax")
_reading_lod(
    "sequence_conv",
    "X PaddingData? Filter",
    contextLength=REQUIRED,
    paddingTrainable=False,
    contextStart=0,
    contextStride=1,
)
_reading_lod("row_conv", "X Filter")
_reading_lod("sequence_expand", "X Y", lods="X Y", makes_lod=True, ref_level=-1)
_reading_lod("sequence_expand_as", "X Y", lods="Y", makes_lod=True)
_reading_lod("sequence_reverse", "X", "Y")
_reading_lod("sequence_reshape", makes_lod=True, new_dim=REQUIRED)
_reading_lod("sequence_slice", "X Offset Length", makes_lod=True)
_reading_lod("sequence_enumerate", win_size=REQUIRED, pad_value=0)
_reading_lod("sequence_erase", makes_lod=True, tokens=REQUIRED)
_reading_lod(
    "lstm",
    "Input H0? C0? Weight Bias",
    "Hidden Cell",
    use_peepholes=True,
    is_reverse=False,
    is_test=False,
    gate_activation="sigmoid",
    cell_activation="tanh",
    candidate_activation="tanh",
)
_reading_lod(
    "gru",
    "Input H0? Weight Bias?",
    "BatchGate BatchResetHiddenPrev BatchHidden Hidden",
    activation="tanh",
    gate_activation="sigmoid",
    is_reverse=False,
    origin_mode=False,
    is_test=False,
)
_reading_lod("crf_decoding", "Emission Transition Label? Length?", "ViterbiPath")
_reading_lod(
    "ctc_align",
    "Input InputLength?",
    "Output OutputLength",
    makes_lod=True,
    blank=0,
    merge_repeated=True,
    padding_value=0,
)
rename("lstm_unit", None, "X C_prev", "C H", forget_bias=0.0)
rename(
    "gru_unit",
    None,
    "Input HiddenPrev Weight Bias?",
    "Gate ResetHiddenPrev Hidden",
    activation=2,
    gate_activation=1,
    origin_mode=False,
)
rename("viterbi_decode", None, "Input Transition Length", "Scores Path", include_bos_eos_tag=True)


def _with_lod(call: Call, out: Value, lod: Value) -> Value:
    call.set_lod("Out", lod)
    return out


@rule("lod_reset", uses_lod=True)
def lod_reset(call: Call) -> Value:
    x, y = call.input("X"), call.optional("Y")
    lods = call.lod("X"), None if y is None else call.lod("Y")
    _, lod = ops.lod_reset(x, y, call.attr("target_lod", ()), call.attr("append", False), *lods)
    return _with_lod(call, x, lod)


@rule("sequence_concat", uses_lod=True)
def sequence_concat(call: Call) -> Value:
    parts = call.inputs("X")
    counts = [
        ops.lod_to_counts(part, call.lod("X", index), call.type, "X") for index, part in enumerate(parts)
    ]
    return _with_lod(call, *ops.sequence_concat(parts, counts))


@rule("sequence_pad", outputs="Out Length", uses_lod=True)
def sequence_pad(call: Call) -> tuple[Value, Value]:
    return ops.sequence_pad(
        call.input("X"), call.input("PadValue"), call.attr("padded_length", -1), call.lod("X")
    )


@rule("sequence_unpad", uses_lod=True)
def sequence_unpad(call: Call) -> Value:
    return _with_lod(call, *ops.sequence_unpad(call.input("X"), call.input("Length")))


@rule("im2sequence", uses_lod=True)
def im2sequence(call: Call) -> Value:
    results = ops.im2sequence(
        *(call.input("X"), call.optional("Y"), call.attr("kernels"), call.attr("strides", (1, 1))),
        *(call.attr("paddings", (0, 0, 0, 0)), call.attr("out_stride", (1, 1))),
    )
    return _with_lod(call, *results)


@rule("beam_search", outputs="selected_ids selected_scores parent_idx", uses_lod=True)
def beam_search(call: Call) -> list[Value]:
    *results, lod = ops.beam_search(
        *(call.input("pre_ids"), call.input("pre_scores"), call.optional("ids"), call.input("scores")),
        *map(call.attr, ("level", "beam_size", "end_id")),
        *(call.attr("is_accumulated", True), call.lod("scores")),
    )
    call.set_lod("selected_ids", lod)
    call.set_lod("selected_scores", lod)
    return results


@rule("beam_search_decode", outputs="SentenceIds SentenceScores", uses_lod=True)
def beam_search_decode(call: Call) -> list[Value]:
    inputs = call.array("Ids"), call.array("Scores")
    *results, lod = ops.beam_search_decode(
        *inputs, call.attr("beam_size"), call.attr("end_id"), call.lod("Ids")
    )
    call.set_lod("SentenceIds", lod)
    call.set_lod("SentenceScores", lod)
    return results
