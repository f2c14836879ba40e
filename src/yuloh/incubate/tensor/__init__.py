"""Experimental functions on tensors."""

from . import manipulation as manipulation
