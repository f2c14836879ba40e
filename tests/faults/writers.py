"""Everything that writes a user's files. Each saves a number into all of its files, and reads them back.

Where the formats or the files of a set can change, they do so between odd and even numbers.
"""

import contextlib
import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import yuloh
from tests.support import commands
from yuloh import distributed, static
from yuloh._engine.formats import load_model, locate
from yuloh._engine.runtime import Session

SIZE = 3000  # elements, which is more than a stream's buffer holds
SPEC = [static.InputSpec([1], "float32", "x")]


class Writer(NamedTuple):
    save: Callable
    read: Callable

    def number_in(self, folder):
        numbers = {float(number) for part in self.read(folder) for number in np.unique(np.asarray(part))}
        assert len(numbers) == 1, f"{folder} has a mixed set: {numbers}"
        return int(numbers.pop())


class Net(yuloh.nn.Layer):
    """The program holds the number as well as the weights."""

    def __init__(self, number):
        super().__init__()
        self.number = float(number)
        self.a, self.b = (self.create_parameter([SIZE], yuloh.ParamAttr(name)) for name in "ab")
        for weight in (self.a, self.b):
            weight.set_value(np.full(SIZE, number, "float32"))

    def forward(self, x):
        return yuloh.concat([x * self.number, x * self.a, x * self.b])


class TwoMethods(Net):
    @yuloh.jit.to_static(input_spec=SPEC)
    def forward(self, x):
        return x * self.a

    @yuloh.jit.to_static(input_spec=SPEC)
    def other(self, x):
        return x * self.b


def state(number):
    return {key: yuloh.to_tensor(np.full(SIZE, number, "float32")) for key in "ab"}


def checkpoint(save, **options):
    return Writer(
        lambda folder, number: save(state(number), folder / "net.pdparams", **options),
        lambda folder: yuloh.load(folder / "net.pdparams").values(),
    )


def trainer(number):
    """The loss scaler's file comes and goes. Before a load, the number is 0."""
    net = Net(number)
    schedule = yuloh.optimizer.lr.StepDecay(0.1, 10)
    schedule.last_epoch = number
    model = yuloh.Model(net)
    model.prepare(yuloh.optimizer.SGD(schedule, parameters=net.parameters()))
    if number % 2 or not number:
        model._scaler = Scaler(number)
    return model, schedule


class Scaler:
    """A real one is switched off on a CPU."""

    def __init__(self, number):
        self.numbers = [number] if number else []

    def is_enable(self):
        return True

    def state_dict(self):
        return {"numbers": self.numbers}

    def load_state_dict(self, state):
        self.numbers = state["numbers"]


def read_trainer(folder):
    model, schedule = trainer(0)
    model.load(str(folder / "net"))
    assert len(model._scaler.numbers) == schedule.last_epoch % 2
    return [*model.parameters(), schedule.last_epoch, model._scaler.numbers]


@contextlib.contextmanager
def program(number):
    yuloh.enable_static()
    try:
        main, startup = static.Program(), static.Program()
        with static.scope_guard(static.Scope()), static.program_guard(main, startup):
            x, filled = static.data("x", [1]), yuloh.nn.initializer.Constant(number)
            weight = static.create_parameter([SIZE], "float32", "a", default_initializer=filled)
            other = static.create_global_var([SIZE], number, "float32", persistable=True, name="b")
            out = yuloh.concat([x * float(number), x * weight, x * other])
            static.Executor().run(startup)
            yield main, x, out
    finally:
        yuloh.disable_static()


def save_static(folder, number):
    with program(number) as (main, _, _):
        static.save(main, str(folder / "net"))


def read_static(folder):
    arrays = static.load_program_state(str(folder / "net"))
    return arrays["a"], arrays["b"]


def save_inference_model(folder, number):
    with program(number) as (main, x, out):
        static.save_inference_model(str(folder / "net"), x, out, static.Executor(), program=main)


def read_model(folder):
    return Session(load_model(*locate(folder / "net")), reference=True).run([np.ones(1, "float32")])


def read_methods(folder):
    layer = yuloh.jit.load(folder / "net")
    return layer(yuloh.ones([1])), layer.other(yuloh.ones([1]))


def export(layer, folder, number, spec=None):
    yuloh.jit.save(layer(number), folder / "net", spec, format="json" if number % 2 else "pdmodel")


@functools.cache
def _sources():
    return tempfile.TemporaryDirectory(prefix="yuloh-test-")


@functools.cache
def source(number):
    yuloh.jit.save(Net(number), prefix := Path(_sources().name, str(number)), SPEC)
    np.save(prefix.with_name("x.npy"), np.ones(1, "float32"))
    return prefix


def command(name, number, *arguments):
    """Fail as the other writers do."""
    try:
        commands.command(name, source(number), *arguments)
    except ValueError as error:
        raise OSError(str(error)) from None


def convert_to_1(folder, number):
    command("convert", number, "--to", 1, "-o", folder / "net", *["--separate-params"][: number % 2])


def read_onnx(folder):
    import onnx

    arrays = [*map(onnx.numpy_helper.to_array, onnx.load(folder / "net.onnx").graph.initializer)]
    assert [array.size for array in arrays].count(SIZE)
    return [array for array in arrays if array.size == SIZE]


def read_outputs(folder):
    with np.load(folder / "out.npz") as arrays:
        return [*arrays.values()]


def read_distributed(folder):
    distributed.load_state_dict(loaded := state(0), folder)
    return loaded.values()


def read_sound(folder):
    samples, _ = yuloh.audio.load(folder / "sound.wav", normalize=False)
    assert samples.shape == [1, SIZE]
    return [samples]


WRITERS = {
    "save": checkpoint(yuloh.save),
    "async_save": checkpoint(yuloh.async_save),
    "safetensors": checkpoint(yuloh.save, safetensors=True),
    "Model.save": Writer(lambda folder, number: trainer(number)[0].save(str(folder / "net")), read_trainer),
    "static.save": Writer(save_static, read_static),
    "save_inference_model": Writer(save_inference_model, read_model),
    "jit.save": Writer(functools.partial(export, Net, spec=SPEC), read_model),
    "jit.save-weights": Writer(
        functools.partial(export, Net, spec=SPEC), lambda folder: yuloh.load(folder / "net").values()
    ),
    "jit.save-methods": Writer(functools.partial(export, TwoMethods), read_methods),
    "convert": Writer(
        lambda folder, number: command("convert", number, "--to", 2 + number % 2, "-o", folder / "net"),
        read_model,
    ),
    "convert-1": Writer(convert_to_1, read_model),
    "onnx.export": Writer(
        lambda folder, number: yuloh.onnx.export(Net(number), folder / "net", SPEC), read_onnx
    ),
    "export": Writer(
        lambda folder, number: command("export", number, "--to", "onnx", "-o", folder / "net.onnx"), read_onnx
    ),
    "run": Writer(
        lambda folder, number: command(
            "run", number, "-i", source(number).with_name("x.npy"), "-o", folder / "out.npz"
        ),
        read_outputs,
    ),
    "save_state_dict": Writer(
        lambda folder, number: distributed.save_state_dict(state(number), folder, unique_id=0),
        read_distributed,
    ),
    "audio.save": Writer(
        lambda folder, number: yuloh.audio.save(
            folder / "sound.wav", np.full((1, SIZE), number, "int16"), 8000
        ),
        read_sound,
    ),
}


def leftovers(folder):
    return [path.name for path in folder.rglob(".yuloh-*")]
