"""PaddleSeg."""

import copy
import functools
import inspect
import tempfile
from unittest import mock

import numpy as np
import paddle
from paddleseg.cvlibs import manager
from paddleseg.models import losses

from tests.ecosystem.mending import mend_paddle
from tests.ecosystem.models import Model, images, tensors, without_dropout

mend_paddle()

CLASSES = 5
BACKBONES = manager.BACKBONES.components_dict
MODELS = manager.MODELS.components_dict

SMALL_VIT = ("VisionTransformer", {"img_size": 64, "embed_dim": 192, "depth": 4, "num_heads": 3})
STAGES = [0, 1, 2, 3]
# What a model needs beyond the number of classes. Unless it says otherwise, its backbone is ResNet50_vd.
ARGUMENTS = {
    "BiseNetV1": {"backbone": "ResNet18_vd"},
    "DANet": {"backbone_indices": [2, 3]},
    "ESPNetV1": {"num_classes": 19},
    "FCN": {"backbone": "HRNet_W18_Small_V1"},
    "HRNetW48Contrast": {
        "backbone": "HRNet_W18_Small_V1",
        "bb_channels": 240,
        "drop_prob": 0.1,
        "proj_dim": 64,
    },
    "KNet": {
        "backbone_indices": [3],
        "kernel_update_head_params": {
            "num_classes": CLASSES,
            "conv_kernel_size": 1,
            "feat_transform": True,
            "kernel_updator_cfg": {"in_channels": 256, "feat_channels": 256, "out_channels": 256},
        },
        "kernel_generate_head_params": {
            "head_layer": "FCNKernelHead",
            "channels": 256,
            "num_classes": CLASSES,
        },
    },
    "LinearSegmenter": {"backbone": SMALL_VIT},
    "LPSNet": {"depths": [1, 3, 3, 10, 10], "channels": [8, 24, 48, 96, 96], "scale_ratios": [0.75, 0.25]},
    "LRASPP": {"backbone": "MobileNetV3_large_x1_0_os8"},
    "MaskFormer": {"backbone": "SwinTransformer_tiny_patch4_window7_224_maskformer"},
    "MaskSegmenter": {"backbone": SMALL_VIT, "h_embed_dim": 192, "h_depth": 2, "h_num_heads": 3},
    "MLATransformer": {
        "in_channels": [128, 256, 512, 1024],
        "backbone": "SwinTransformer_base_patch4_window7_224",
    },
    "MobileSeg": {"backbone": "MobileNetV3_large_x1_0"},
    "MscaleOCRNet": {"backbone": "HRNet_W18_Small_V1"},
    "OCRNet": {"backbone": "HRNet_W18_Small_V1", "backbone_indices": [0]},
    "PFPNNet": {
        "backbone": ("ResNet50_vd", {"output_stride": 32}),
        "backbone_indices": STAGES,
        "channels": 256,
    },
    "PointRend": {"backbone_indices": STAGES},
    "PortraitNet": {"backbone": "MobileNetV2_x1_0"},
    "PPLiteSeg": {"backbone": "STDC1"},
    "PPMobileSeg": {"backbone": "MobileSeg_Tiny"},
    "SegFormer": {"backbone": "MixVisionTransformer_B0", "embedding_dim": 256},
    "SegmentationTransformer": {"backbone": SMALL_VIT, "backbone_indices": STAGES, "head": "pup"},
    "SegNeXt": {"backbone": "MSCAN_T", "decoder_cfg": {"ham_channels": 256, "ham_kwargs": {"MD_R": 16}}},
    "SFNet": {"backbone": "ResNet18_vd", "backbone_indices": STAGES},
    "STDCSeg": {"backbone": "STDC1"},
    "TopFormer": {"backbone": "TopTransformer_Tiny"},
    "UPerNet": {"backbone_indices": STAGES},
    "UPerNetCAE": {
        "backbone": ("CAE", {"depth": 4, "img_size": 64, "use_rel_pos_bias": True, "init_values": 0.1}),
        "backbone_indices": STAGES,
        "channels": 256,
        "fpn_channels": 256,
        "head_channels": 768,
        "channels_fpn": [768] * 4,
    },
    "UPerNetViTAdapter": {"backbone": "ViTAdapter_Tiny", "backbone_indices": STAGES},
}
BACKBONE_ARGUMENTS = {
    "MobileSeg_Base": {"inj_type": "AAMSx8", "out_feat_chs": [64, 128, 192]},
    "MobileSeg_Tiny": {"inj_type": "AAM", "out_feat_chs": [32, 64, 128]},
}


def build_backbone(name, **options):
    options |= BACKBONE_ARGUMENTS.get(name, {})
    if not name.startswith(("ViT_", "VisionTransformer", "CAE")):
        return BACKBONES[name](**options)
    with tempfile.TemporaryDirectory() as folder:  # these insist on a file of weights, but it may hold none
        paddle.save({}, path := f"{folder}/none.pdparams")
        return BACKBONES[name](pretrained=path, **options)


def build(name, **arguments):
    constructor = MODELS[name]
    arguments = copy.deepcopy(ARGUMENTS.get(name, {})) | arguments
    if "backbone" in inspect.signature(constructor).parameters:
        backbone = arguments.get("backbone", "ResNet50_vd")
        backbone, options = (backbone, {}) if isinstance(backbone, str) else backbone
        arguments["backbone"] = build_backbone(backbone, **options)
    return constructor(**{"num_classes": CLASSES} | arguments)


class Swept(Model):
    calibrated = short_draws = True

    def __init__(self, name, build):
        super().__init__(name, build, images(1, 3, 64, 64))

    def forward(self, net):
        # SegNeXt starts a factorisation from random numbers, and the frameworks' generators differ.
        with mock.patch.object(paddle, "rand", lambda shape: tensors(np.abs(images(*shape)))):
            return super().forward(net)


def rescaled(net):
    """Give filters the scale of trained ones. STDC's start so small that one step would replace them."""
    for layer in net.sublayers():
        if isinstance(layer, paddle.nn.Conv2D):
            paddle.nn.initializer.KaimingNormal()(layer.weight)
    return net


class Segmenter(Model):
    """One loss is applied to each of the outputs in training, as in PaddleSeg's configs."""

    calibrated = trained_only = True
    open_axes = (0, 2, 3)  # as PaddleSeg exports by default
    learning_rate = 1e-5  # with more, batch norms over four images amplify rounding from step to step

    def __init__(self, name, criterion):
        super().__init__(name, lambda: without_dropout(rescaled(build(name))), images(4, 3, 128, 128))
        blocks = np.random.default_rng(0).choice([*range(CLASSES), 255], (4, 4, 4))
        self.criterion, self.labels = criterion, np.kron(blocks, np.ones((32, 32), "int64"))

    def loss(self, net):
        return sum(self.criterion()(logits, tensors(self.labels)) for logits in self.forward(net))


def architectures():
    yield Segmenter("PPLiteSeg", functools.partial(losses.OhemCrossEntropyLoss, min_kept=4000))
    yield Segmenter("BiSeNetV2", losses.CrossEntropyLoss)
    yield Segmenter("SegFormer", losses.CrossEntropyLoss)


def sweep():
    for name in MODELS:
        yield Swept(name, functools.partial(build, name))
    for name in BACKBONES:
        yield Swept(name, functools.partial(build_backbone, name))
