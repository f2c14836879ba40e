"""The operators of detection models, and reading JPEG files into tensors."""

from ._boxes import box_coder, prior_box, yolo_box, yolo_loss
from ._convolutions import ConvNormActivation as ConvNormActivation
from ._convolutions import DeformConv2D, deform_conv2d
from ._files import decode_jpeg, read_file
from ._regions import PSRoIPool, RoIAlign, RoIPool, psroi_pool, roi_align, roi_pool
from ._selection import distribute_fpn_proposals, generate_proposals, matrix_nms, nms

__all__ = [
    "DeformConv2D",
    "PSRoIPool",
    "RoIAlign",
    "RoIPool",
    "box_coder",
    "decode_jpeg",
    "deform_conv2d",
    "distribute_fpn_proposals",
    "generate_proposals",
    "matrix_nms",
    "nms",
    "prior_box",
    "psroi_pool",
    "read_file",
    "roi_align",
    "roi_pool",
    "yolo_box",
    "yolo_loss",
]
