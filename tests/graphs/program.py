"""A graph that grows a step at a time, and knows what each tensor should hold and how far it may be out.

Every step is also run by the reference kernels in float64, which gives the truth. It is run a few more times
with each operand and result disturbed by about a rounding error, which shows how much the steps so far
amplify rounding. A tensor's tolerance is a fixed multiple of that, and 0 if it was only moved or selected.

A step is refused if rounding could send it across a jump, or if its tolerance would be too wide to mean
anything. So no element is ever excused from a comparison.
"""

import os
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from tests.support.programs import with_layout
from yuloh._engine.eager import EagerTensor, gradients
from yuloh._engine.ir import Builder, Graph, TensorType, Undecided, unknown
from yuloh._engine.ops import ops
from yuloh.tensor._tensor import wrap

TRIALS = 3
MARGIN = 16  # times the largest deviation among the trials
WIDEST = 1e-3  # tolerance, as a share of a tensor's largest element
NOISE = {"float32": 2.0**-23, "float64": 2.0**-48}
_NORMALS = np.random.RandomState(0).standard_normal(1 << 20)


class Refused(Exception):
    """The step does not suit its operands."""


class Tensor:
    """`runs[case]` holds the truth and then each trial. A size in `dims` is a tuple if cases differ in it."""

    def __init__(self, value, runs):
        self.value, self.runs, self.dtype = value, runs, value.dtype.name
        by_axis = zip(*(run[0].shape for run in runs), strict=True)
        self.dims = tuple(sizes[0] if len(set(sizes)) == 1 else sizes for sizes in by_axis)
        self.ndim, self.size = len(self.dims), max(run[0].size for run in runs)
        self.tolerances = [tolerance_of(*run) for run in runs]
        self.is_read = False


class Step(NamedTuple):
    function: Any
    operands: tuple
    results: list
    noise: float  # 0 if it does not round
    cancels: bool

    def plainly(self, operands):
        return listed(self.function(*operands))


def tolerance_of(truth, *trials):
    if truth.dtype != np.float64:
        return 0.0
    return MARGIN * max(np.abs(trial - truth).max(initial=0) for trial in trials)


def setting(**variables):
    return mock.patch.dict(os.environ, variables)


def listed(results):
    return [*results] if isinstance(results, list | tuple) else [results]


def widened(data):
    return data.astype("float64") if data.dtype == np.float32 else data


class Program:
    """Its cases are the sets of input shapes that it is run on."""

    def __init__(self, random, case_count, *, is_open, is_differentiated, most_elements):
        self.random, self.cases = random, range(case_count)
        self.is_open, self.is_differentiated, self.most_elements = is_open, is_differentiated, most_elements
        self.builder, self.steps, self.tensors, self.outputs = Builder(), [], [], []
        self.feeds, self.constants = {}, {}

    def graph(self):
        self.builder.block.results = [tensor.value for tensor in self.outputs]
        return Graph(self.builder.block, [], [])

    def pick(self, *choices):
        return choices[self.random.randint(len(choices))]

    def chance(self, probability):
        return self.random.rand() < probability

    def size(self, low, high):
        return int(self.random.randint(low, max(low, high) + 1))

    def sizes(self, count, low, high):
        return tuple(self.size(low, high) for _ in range(count))

    def fresh(self, dims, dtype="float32", *, constant=0.5, scale=1.0, between=None):
        """Return a new input or, with the probability `constant` if its sizes are fixed, a constant."""

        def data(case):
            shape = [size[case] if isinstance(size, tuple) else size for size in dims]
            if np.prod(shape) > 8 * self.most_elements:
                raise Refused
            if not dtype.startswith("float"):
                return self.random.randint(*between or (0, 2 if dtype == "bool" else 9), shape).astype(dtype)
            numbers = self.random.uniform(*between, shape) if between else self._normals(shape)
            return np.asarray(numbers * scale, dtype)

        if tuple not in map(type, dims) and self.chance(constant):
            arrays = [data(0)] * len(self.cases)
            tensor = Tensor(self.builder.constant(arrays[0]), _undisturbed(arrays))
            self.constants[tensor] = arrays[0]
            return tensor
        layout = self.pick("plain", "plain", "plain", "last", "any", "gaps", "reversed")
        order = self.random.permutation(len(dims))
        arrays = [_laid_out(data(case), layout, order) for case in self.cases]
        shape = tuple(unknown() if self.is_open or isinstance(size, tuple) else size for size in dims)
        tensor = Tensor(self.builder.argument(TensorType(shape, np.dtype(dtype))), _undisturbed(arrays))
        self.feeds[tensor] = arrays
        return tensor

    def add(self, function, *operands, exact=False, cancels=False, jumps=False, kinked=False):
        """Append `function(*operands)` and return its first result, or raise Refused.

        An `exact` step does not round, and one that `cancels` rounds terms of about 1 even where its result
        is smaller. One that `jumps` is discontinuous, as is a `kinked` one's gradient.
        """
        nodes = self.builder.block.nodes
        count = len(nodes)
        try:
            with self.builder.active():
                values = listed(function(*(operand.value for operand in operands)))
            for value, like in zip(values, operands[:1] * len(values), strict=True):
                value.type = value.type or self._blank_type(like)  # a loop does not say what it gives
            noise = 0 if exact else max(NOISE.get(value.dtype.name, 0) for value in values)
            step = Step(function, operands, [], noise, cancels)
            with setting(YULOH_DEBUG="reference"):
                runs = [self._runs(step, case, jumps, kinked) for case in self.cases]
            for index, value in enumerate(values):
                step.results.append(Tensor(value, [[run[index] for run in case] for case in runs]))
                self._check_is_telling(step.results[-1])
        except (Refused, Undecided, ValueError, TypeError) as error:
            del nodes[count:]
            raise Refused(error) from None
        for operand in operands:
            operand.is_read = True
        self.steps.append(step)
        self.tensors += step.results
        return step.results[0]

    def _blank_type(self, like):
        return TensorType(tuple(unknown() for _ in like.dims), like.value.dtype)

    def _runs(self, step, case, jumps, kinked):
        def run(arrays, noise=0):
            return [result.data for result in self.apply(step, map(EagerTensor, arrays), noise)]

        truths, *trials = zip(*(operand.runs[case] for operand in step.operands), strict=True)
        results = run(truths)
        if max(result.size for result in results) > self.most_elements:
            raise Refused
        if jumps:
            self._check_is_steady(step, case, run, 0)
        elif kinked and self.is_differentiated:
            weights = self._normals(results[0].shape)
            self._check_is_steady(step, case, lambda arrays: self._slopes(step, arrays, weights), 1e-2)
        return [results, *(run(trial, 0 if jumps else step.noise) for trial in trials)]

    def apply(self, step, operands, noise):
        """Run a step in float64, with its operands and results disturbed by a share `noise` of themselves."""

        def disturbed(x, cancels=False):
            if not noise or x.dtype != "float64":
                return x
            shares = np.asarray(noise * self._normals(x.shape))
            return x + np.asarray(shares * (np.abs(x.data) + cancels))

        results = step.plainly(map(disturbed, operands))
        return [
            disturbed(ops.cast(x, "float64") if x.dtype == "float32" else x, step.cancels) for x in results
        ]

    def _slopes(self, step, arrays, weights):
        operands = [EagerTensor(data, needs_grad=data.dtype == "float64") for data in arrays]
        result = self.apply(step, operands, 0)[0]
        wanted = [operand for operand in operands if operand.needs_grad]
        slopes = gradients([result], wanted, [EagerTensor(weights)]) if result.needs_grad else []
        return [slope.data for slope in slopes if slope is not None]

    def _check_is_steady(self, step, case, outcome, allowed):
        """Refuse a step whose outcome changes when its operands move, either way, by their tolerances."""
        truths = [operand.runs[case][0] for operand in step.operands]
        expected = outcome(truths)
        for _ in range(TRIALS):
            shifts = [
                (operand.tolerances[case] + MARGIN * step.noise * np.abs(truth)) * self._normals(truth.shape)
                for operand, truth in zip(step.operands, truths, strict=True)
            ]
            for sign in (1, -1):
                moved = [
                    np.asarray(truth + sign * shift) if truth.dtype == "float64" else truth
                    for truth, shift in zip(truths, shifts, strict=True)
                ]
                for got, wanted in zip(outcome(moved), expected, strict=True):
                    if not np.allclose(got, wanted, rtol=allowed, atol=allowed * 1e-3):
                        raise Refused

    def _check_is_telling(self, tensor):
        for (truth, *_), tolerance in zip(tensor.runs, tensor.tolerances, strict=True):
            sizes = np.abs(truth.astype("float64"))
            largest, smallest = sizes.max(initial=0), sizes.min(initial=1, where=sizes > 0)
            if not (largest < 1e5 and smallest > 1e-25 and tolerance <= WIDEST * largest):
                raise Refused

    def _normals(self, shape):
        size = int(np.prod(shape))
        if size > _NORMALS.size // 2:
            return self.random.standard_normal(shape)
        start = self.random.randint(_NORMALS.size - size)
        return _NORMALS[start : start + size].reshape(shape)

    def replay(self, inputs, run_step):
        """Return the outputs, given other tensors for the inputs and then the constants."""
        known = dict(zip([*self.feeds, *self.constants], inputs, strict=True))
        for step in self.steps:
            results = run_step(step, [known[operand] for operand in step.operands])
            known.update(zip(step.results, results, strict=True))
        return [known[tensor] for tensor in self.outputs]

    def true_gradients(self, case, out_grads):
        """Return the gradient of each input with its tolerance, or None. `out_grads` is by output number.

        Each step's gradients are disturbed too. A norm rounds a mean and subtracts it from every element, so
        part of that disturbance is shared, and means inside ops get one of their own. A last trial is the
        reference in float32, for what cancels inside a gradient, such as a saturated softmax's.
        """

        def rounded_mean(*args, mean=ops.mean, **options):
            result = mean(*args, **options)
            return result * np.asarray(1 + NOISE["float32"] * self._normals(result.shape))

        def blur(grad):
            sizes = np.abs(grad.numpy())
            shared = self.random.standard_normal() * sizes.sum() / max(sizes.size, 1)
            return wrap(
                grad._value + np.asarray(NOISE["float32"] * (sizes * self._normals(sizes.shape) + shared))
            )

        def blurred(x):
            if x.needs_grad:
                wrap(x := ops.assign(x)).register_hook(blur)
            return x

        def disturbed(step, operands):
            return [*map(blurred, self.apply(step, map(blurred, operands), step.noise))]

        def run(run_step, convert=widened):
            feeds = [convert(arrays[case]) for arrays in self.feeds.values()]
            inputs = [EagerTensor(data, needs_grad=data.dtype.kind == "f") for data in feeds]
            constants = [EagerTensor(convert(data)) for data in self.constants.values()]
            outputs, wanted = self.replay(inputs + constants, run_step), [x for x in inputs if x.needs_grad]
            weights = [EagerTensor(convert(data)) for data in out_grads.values()]
            found = gradients([outputs[index] for index in out_grads], wanted, weights)
            by_input = dict(zip(map(id, wanted), found, strict=True))
            return [by_input.get(id(x)) for x in inputs]

        with setting(YULOH_DEBUG="reference"):
            truth = run(lambda step, operands: self.apply(step, operands, 0))
            with mock.patch.object(ops, "mean", rounded_mean):
                trials = [run(disturbed) for _ in range(TRIALS)]
            trials.append(run(Step.plainly, np.asarray))
        runs = zip(truth, *trials, strict=True)
        return [
            None if grads[0] is None else (grads[0].data, tolerance_of(*(grad.data for grad in grads)))
            for grads in runs
        ]


def _undisturbed(arrays):
    return [[np.array(widened(data), order="C")] * (1 + TRIALS) for data in arrays]


def _laid_out(data, layout, order):
    if not data.ndim or layout == "plain":
        return data
    if layout == "gaps":
        return np.concatenate([data[..., :1]] * 3 + [data], -1)[..., 3:] if data.size else data
    if layout == "reversed":
        return np.flip(data, order[0])
    return with_layout(data, [0, *range(2, data.ndim), 1] if layout == "last" and data.ndim > 2 else order)
