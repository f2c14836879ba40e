"""`ParamAttr`, under the module name that programs import."""

from ..nn._parameters import ParamAttr

__all__ = ["ParamAttr"]
