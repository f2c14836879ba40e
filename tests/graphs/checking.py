"""Runs a seed's program on the tuned path, with and without guards, and on the reference path."""

import contextlib
from collections import Counter
from unittest import mock

import numpy as np

import yuloh as paddle
from tests.graphs.drawing import draw
from tests.graphs.program import Step, setting
from tests.kernels.drawing import VECTORS
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.cpu.guarded import GuardedPlan
from yuloh._engine.runtime.cpu.planner import Launch
from yuloh.tensor._tensor import wrap

REFERENCE_SLACK = 8  # NumPy adds along most axes one term at a time, so its long sums are less accurate


class Findings:
    """What one graph exercised, and how near it came to its tolerances."""

    def __init__(self):
        self.reached = set()  # the names of kernels, and of the other kinds of step
        self.ops = Counter()
        self.nearest = 0.0  # the tuned path's error, as a share of the tolerance
        self.widths = []  # each output's tolerance, as a share of its largest element

    def judge(self, what, got, truth, tolerance, dtype, slack=1):
        assert (got.shape, got.dtype.name) == (truth.shape, dtype), f"{what} is {got.dtype}{got.shape}"
        errors = np.abs(got.astype("float64") - truth.astype("float64"))
        wrong = ~(errors <= slack * tolerance)
        assert not wrong.any(), (
            f"{what} is out by {errors.max():.3g}, and {slack * tolerance:.3g} is allowed: {wrong.sum()} of "
            f"{wrong.size} elements, first at {np.argwhere(wrong)[0].tolist()}"
        )
        if slack == 1 and tolerance:
            self.nearest = max(self.nearest, errors.max() / tolerance)


def check(seed):
    """Raise an AssertionError if any path's result is not the truth, to within rounding."""
    (program, theme), findings = draw(seed), Findings()
    graph = program.graph()
    findings.ops.update(node.op.name for node in graph.body.walk())
    lanes, registers = program.pick(*[(host().lanes, host().registers)] * 4, *VECTORS)
    target, threads = host()._replace(lanes=lanes, registers=registers), program.pick(1, 2)
    with _noting(findings.reached):
        for path in ("reference", "guard", "tuned"):
            with setting(YULOH_DEBUG="" if path == "tuned" else path, YULOH_NUM_THREADS=str(threads)):
                what = f"seed {seed} ({theme}, {lanes} lanes, {threads} threads), {path} path"
                if program.is_differentiated and path != "reference":
                    _check_backward(program, findings, what)
                else:
                    session = Session(graph, backend=CpuBackend(threads, target))
                    _check_forward(program, session, findings, what, REFERENCE_SLACK ** (path == "reference"))
    findings.widths = [
        tolerance / np.abs(truth).max()
        for tensor in program.outputs
        for (truth, *_), tolerance in zip(tensor.runs, tensor.tolerances, strict=True)
        if tolerance
    ]
    return findings


def _check_forward(program, session, findings, what, slack):
    """Judge results only after the last run, which must not have changed them. The first case comes twice."""
    cases = [*program.cases, 0]
    results = [session.run([arrays[case] for arrays in program.feeds.values()]) for case in cases]
    for case, outputs in zip(cases, results, strict=True):
        _check_outputs(program, case, outputs, findings, what, slack)
        for tensor, arrays in program.feeds.items():
            assert (arrays[case] == tensor.runs[case][0]).all(), f"{what}: an input was written to"


def _check_outputs(program, case, outputs, findings, what, slack=1):
    for index, (got, tensor) in enumerate(zip(outputs, program.outputs, strict=True)):
        expected = tensor.runs[case][0], tensor.tolerances[case], tensor.dtype
        findings.judge(f"{what}, case {case}: output {index}", np.asarray(got), *expected, slack)


def _check_backward(program, findings, what):
    constants = [*map(paddle.to_tensor, program.constants.values())]

    @paddle.jit.not_to_static
    def replay(inputs):
        operands = [tensor._value for tensor in (*inputs, *constants)]
        return [*map(wrap, program.replay(operands, Step.plainly))]

    def forward(*inputs):
        return replay(inputs)

    inputs = [
        paddle.to_tensor(arrays[0], stop_gradient=arrays[0].dtype.kind != "f")
        for arrays in program.feeds.values()
    ]
    outputs = paddle.jit.to_static(forward, full_graph=True)(*inputs)
    _check_outputs(program, 0, [output.numpy() for output in outputs], findings, what)
    out_grads = {
        index: np.asarray(program.random.standard_normal(output.shape), tensor.dtype)
        for index, (output, tensor) in enumerate(zip(outputs, program.outputs, strict=True))
        if not output.stop_gradient
    }
    if not out_grads:
        return
    paddle.autograd.backward(
        [outputs[index] for index in out_grads], [*map(paddle.to_tensor, out_grads.values())]
    )
    truths = program.true_gradients(0, out_grads)
    for index, (x, tensor, truth) in enumerate(zip(inputs, program.feeds, truths, strict=True)):
        if truth is None:
            assert x.grad is None or not x.grad.numpy().any(), f"{what}: input {index} has a gradient"
        else:
            findings.judge(f"{what}: the gradient of input {index}", x.grad.numpy(), *truth, tensor.dtype)
            findings.reached.add("Backward")


@contextlib.contextmanager
def _noting(reached):
    """Note the steps that guarded plans run."""
    run_in = GuardedPlan._run_in

    def noted(plan, memories):
        reached.update(
            step.kernel.name if type(step) is Launch else type(step).__name__ for step in plan._planned
        )
        run_in(plan, memories)

    with mock.patch.object(GuardedPlan, "_run_in", noted):
        yield
