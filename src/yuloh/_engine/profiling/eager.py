"""Probes for eager ops and the backward pass."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

from ..eager import EAGER, EagerTensor
from ..eager.backward import _Walk
from ..eager.calls import Call
from ..eager.dispatch import Eager
from ..eager.tape import Record
from ..runtime.costs import flops_of
from . import events
from .events import Event, Probe
from .work import shapes_text

OPERATOR, BACKWARD = "Operator", "Backward"
NO_SHORTCUTS = Probe(Eager, "takes_shortcuts", lambda _: False, EAGER.forget_shortcuts)


def probes(*, with_shapes: bool, with_flops: bool) -> list[Probe]:
    def time_ops(run: Callable[..., Any]) -> Callable[..., Any]:
        def timed(mode: Eager, call: Call, inputs: list[EagerTensor]) -> Any:
            if mode is not EAGER:  # the parts of a host step
                return run(mode, call, inputs)
            start = perf_counter_ns()
            results = run(mode, call, inputs)
            end, op = perf_counter_ns(), call.op
            shapes = shapes_text(call.input_types) if with_shapes else ""
            flops = flops_of(op, call.arguments(iter(inputs)), results) if with_flops else 0
            events.add([Event(op.name, OPERATOR, start, end, events.thread_id(), None, shapes, flops)])
            return results

        return timed

    kinds = [kind for kind in Record.__subclasses__() if "backward" in vars(kind)]
    return [
        Probe(Eager, "_run", time_ops),
        NO_SHORTCUTS,
        events.span(_Walk, "run", BACKWARD, lambda *_: "backward"),
        *(
            events.span(kind, "backward", OPERATOR, lambda record, *_: f"{record.name}_grad")
            for kind in kinds
        ),
    ]
