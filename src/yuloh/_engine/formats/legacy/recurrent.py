"""Recurrent layers on padded batches. Those that read a LoD are in `sequences`."""

from __future__ import annotations

import numpy as np

from ...base import dtypes
from ...ir import Value
from .control_flow import sub_block
from .scope import Binding, Scope
from .table import Call, ops, rule


@rule("rnn", outputs="Out State")
def rnn(call: Call) -> tuple[Value, list[Value]]:
    results = call.apply(
        ops.rnn,
        *(call.input("Input"), call.inputs("PreState"), call.inputs("WeightList")),
        call.optional("SequenceLength"),
        dropout_prob=call.attr("dropout_prob", 0.0),
        is_bidirec=call.attr("is_bidirec", False),
        input_size=call.attr("input_size", 10),
        hidden_size=call.attr("hidden_size", 100),
        num_layers=call.attr("num_layers", 1),
        mode=call.attr("mode", "RNN_TANH"),
        seed=call.attr("seed", 0),
        is_test=call.attr("is_test", False),
        counts=(call.count("State"),),
    )
    named = dict(zip(ops.rnn.output_names, results, strict=True))
    return named["out"], named["state"]


@rule("recurrent", outputs="outputs")
def recurrent(call: Call) -> list[Value]:
    """StaticRNN. In its block, the name of an input or output stands for one step of it."""
    call.ignore("parameters")
    block, sequences, states = sub_block(call), call.inputs("inputs"), call.inputs("initial_states")
    outputs, backwards = call.output_names["outputs"], call.attr("reverse", False)
    steps = ops.cast(ops.slice(ops.shape(sequences[0]), (0,), (0,), (1,), (), (0,)), dtypes.INT64)

    def body(step: Value, *values: Value) -> list[Value]:
        following = ops.add(step, np.array(1, np.int64))
        time = ops.subtract(steps, following) if backwards else step
        scope = Scope(block, call.scope)
        for name, sequence in zip(call.input_names["inputs"], sequences, strict=True):
            scope.bindings[name] = Binding(ops.gather(sequence, time))
        scope.bindings.update(
            zip(call.attr("ex_states", ()), map(Binding, values[: len(states)]), strict=True)
        )
        call.translator.translate_block(scope)
        pairs = zip(values[len(states) :], outputs, strict=True)
        arrays = [ops.array_write(array, scope.read(name).value, time) for array, name in pairs]
        new_states = [scope.read(name).value for name in call.attr("states", ())]
        return [ops.less_than(following, steps), following, *new_states, *arrays]

    if len(call.attr("states", ())) != len(states):
        call.refuse("more or fewer states than initial states")
    first = call.constant(np.array(0, np.int64))
    start = [first, *states, *(ops.create_array() for _ in outputs)]
    arrays = call.builder.loop(ops.less_than(first, steps), start, body)[1 + len(states) :]
    return [ops.array_to_tensor(array, 0, True)[0] for array in arrays]
