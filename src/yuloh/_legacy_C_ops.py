"""Legacy ops by name. A call gives the inputs, each list output's length, then attribute names and values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._compat.legacy_calls import run_legacy
from ._engine.formats.legacy.table import RENAMINGS, RULES

# The order of the slots, where a rule does not declare them all. `*` marks a list.
_SLOTS = {
    "anchor_generator": ("Input", "Anchors Variances"),
    "argsort": ("X", "Out Indices"),
    "box_coder": ("PriorBox PriorBoxVar TargetBox", "OutputBox"),
    "distribute_fpn_proposals": ("FpnRois RoisNum", "MultiFpnRois* RestoreIndex MultiLevelRoIsNum*"),
    "eigvalsh": ("X", "Eigenvalues Eigenvectors"),
    "expand": ("X ExpandTimes", "Out"),
    "flatten_contiguous_range": ("X", "Out XShape"),
    "gather": ("X Index Axis", "Out"),
    "generate_proposals_v2": (
        "Scores BboxDeltas ImShape Anchors Variances",
        "RpnRois RpnRoiProbs RpnRoisNum",
    ),
    "graph_send_recv": ("X Src_index Dst_index Out_size", "Out Dst_count"),
    "huber_loss": ("X Y", "Out Residual"),
    "instance_norm": ("X Scale Bias", "Y SavedMean SavedVariance"),
    "lrn": ("X", "Out MidOut"),
    "matrix_nms": ("BBoxes Scores", "Out Index RoisNum"),
    "multiclass_nms3": ("BBoxes Scores RoisNum", "Out Index NmsRoisNum"),
    "nanmedian": ("X", "Out MedianIndex"),
    "nll_loss": ("X Label Weight", "Out Total_weight"),
    "prior_box": ("Input Image", "Boxes Variances"),
    "reshape2": ("X Shape", "Out XShape"),
    "roi_align": ("X ROIs RoisNum", "Out"),
    "rrelu": ("X", "Out Noise"),
    "segment_pool": ("X SegmentIds", "Out SummedIds"),
    "sequence_mask": ("X MaxLenTensor", "Y"),
    "transpose2": ("X", "Out XShape"),
    "unsqueeze2": ("X", "Out XShape"),
    "warpctc": ("Logits Label LogitsLength LabelLength", "Loss WarpCTCGrad"),
    **{
        name: ("X Y", "Out") for name in RULES if name.startswith(("elementwise_", "matmul")) or name == "mul"
    },
}


def _bind(name: str, inputs: list[str], outputs: list[str]) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        first_name = next((index for index, arg in enumerate(args) if isinstance(arg, str)), len(args))
        operands, pairs = list(args[:first_name]), args[first_name:]
        lists = [slot[:-1] for slot in outputs if slot.endswith("*")]
        lengths = {slot: operands.pop() for slot in reversed(lists) if operands}
        if len(operands) > len(inputs) or len(pairs) % 2 or len(lengths) != len(lists):
            raise TypeError(
                f"{name} takes {', '.join(inputs + [f'the length of {slot}' for slot in lists])}, and then "
                "a name and a value for each attribute."
            )
        given = {
            slot.rstrip("*?"): arg if isinstance(arg, list | tuple) else [arg]
            for slot, arg in zip(inputs, operands, strict=False)
            if arg is not None
        }
        counts = {slot.rstrip("*"): 1 for slot in outputs} | lengths
        found = run_legacy(name, given, counts, dict(zip(pairs[::2], pairs[1::2], strict=True)))
        results = [items if slot in lists else next(iter(items), None) for slot, items in found.items()]
        return results[0] if len(results) == 1 else tuple(results)

    call.__name__ = call.__qualname__ = name
    return call


def __getattr__(name: str) -> Callable[..., Any]:
    if name in _SLOTS:
        inputs, outputs = (slots.split() for slots in _SLOTS[name])
    elif name in RENAMINGS:
        inputs, outputs = list(RENAMINGS[name].inputs), list(RENAMINGS[name].outputs)
    else:
        raise AttributeError(f"yuloh does not have the legacy op {name!r} as a function.")
    return globals().setdefault(name, _bind(name, inputs, outputs))


def __dir__() -> list[str]:
    return sorted({*_SLOTS, *RENAMINGS})
