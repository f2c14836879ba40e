"""The public names as a whole: their parameters and stubs, and the errors for those we lack."""

import enum
import importlib
import subprocess
import sys

import pytest

import yuloh
from tests.api.coverage import ABSENT, agrees, names
from tests.api.generated import ROOT
from yuloh._absent import table
from yuloh._compat.alias import aliased_environment

_BITWISE = [
    f"{owner}bitwise_{op}_" for owner in ("", "Tensor.") for op in ("and", "or", "xor", "not", "invert")
]
DIFFERENT = {
    **dict.fromkeys(_BITWISE, "`out` comes before `name`, as in the functions that are not in place"),
    **dict.fromkeys(
        [f"DataParallel.{name}" for name in ("state_dict", "set_state_dict", "set_dict", "load_dict")],
        "any arguments go to the inner layer, which may have parameters of its own",
    ),
    **dict.fromkeys(
        ["device_guard", "device.device_guard", "cuda.stream", "device.cuda.stream_guard"],
        "the argument is optional, as it is under Paddle's other names for the function",
    ),
    "callbacks.WandbCallback.on_epoch_begin": "`epoch` is optional, as it is for VisualDL",
    "check_shape": "the defaults name Tensor where Paddle's name its two classes of variable",
    "finfo": "`dtype` is optional, since it may be given as `type`",
    "jit.TranslatedLayer": "`persistable_vars` is optional",
    "static.Variable": "it serves only `isinstance`, since variables are Tensors",
}


def test_parameters_and_defaults_are_paddles():
    different = {
        str(name).removeprefix("paddle."): (name.ours, name.theirs)
        for name in names()
        if name.item is not ABSENT and not name.refuses and not agrees(name.ours, name.theirs)
        if not isinstance(name.item, enum.EnumMeta)  # its parameters are Python's, and change with it
    }
    assert {name: found for name, found in different.items() if name not in DIFFERENT} == {}
    assert DIFFERENT.keys() - different.keys() == set()


@pytest.mark.parametrize(
    "ours", [["y", "x=1", "*k=2"], ["x", "y=2", "*k=2"], ["x", "y=1"], ["x", "y=1", "z", "*k=2"]]
)
def test_the_comparison_sees_differences(ours):
    assert agrees(["x", "y=1", "z=0", "*k=2"], ["x", "y=1", "*k=2"])
    assert not agrees(ours, ["x", "y=1", "*k=2"])


def test_generated_files_are_fresh():
    # In a process of its own, where no test has patched Tensor.
    command = [sys.executable, "-m", "tests.api.generated", "--check"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("path", table.NAMES, ids=lambda path: path or "paddle")
def test_a_name_that_only_paddle_has_says_so(path):
    module = importlib.import_module(f"yuloh.{path}".rstrip("."))
    for name in table.NAMES[path].split():
        with pytest.raises(
            AttributeError, match=rf"Paddle 3\.3\.1 has paddle\S*\.{name}, but yuloh does not"
        ):
            getattr(module, name)
    with pytest.raises(ImportError, match=f"{name}, but yuloh does not"):
        exec(f"from {module.__name__} import {name}")
    with pytest.raises(AttributeError, match="has no attribute 'misspelt'"):
        _ = module.misspelt
    with pytest.raises(ImportError, match="cannot import name 'misspelt'"):
        exec(f"from {module.__name__} import misspelt")


IMPORTS = """
import importlib.util, sys
import paddle

assert "yuloh._absent.table" not in sys.modules
assert importlib.util.find_spec("paddle.cost_model") is None
for name in ("cost_model.cost_model", "misspelt"):
    try:
        exec(f"import paddle.{name}")
    except ModuleNotFoundError as error:
        print(error.name, error)
"""


def test_a_module_that_only_paddle_has_says_so():
    with pytest.raises(AttributeError, match=r"has the module paddle\.cost_model, but yuloh does not"):
        _ = yuloh.cost_model
    run = subprocess.run(
        [sys.executable, "-c", IMPORTS], env=aliased_environment(), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    absent, misspelt = run.stdout.splitlines()
    assert absent.startswith("paddle.cost_model Paddle 3.3.1 has the module paddle.cost_model, but yuloh")
    assert misspelt == "paddle.misspelt No module named 'paddle.misspelt'"
