"""Decoding for sequence labelling, and a few datasets."""

from .datasets import Imdb, Imikolov, UCIHousing
from .viterbi_decode import ViterbiDecoder, viterbi_decode

__all__ = ["Imdb", "Imikolov", "UCIHousing", "ViterbiDecoder", "viterbi_decode"]
