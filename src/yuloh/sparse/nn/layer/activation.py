"""Activation layers for sparse tensors."""

from ....nn.layer._function_layer import FunctionLayer
from .. import functional as F


class ReLU(FunctionLayer, calls=F.relu, prefix="_"):
    """`functional.relu` as a layer."""


class ReLU6(FunctionLayer, calls=F.relu6, prefix="_"):
    """`functional.relu6` as a layer."""


class LeakyReLU(FunctionLayer, calls=F.leaky_relu, prefix="_", shows="name"):
    """`functional.leaky_relu` as a layer."""


class Softmax(FunctionLayer, calls=F.softmax, prefix="_", shows="name"):
    """`functional.softmax` as a layer."""
