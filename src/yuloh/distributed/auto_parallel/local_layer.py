"""Layers that work on a rank's part of a spread tensor. They are not supported."""

from ...nn import Layer
from .._refusals import AUTO_PARALLEL, refused_class

LocalLayer = refused_class("LocalLayer", AUTO_PARALLEL, lambda out_dist_attrs, grad_dist_attrs: None, Layer)
