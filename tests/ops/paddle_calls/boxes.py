from . import calls
from .lod import with_lod


@calls("box_clip")
def box_clip(paddle, input, im_info, lod):
    return paddle._C_ops.box_clip(with_lod(input, lod), im_info)


@calls("yolo_loss")
def yolo_loss(paddle, **args):
    return paddle._C_ops.yolo_loss(*args.values()), None, None
