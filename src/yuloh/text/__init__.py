"""Decoding for sequence labelling, and a few datasets."""

from .._absent import explain_absent_names as _explain_absent_names
from .datasets import Imdb, Imikolov, UCIHousing
from .viterbi_decode import ViterbiDecoder, viterbi_decode

__all__ = ["Imdb", "Imikolov", "UCIHousing", "ViterbiDecoder", "viterbi_decode"]


_explain_absent_names(globals())
