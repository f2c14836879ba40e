"""Taking from a program the part that a run, a test clone or a saved model needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .._engine.ir import Block, Node, Value
from ._actions import GRADIENTS, STORE, UPDATE
from ._recorder import Recorder, declarations


def needed(
    nodes: Sequence[Node], results: Sequence[Value], is_wanted: Callable[[Node], bool] = lambda node: False
) -> list[Node]:
    """Return the nodes that are wanted for their own sake, and those that they or the results need."""
    live, kept = set(results), []
    for node in reversed(nodes):
        if is_wanted(node) or not live.isdisjoint(node.outputs):
            live.update(node.reads())
            kept.append(node)
    return kept[::-1]


def in_test_mode(node: Node) -> Node:
    """Return the node as it is for inference. Its results stay the same values."""
    blocks = tuple(Block(old.args, [*map(in_test_mode, old.nodes)], old.results) for old in node.blocks)
    changes = {"is_test": True, "trainable_statistics": False} if "is_test" in node.args else {}
    if not blocks and not changes:
        return node
    return Node(
        node.op, {name: changes.get(name, arg) for name, arg in node.args.items()}, node.results, blocks
    )


def strip_training(recorder: Recorder) -> None:
    """Remove the optimizers' steps and what only they need, and stop moving running statistics."""

    def is_training(load: Value, value: Value) -> bool:
        declaration = declarations.get(recorder.stored[load]._value)
        is_statistic = value.producer is not None and value.producer.op.name == "batch_norm"
        return is_statistic or (declaration is not None and declaration.is_training_state)

    recorder.forget_stores([load for load, value in recorder.stores().items() if is_training(load, value)])
    stepped = {grad for node in recorder.body.nodes if node.op is UPDATE for grad in node.args["task"].grads}
    dropped: set[Value] = set()
    kept = []
    for node in recorder.body.nodes:
        is_dropped = node.op is UPDATE or (node.op is GRADIENTS and not stepped.isdisjoint(node.outputs))
        is_dropped |= node.op is STORE and is_training(*node.args["values"])
        if is_dropped or not dropped.isdisjoint(node.reads()):
            dropped.update(node.outputs)
        else:
            kept.append(in_test_mode(node))
    recorder.body.nodes = kept
    recorder.forget_stores([load for load, value in recorder.stores().items() if value in dropped])


def defined_in(recorder: Recorder) -> set[Value]:
    return {*recorder.feeds.values(), *recorder.stored, *(v for n in recorder.body.nodes for v in n.outputs)}
