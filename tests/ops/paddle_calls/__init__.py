"""How to ask real Paddle for an op, where `_C_ops.<name>(*arguments)` is not the way.

A module per family registers functions with `@calls("name")`. Each takes the `paddle` module and the op's
arguments by name, with tensors for inputs, and returns what the op returns.
"""

import functools
import importlib
import pkgutil

from yuloh._engine.ir.schema import Kind

CALLS = {}


def calls(*names):
    def register(function):
        CALLS.update(dict.fromkeys(names, function))
        return function

    return register


@functools.cache
def _register_all():
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)


def call(paddle, op, args):
    """Return what Paddle gives for an op. The inputs in `args` are already its tensors."""
    _register_all()
    for name, value in args.items():
        if isinstance(value, tuple):
            args[name] = list(value)
        elif op.parameters[name].kind is Kind.DTYPE and value is not None:
            args[name] = getattr(paddle, value.name)
    if op.name in CALLS:
        return CALLS[op.name](paddle, **args)
    return getattr(paddle._C_ops, op.name)(*args.values())
