"""The forms of ops that read or make a LoD, and of detection, where a LoD tells images apart.

In a program a LoD is no value of its own. So a LoD value stands for a variable that `lod_reset` can take it
from: a tensor that has it, or one that holds its offsets. The step `lod_of` says which.
"""

from __future__ import annotations

from typing import Any

from ....base.dtypes import INT32
from ....ir import IF, WHILE, TensorType, Value, unknown
from .forms import Spelling, form, literal, require

_UNWRITTEN = ("lod_if_it_fits", "join_lods", "with_lod_at", "lod_at")


def lod_source(lod: Value) -> Value | None:
    """Return the LoD that `lod` is a copy of, or None if no variable has it."""
    while lod.producer and lod.producer.op.name == "lod_if_it_fits":
        lod = lod.producer.args["lod"]
    node = lod.producer
    return None if node and (node.op in (IF, WHILE) or node.op.name in (*_UNWRITTEN, "create_array")) else lod


def with_lod(s: Spelling, x: Value, lod: Value | None, *, needed: bool = False) -> Value:
    """Return `x` with this LoD. The step is left out later if `x` turns out to have it already."""
    if lod is None or (lod.producer and lod.producer.op.name == "create_array"):
        return x
    source = lod_source(lod)
    require(source is not None or not needed, "with a LoD that was joined, or passed through control flow")
    return x if source is None else s.make(x.type, "lod_reset", {"X": x, "Y": source})


def give_lod(s: Spelling) -> None:
    """Say that the node's last result is the LoD of its first."""
    s.emit("lod_of", {"X": s.out}, {"Out": s.node.results[-1]})


@form(*_UNWRITTEN)
def left_to_paddle(s: Spelling, **args: Any) -> None:
    """These follow what Paddle's ops do to LoDs unasked, so they take no steps. Nothing may read them."""


@form("counts_to_lod")
def counts_to_lod(s: Spelling, counts: Value) -> None:
    like = TensorType((unknown(),), INT32)
    starts = s.make(like, "concat", {"X": [literal([0], INT32), s.vector(counts)]}, axis=0)
    s.emit("alias", {"X": s.make(like, "cumsum", {"X": starts}, axis=0)})


@form("lod_reset")
def lod_reset(s: Spelling, x: Value, y: Any, target_lod: Any, append: bool, lod: Any, y_lod: Any) -> None:
    x = with_lod(s, x, lod, needed=True) if append else x
    y = None if y is None else with_lod(s, y, y_lod, needed=True)
    s.emit("lod_reset", {"X": x, "Y": y}, target_lod=[*map(int, target_lod)], append=bool(append))
    give_lod(s)


@form("sequence_pad")
def sequence_pad(s: Spelling, x: Value, pad_value: Value, padded_length: int, lod: Any) -> None:
    inputs = {"X": with_lod(s, x, lod, needed=True), "PadValue": pad_value}
    s.emit("sequence_pad", inputs, "Out Length", padded_length=padded_length)


@form("sequence_unpad")
def sequence_unpad(s: Spelling, x: Value, length: Value) -> None:
    s.emit("sequence_unpad", {"X": x, "Length": length})
    give_lod(s)


@form("sequence_concat")
def sequence_concat(s: Spelling, x: list[Value], counts: list[Value]) -> None:
    parts = [_counted(s, part, sizes) for part, sizes in zip(x, counts, strict=True)]
    require(all(sizes is None for _, sizes in parts), "of counted rows")
    s.emit("sequence_concat", {"X": [part for part, _ in parts]})
    give_lod(s)


@form("im2sequence")
def im2sequence(s: Spelling, x: Value, y: Any, **window: Any) -> None:
    s.emit("im2sequence", {"X": x, "Y": y}, **{name: list(sizes) for name, sizes in window.items()})
    give_lod(s)


# Detection


def _counted(s: Spelling, boxes: Value, counts: Value | None) -> tuple[Value, Value | None]:
    """Return boxes with their counts or, if those were read from a LoD, with the LoD instead."""
    node = None if counts is None else counts.producer
    if node is None or node.op.name != "lod_to_counts":
        return boxes, None if counts is None else s.cast(counts, INT32)
    return with_lod(s, boxes, node.args["lod"], needed=True), None


@form("lod_to_counts")
def lod_to_counts(s: Spelling, x: Value, lod: Any, reader: str, name: str) -> None:
    """The forms that take counts look through this op."""


def _floats(settings: dict[str, Any], *names: str) -> dict[str, Any]:
    return settings | {name: float(settings[name]) for name in names}


@form("box_clip")
def box_clip(s: Spelling, input: Value, im_info: Value, lod: Any) -> None:
    s.emit("box_clip", {"Input": with_lod(s, input, lod, needed=True), "ImInfo": im_info}, "Output")


@form("roi_align", "roi_pool", "psroi_pool")
def regions(s: Spelling, x: Value, boxes: Value, boxes_num: Any, **settings: Any) -> None:
    if boxes_num is None:
        boxes_num = s.make(
            TensorType((1,), INT32),
            "slice",
            {"Input": s.make(TensorType((2,), INT32), "shape", {"Input": boxes})},
            axes=[0],
            starts=[0],
            ends=[1],
            infer_flags=[1],
        )
    boxes, counts = _counted(s, boxes, boxes_num)
    outputs = "Out ~Argmax" if s.node.op.name == "roi_pool" else "Out"
    inputs = {"X": x, "ROIs": boxes, "RoisNum": counts}
    s.emit(s.node.op.name, inputs, outputs, **_floats(settings, "spatial_scale"))


@form("deformable_conv")
def deformable_conv(s: Spelling, x: Value, offset: Value, filter: Value, mask: Any, **settings: Any) -> None:
    attrs = {name: list(item) if isinstance(item, tuple) else item for name, item in settings.items()}
    inputs = {"Input": x, "Offset": offset, "Filter": filter, "Mask": mask}
    # The step only sizes a buffer, and must divide the batch.
    s.emit("deformable_conv" + "_v1" * (mask is None), inputs, "Output", **attrs | {"im2col_step": 1})


_THRESHOLDS = ("score_threshold", "nms_threshold", "nms_eta")


@form("multiclass_nms3")
def multiclass_nms3(s: Spelling, bboxes: Value, scores: Value, rois_num: Any, **settings: Any) -> None:
    bboxes, counts = _counted(s, bboxes, rois_num)
    inputs = {"BBoxes": bboxes, "Scores": scores, "RoisNum": counts}
    s.emit("multiclass_nms3", inputs, "Out Index NmsRoisNum", **_floats(settings, *_THRESHOLDS))


@form("locality_aware_nms")
def locality_aware_nms(s: Spelling, **args: Any) -> None:
    """The legacy op also marks an empty result, so the form of `mark_no_detections` writes both."""


@form("mark_no_detections")
def mark_no_detections(s: Spelling, detections: Value, counts: Value) -> None:
    node = detections.producer
    names = {"multiclass_nms3": "multiclass_nms", "locality_aware_nms": "locality_aware_nms"}
    require(node and node.op.name in names and counts.producer is node, "")
    assert node is not None
    settings = dict(node.args)
    boxes, given = _counted(s, settings.pop("bboxes"), settings.pop("rois_num", None))
    require(given is None, "of counted boxes")
    inputs = {"BBoxes": boxes, "Scores": settings.pop("scores")}
    s.emit(names[node.op.name], inputs, **_floats(settings, *_THRESHOLDS))
    give_lod(s)


@form("matrix_nms")
def matrix_nms(s: Spelling, bboxes: Value, scores: Value, **settings: Any) -> None:
    attrs = _floats(settings, "score_threshold", "post_threshold", "gaussian_sigma")
    s.emit("matrix_nms", {"BBoxes": bboxes, "Scores": scores}, "Out Index RoisNum", **attrs)


@form("generate_proposals", "legacy_generate_proposals")
def generate_proposals(
    s: Spelling,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    im_shape: Any = None,
    im_info: Any = None,
    **args: Any,
) -> None:
    slots = {"Scores": "scores", "BboxDeltas": "bbox_deltas", "Anchors": "anchors", "Variances": "variances"}
    inputs = {slot: args.pop(name) for slot, name in slots.items()} | {"ImShape": im_shape, "ImInfo": im_info}
    attrs = _floats(args, "nms_thresh", "min_size", "eta")
    attrs |= {"pre_nms_topN": pre_nms_top_n, "post_nms_topN": post_nms_top_n}
    s.emit(
        "generate_proposals" + "_v2" * (im_info is None), inputs, "RpnRois RpnRoiProbs RpnRoisNum", **attrs
    )


@form("distribute_fpn_proposals")
def distribute_fpn_proposals(s: Spelling, fpn_rois: Value, rois_num: Any, **settings: Any) -> None:
    boxes, counts = _counted(s, fpn_rois, rois_num)
    require(rois_num is not None, "without rois_num")
    outputs = "MultiFpnRois MultiLevelRoIsNum RestoreIndex"
    s.emit("distribute_fpn_proposals", {"FpnRois": boxes, "RoisNum": counts}, outputs, **settings)


@form("collect_fpn_proposals")
def collect_fpn_proposals(
    s: Spelling, multi_level_rois: Any, multi_level_scores: Any, multi_level_rois_num: Any, post_nms_topn: int
) -> None:
    require(multi_level_rois_num, "without counts")
    pairs = zip(multi_level_scores, multi_level_rois_num, strict=True)
    scores, counts = map(list, zip(*[_counted(s, *pair) for pair in pairs], strict=True))
    inputs = {"MultiLevelRois": multi_level_rois, "MultiLevelScores": scores, "MultiLevelRoIsNum": counts}
    s.emit("collect_fpn_proposals", inputs, "FpnRois RoisNum", post_nms_topN=post_nms_topn)
