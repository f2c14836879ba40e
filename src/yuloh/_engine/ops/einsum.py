"""Einstein summation, as transposes, sums and matrix products."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..base.dtypes import NUMBERS
from ..ir.sizes import broadcast_size, same
from .declare import Tensor, composite, ops
from .rules import differ, known
from .sampling import Make, Sample, Samples

_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


class _Factor(NamedTuple):
    """A tensor with a label for each axis. The axes under `...` are numbered from the last."""

    tensor: Tensor
    labels: list[str]

    def arranged(self, labels: list[str]) -> Tensor:
        order = [self.labels.index(label) for label in labels]
        return self.tensor if order == sorted(order) else ops.transpose(self.tensor, order)

    def without(self, unwanted: list[str]) -> _Factor:
        """Sum over the axes that have these labels."""
        if not unwanted:
            return self
        total = ops.sum(self.tensor, [self.labels.index(label) for label in unwanted], self.tensor.dtype)
        return _Factor(total, [label for label in self.labels if label not in unwanted])

    def diagonal(self) -> _Factor:
        """Leave one axis for each label that repeats."""
        for second, label in enumerate(self.labels):
            if (first := self.labels.index(label)) != second:
                rest = [other for axis, other in enumerate(self.labels) if axis not in (first, second)]
                if differ(self.tensor.shape[first], self.tensor.shape[second]):
                    raise ValueError(
                        f"einsum: {label} names unequal axes of the shape {list(self.tensor.shape)}."
                    )
                return _Factor(ops.diagonal(self.tensor, 0, first, second), [*rest, label]).diagonal()
        return self


def _parse(equation: str, ranks: list[int]) -> tuple[list[list[str]], list[str]]:
    """Return the labels of each operand, and of the result."""

    def labels(term: str, rank: int | None, dotted: int = 0) -> list[str]:
        if not (match := _TERM.fullmatch(term)):
            raise ValueError(f"einsum: {term!r} in {equation!r} must be letters, with at most one '...'.")
        before, dots, after = match.groups()
        if rank is not None:
            dotted = rank - len(before + after)
            if dotted < 0 or (dotted and not dots):
                raise ValueError(
                    f"einsum: {term!r} in {equation!r} does not fit an operand with {rank} axes."
                )
        return [*before, *map(str, reversed(range(dotted if dots else 0))), *after]

    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(ranks):
        raise ValueError(f"einsum: {equation!r} has {len(terms)} operands, but {len(ranks)} were given.")
    inputs = [labels(term, rank) for term, rank in zip(terms, ranks, strict=True)]
    used = [label for operand in inputs for label in operand]
    if not arrow:
        right = "..." + "".join(sorted(label for label in used if label.isalpha() and used.count(label) == 1))
    output = labels(right, None, len({label for label in used if label.isdigit()}))
    if len(set(output)) != len(output) or not set(output) <= set(used):
        raise ValueError(
            f"einsum: the result's labels in {equation!r} must be distinct, and occur in an operand."
        )
    return inputs, output


def _sizes(factors: list[_Factor]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for factor in factors:
        for label, size in zip(factor.labels, factor.tensor.shape, strict=True):
            earlier = sizes.setdefault(label, size)
            if differ(earlier, 1) and differ(size, 1) and earlier != size:
                name = label if label.isalpha() else "an axis under '...'"
                raise ValueError(f"einsum: {name} has size {earlier} in one operand and {size} in another.")
            if same(earlier, 1) or differ(size, 1):
                sizes[label] = size
            elif not known(earlier) and not known(size):
                sizes[label] = broadcast_size(earlier, size)
    return sizes


def _merge_axes(x: Tensor, start: int, stop: int) -> Tensor:
    """Turn the axes in [start, stop) into one, which has size 1 if there are none."""
    if stop == start:
        return ops.unsqueeze(x, start)
    return x if stop == start + 1 else ops.flatten(x, start, stop - 1)


def _contract(x: _Factor, y: _Factor, wanted: set[str], sizes: dict[str, int]) -> _Factor:
    """Multiply two factors, and sum over every label that is not wanted."""
    x = x.without([label for label in x.labels if label not in wanted and label not in y.labels])
    y = y.without([label for label in y.labels if label not in wanted and label not in x.labels])
    batch = [label for label in x.labels if label in y.labels and label in wanted]
    inner = [label for label in x.labels if label not in wanted]
    rows = [label for label in x.labels if label not in y.labels]
    columns = [label for label in y.labels if label not in x.labels]
    labels = batch + rows + columns

    def spread(factor: _Factor) -> Tensor:
        tensor = factor.arranged([label for label in labels if label in factor.labels])
        missing = [axis for axis, label in enumerate(labels) if label not in factor.labels]
        return ops.unsqueeze(tensor, missing) if missing else tensor

    def matrices(factor: _Factor, first: list[str], second: list[str]) -> tuple[Tensor, bool]:
        """Also tell whether they are transposed: matmul reads either way, so the last axis stays last."""
        transposed = factor.labels[-1] in first
        first, second = (second, first) if transposed else (first, second)
        order, split = batch + first + second, len(batch + first)
        tensor = factor.arranged(order)
        # A symbolic size may turn out to be a 1 that broadcasts, which matmul allows only in the batch.
        pairs = zip(order, tensor.shape, strict=True)
        shape = [-1 if label in batch or same(size, sizes[label]) else sizes[label] for label, size in pairs]
        tensor = tensor if all(same(size, -1) for size in shape) else ops.expand(tensor, shape)
        return _merge_axes(_merge_axes(tensor, split, tensor.ndim), len(batch), split), transposed

    if not inner:
        return _Factor(spread(x) * spread(y), labels)
    (left, transpose_x), (right, transpose_y) = matrices(x, rows, inner), matrices(y, inner, columns)
    product = ops.matmul(left, right, transpose_x, transpose_y)
    if len(rows) == len(columns) == 1:
        return _Factor(product, labels)
    shape = [size if known(size) else 0 for size in product.shape[: len(batch)]]
    shape += [sizes[label] for label in rows + columns]
    if sum(not known(size) for size in shape) == 1:
        shape = [size if known(size) else -1 for size in shape]
    return _Factor(ops.reshape(product, shape), labels)


@composite(outputs=["out", "inner_cache*", "xshape*"], dtypes=NUMBERS)
def einsum(x: list[Tensor], equation: str) -> tuple[Tensor, list[Tensor], list[Tensor]]:
    """Contract the operands from left to right.

    The two lists serve only Paddle's backward. A model file splits each into a tensor per operand, so the
    operands stand in for them.
    """
    inputs, output = _parse(equation, [tensor.ndim for tensor in x])
    factors = [_Factor(*pair).diagonal() for pair in zip(x, inputs, strict=True)]
    sizes = _sizes(factors)
    if any(known(size) and size == 0 for size in sizes.values()):
        return ops.full([sizes[label] for label in output], 0, x[0].dtype), x, x
    for index, factor in enumerate(factors):
        # An axis of size 1 that broadcasts is as good as absent.
        pairs = zip(factor.labels, factor.tensor.shape, strict=True)
        factors[index] = factor.without(
            [label for label, size in pairs if same(size, 1) and not same(sizes[label], 1)]
        )
    result, *remaining = factors
    for index, factor in enumerate(remaining, 1):
        wanted = set(output).union(*(later.labels for later in remaining[index:]))
        result = _contract(result, factor, wanted, sizes)
    out = result.without([label for label in result.labels if label not in output]).arranged(output)
    return out, x, x


@einsum.samples
def einsum_samples(make: Make) -> Samples:
    def sample(label: str, equation: str, *shapes: list[int]) -> Sample:
        return Sample(label, [make(shape) for shape in shapes], equation)

    yield sample("matrices", "ij,jk->ik", [2, 3], [3, 4])
    yield sample("implicit", "kj, ji", [2, 3], [3, 4])
    yield sample("attention", "bqhd,bkhd->bhqk", [2, 3, 2, 4], [2, 5, 2, 4])
    yield sample("masks", "bqc,bchw->bqhw", [2, 3, 4], [2, 4, 2, 3])
    yield sample("two_inner", "abc,cbd->da", [2, 3, 4], [4, 3, 2])
    yield sample("dot", "i,i->", [4], [4])
    yield sample("row_dots", "bi,bi->b", [2, 4], [2, 4])
    yield sample("outer", "i,j->ji", [2], [3])
    yield sample("unshared_sum", "ij,k->ik", [2, 3], [4])
    yield sample("transpose", "ijk->kij", [2, 3, 4])
    yield sample("total", "ij->", [2, 3])
    yield sample("trace", "ii", [3, 3])
    yield sample("diagonal", "iji->ji", [3, 2, 3])
    yield sample("dots", "...ij,...jk->...ik", [2, 1, 2, 3], [4, 3, 2])
    yield sample("broadcast_label", "ij,ij->i", [2, 1], [2, 3]).without_gradient("Paddle fails")
    yield sample("three", "ij,jk,kl->il", [2, 3], [3, 4], [4, 2])
    yield sample("zero_dim", ",i->i", [], [3])
    yield sample("empty", "ij,jk->ik", [2, 0], [0, 3])
    yield sample("mismatch", "ij,jk->ik", [2, 3], [4, 2]).raises(ValueError, "j has size 3")
    yield sample("rank", "ij->i", [2]).raises(ValueError, "does not fit")
    yield sample("count", "i,j", [2]).raises(ValueError, "2 operands")
    yield sample("new_label", "i->j", [2]).raises(ValueError, "occur in an operand")
    yield sample("syntax", "i.->i", [2]).raises(ValueError, "must be letters")
