"""The older interface to quantisation."""
