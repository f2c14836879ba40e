"""Post-training quantisation: runs a model on samples, to choose how each layer's input is quantised."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.dtypes import FLOAT32, Array
from ..ir import Block, Graph, Node, Value, ops
from ..passes import quantising
from ..passes.int8 import is_quantised
from ..passes.quantising import HIGHEST, Range
from .session import Session

_KEPT_ELEMENTS = 1 << 18  # of each input, in whole pixels or rows drawn evenly from all samples
_FEWEST_KEPT_ROWS = 256
_BALANCES = (0, 0.25, 0.5, 0.75)  # how much of the spread among an input's channels goes to the weights
_CLIPS = (1, 0.85, 0.7, 0.55, 0.4)  # scales to try, as shares of the largest magnitude seen
MAX_NOISE = 0.03  # a layer whose rounding noise is a larger share of its result stays in float32


class Quantised(NamedTuple):
    graph: Graph
    whole: int  # layers with int8 weights and inputs
    weights_only: int
    too_noisy: int  # layers that were left in float32 for accuracy


def quantise_weights(graph: Graph) -> Quantised:
    """Give int8 weights to every matrix product that has a weight."""
    block = _folded(graph)
    layers = dict.fromkeys(_products(block.walk()))
    return Quantised(dataclasses.replace(graph, body=quantising.quantise(block, layers)), 0, len(layers), 0)


def quantise_layers(
    graph: Graph, samples: Iterable[Sequence[Any]], max_noise: float = MAX_NOISE
) -> Quantised:
    """Quantise weights and inputs. Each sample is data for the body's arguments.

    Values inside control flow cannot be watched, so products there get int8 weights alone.
    """
    block = _folded(graph)
    readers: dict[tuple[Value, int], list[Node]] = defaultdict(list)
    for node in filter(quantising.is_quantisable, block.nodes):
        readers[quantising.input_of(node)].append(node)
    watchers = [_Watcher(axis, seed) for seed, (_, axis) in enumerate(readers)]
    session = Session(Graph(Block(block.args, block.nodes, [value for value, _ in readers]), [], []))
    for sample in samples:
        for watcher, data in zip(watchers, session.run(sample), strict=True):
            watcher.watch(data)
    nested = _products(inner for node in block.nodes for part in node.blocks for inner in part.walk())
    layers: dict[Node, Range | None] = dict.fromkeys(nested)
    for watcher, nodes in zip(watchers, readers.values(), strict=True):
        if found := watcher.best_range([quantising.grouped_weight(node) for node in nodes], max_noise):
            layers |= dict.fromkeys(nodes, found)
    whole = len(layers) - len(nested)
    body = quantising.quantise(block, layers)
    left = sum(map(len, readers.values())) - whole
    return Quantised(dataclasses.replace(graph, body=body), whole, len(nested), left)


def _folded(graph: Graph) -> Block:
    if is_quantised(graph.body):
        raise ValueError("The model is quantised already. Start from its float32 original.")
    return quantising.fold_into_layers(graph.body)


def _products(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.op is ops.matmul and quantising.is_quantisable(node)]


class _Watcher:
    """What one input has been: each channel's mean and largest magnitude, and a fair draw of its rows."""

    def __init__(self, axis: int, seed: int) -> None:
        self._axis, self._random = axis, np.random.default_rng(seed)
        self._count = 0
        self._total: Any = 0.0
        self._largest: Any = 0.0
        self._rows: list[Array] = []
        self._tickets = np.empty(0)  # the rows with the lowest random tickets are kept

    def watch(self, data: Array) -> None:
        if not data.size:
            return
        rows = np.moveaxis(data, self._axis, -1).reshape(-1, data.shape[self._axis])
        self._largest = np.maximum(self._largest, np.abs(rows).max(0))
        if not np.isfinite(self._largest).all():
            raise ValueError("A sample makes the model compute NaN or infinity, which have no int8 level.")
        self._count += len(rows)
        self._total += rows.sum(0, np.float64)
        most = max(_KEPT_ELEMENTS // rows.shape[1], _FEWEST_KEPT_ROWS)
        tickets = self._random.random(len(rows))
        drawn = np.argsort(tickets)[:most]
        tickets = np.concatenate([self._tickets, tickets[drawn]])
        kept = np.argsort(tickets)[:most]
        self._rows, self._tickets = [np.concatenate([*self._rows, rows[drawn]])[kept]], tickets[kept]

    @np.errstate(over="ignore", invalid="ignore")
    def best_range(self, weights: Sequence[Array], max_noise: float) -> Range | None:
        """Return the range that adds least noise to these layers' results, or None if that is too much."""
        if not self._count or not self._largest.any():
            return None
        rows, mean = self._rows[0], (self._total / self._count).astype(FLOAT32)
        variance = rows.var(0)
        # How much of each channel's squared error reaches the results, if errors are independent.
        gains = sum(np.square(weight).sum((1, 3), np.float64).ravel() for weight in weights)
        columns = np.maximum.reduce([np.abs(weight).max((1, 3)).ravel() for weight in weights])
        # A channel that the samples hardly reach may be livelier later, so it is not magnified far.
        largest, columns = (np.maximum(item, item.max() / 32 + 1e-30) for item in (self._largest, columns))
        candidates = []
        for share in _BALANCES:
            balance = (columns ** (1 - share) / largest**share if share else np.ones_like(mean)).astype(
                FLOAT32
            )
            balance /= balance.max()
            from_weights = sum(_weight_noise(weight, balance, variance) for weight in weights)
            for clip in _CLIPS:
                scale = float((self._largest * balance).max() * clip)
                steps = scale / HIGHEST / balance
                errors = np.square(rows - np.clip(np.rint(rows / steps), -HIGHEST - 1, HIGHEST) * steps)
                # The draw may have missed each channel's largest value, which was seen at least once.
                peaks = np.square(np.maximum(self._largest - HIGHEST * steps, 0)) / self._count
                noise = from_weights + gains @ (errors.mean(0) + peaks)
                candidates.append((noise, Range(scale, balance, mean)))
        noise, best = min(candidates, key=lambda candidate: candidate[0])
        signal = gains @ (variance if len(rows) >= _FEWEST_KEPT_ROWS else np.square(rows).mean(0))
        return best if noise <= max_noise**2 * signal < np.inf else None


def _weight_noise(weight: Array, balance: Array, variance: Array) -> float:
    """Rounding to a step adds a twelfth of its square, for each term."""
    balanced = quantising.by_channel(balance, weight)
    steps = (np.abs(weight).max(3, keepdims=True) / balanced).max((2, 3)).astype(np.float64) / HIGHEST
    terms = (quantising.by_channel(variance, weight) * np.square(balanced)).sum((2, 3)) * weight.shape[3]
    return float((np.square(steps) * terms).sum() / 12)
