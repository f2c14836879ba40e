"""Small programs against the public API, whose results under real Paddle are recorded.

A case is a function in `cases/<family>.py` whose name starts with `case_`. It takes the `paddle` module and a
`Make` for seeded arrays, and returns tensors, arrays and plain values, in any nesting.
"""

import importlib
import inspect
import pkgutil
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.api import cases
from tests.support.records import digest
from yuloh._engine.ops.sampling import Make


def tolerance(value, reason):
    def mark(function):
        function.tolerance = value
        return function

    return mark


def outcome(function, *args, **named):
    """Return what a call gives, or the name of the built-in exception class that it raises."""
    try:
        return function(*args, **named)
    except Exception as error:
        return (
            "raises " + next(base for base in type(error).__mro__ if base.__module__ == "builtins").__name__
        )


def with_warnings(function, *args, **named):
    """Return a call's result, and how many warnings it gave."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return function(*args, **named), len(caught)


def parameters_of(function):
    return [
        [name, item.kind.name, repr(item.default) if not callable(item.default) else item.default.__name__]
        for name, item in inspect.signature(function).parameters.items()
    ]


@dataclass
class Case:
    family: str
    function: object

    def __str__(self):
        return f"{self.family}-{self.function.__name__.removeprefix('case_')}"

    @property
    def records_file(self):
        return Path(__file__).parent / "records" / f"{self.family}.xz"

    @property
    def digest(self):
        return digest("".join(filter(str.isalnum, inspect.getsource(self.function))))

    def run(self, paddle):
        with paddle.utils.unique_name.guard():
            return _plain(paddle, self.function(paddle, Make(str(self))))


def _plain(paddle, value):
    if isinstance(value, paddle.Tensor):
        is_bits = value.dtype == paddle.bfloat16
        data = np.array(value.numpy(), order="C")
        return {"tensor": data.view("bfloat16") if is_bits else data, "stop_gradient": value.stop_gradient}
    if isinstance(value, dict):
        return {"keys": [*map(str, value)], "values": _plain(paddle, list(value.values()))}
    if isinstance(value, list | tuple):
        return [_plain(paddle, item) for item in value]
    if isinstance(value, np.ndarray | np.generic | complex):
        return np.array(value, order="C")
    return value if value is None or type(value) in (bool, int, float, str) else str(value)


def all_cases(families=()):
    names = families or [module.name for module in pkgutil.iter_modules(cases.__path__)]
    modules = {name: importlib.import_module(f"{cases.__name__}.{name}") for name in names}
    return [
        Case(family, function)
        for family, module in modules.items()
        for name, function in vars(module).items()
        if name.startswith("case_")
    ]
