"""PaddleClas."""

import functools
import inspect
import re

import numpy as np
import paddle
import paddleclas  # noqa: F401  (puts `ppcls` on the path)
from paddleclas.ppcls.arch import backbone

from tests.ecosystem.models import Model, images, tensors, without_dropout

# The networks that need more than 64 pixels a side, by the start of their names. The first match counts.
SIZES = {
    r"(ViT|DeiT|CSWin|SwinTransformerV2).*_384$": (384, 384),
    r".*_336$": (336, 336),
    r"SwinTransformerV2": (256, 256),
    r"SVTR": (48, 320),
    r"AdaFace|MobileFaceNet": (112, 112),
    r"Inception|SqueezeNet": (96, 96),
    r"VGG|AlexNet|GoogLeNet|ViT|DeiT|CSWin|LeViT|MixNet|UniFormer|TNT|DSNet|alt_gvt|.*_vit_|CLIP|cae_": (
        224,
        224,
    ),
}
ARGUMENTS = {
    "WideResNet": {"depth": 28, "widen_factor": 2, "dropout": 0.0, "num_classes": 10},
    "cae_": {"enable_linear_eval": False, "model_key": "model", "model_ema": {}, "init_values": 0.1},
}


class Classifier(Model):
    calibrated = trained_only = True
    learning_rate = 1e-5  # with more, batch norms over two images amplify rounding from step to step

    def __init__(self, name):
        super().__init__(
            name, lambda: without_dropout(getattr(backbone, name)(class_num=10)), images(2, 3, 224, 224)
        )

    def loss(self, net):
        return paddle.nn.functional.cross_entropy(self.forward(net), tensors(np.array([3, 7])))


class Backbone(Model):
    calibrated = short_draws = True

    def __init__(self, name):
        constructor, arguments = getattr(backbone, name), look_up(ARGUMENTS, name, {})
        if "pretrained" in inspect.signature(constructor).parameters:
            arguments = arguments | {"pretrained": False}
        size = look_up(SIZES, name, (64, 64))
        super().__init__(name, functools.partial(constructor, **arguments), images(1, 3, *size))


def look_up(table, name, default):
    return next((value for pattern, value in table.items() if re.match(pattern, name)), default)


def architectures():
    yield Classifier("PPLCNet_x1_0")
    yield Classifier("ResNet18_vd")
    yield Classifier("SwinTransformer_tiny_patch4_window7_224")


def sweep():
    return map(Backbone, backbone.__all__)
