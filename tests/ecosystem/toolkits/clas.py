"""PaddleClas."""

import numpy as np
import paddle
import paddleclas  # noqa: F401  (puts `ppcls` on the path)
from paddleclas.ppcls.arch import backbone

from tests.ecosystem.models import Model, images, tensors


class Classifier(Model):
    def __init__(self, name, size=224, **options):
        super().__init__(
            name, lambda: getattr(backbone, name)(class_num=10, **options), images(2, 3, size, size)
        )

    def loss(self, net):
        return paddle.nn.functional.cross_entropy(self.forward(net), tensors(np.array([3, 7])))


def architectures():
    yield Classifier("PPLCNet_x1_0", dropout_prob=0.0)
    yield Classifier("ResNet18_vd")


def sweep():
    return []
