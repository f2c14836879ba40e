"""The surface of `to_static`: how it is applied, what its cache tells apart, and how it fails."""

import copy
import inspect
import pickle

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.twins import agree, tensor, twins
from yuloh import nn
from yuloh.jit import to_static
from yuloh.static import InputSpec


class Base(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 2)

    @to_static
    def forward(self, x):
        return self.linear(x)


class Child(Base):
    @to_static(input_spec=[InputSpec([None, 3])], full_graph=True)
    def forward(self, x):
        return super().forward(x) + 0


@to_static
def double(x, factor=2):
    """Twice."""
    return x * factor


def test_a_function_keeps_its_looks():
    assert (double.__name__, double.__doc__) == ("double", "Twice.")
    assert list(inspect.signature(double).parameters) == ["x", "factor"]
    assert "x * factor" in double.code
    assert pickle.loads(pickle.dumps(double)) is double


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
@pytest.mark.parametrize("make", [Child, lambda: to_static(Base()), lambda: to_static(nn.Linear(3, 2))])
def test_a_copy_uses_its_own_weights(make, duplicate):
    net, x = make(), tensor(2, 3)
    before = net(x).numpy()
    twin = duplicate(net)
    for param in twin.parameters():
        param.set_value(paddle.zeros_like(param))
    assert not twin(x).numpy().any()
    assert twin.forward.get_traced_count() == 1
    np.testing.assert_array_equal(net(x).numpy(), before)


@twins(captures=9)
def test_python_arguments(static):
    function, x = static(lambda x, k: x * (k[0] if isinstance(k, list) else k)), paddle.to_tensor([1, 2])
    items = [2]
    for k in (1, 1.0, True, 0.0, -0.0, 1, np.float64(1), items, [2]):
        yield function(x, k)
    items[0] = 3
    yield function(x, items), function(x, k=items)


@twins(captures=5)
def test_modes_and_tensor_types(static):
    function = static(lambda x: (x * 2, paddle.ones([1])))
    yield function(tensor(2)), function(tensor(2).astype("float64"))
    yield function(tensor(2, grad=True))[0].stop_gradient
    with paddle.no_grad():
        yield function(tensor(2, grad=True))[0].stop_gradient
    paddle.set_default_dtype("float64")
    try:
        yield function(tensor(2).astype("float32"))
    finally:
        paddle.set_default_dtype("float32")


def test_auto_cast_around_the_call(monkeypatch):
    monkeypatch.setenv("YULOH_CPU_AMP", "1")
    net, x = to_static(nn.Linear(3, 2)), tensor(2, 3)
    with paddle.amp.auto_cast(dtype="bfloat16"):
        assert net(x).dtype == paddle.bfloat16
    assert net(x).dtype == paddle.float32


@pytest.mark.parametrize(("spec", "captures"), [([InputSpec([None, 3]), InputSpec([None, 2])], 1), (None, 4)])
def test_open_sizes(spec, captures):
    def program(static):
        net = nn.Linear(3, 2)
        function = static(lambda x, y: (((net(x) - y) ** 2).sum() / x.shape[0], x.shape), input_spec=spec)
        for size in (2, 5, 3, 4, 1, 7):
            loss, shape = function(tensor(size, 3), y=tensor(size, 2))
            loss.backward()
            yield loss, shape, net.weight.grad

    agree(program, captures=captures)


@pytest.mark.parametrize(
    "body",
    [
        lambda x: x * {1: 5.0}.get(x.shape[0], 2.0),
        lambda x: x * len(f"{x.shape[0]}"),
        lambda x: x * float(np.sqrt(x.shape[0])),
        lambda x: x.squeeze(),
        lambda x: x.squeeze(0),
    ],
)
def test_sizes_that_cannot_stay_open(body):
    def program(static):
        function = static(body, input_spec=[InputSpec([None, 3])])
        yield [function(tensor(size, 3)) for size in (2, 1, 10, 0)]

    agree(program)


@twins()
def test_inputs_that_contradict_the_spec_run_as_in_paddle(static):
    function = static(lambda x: x * 2, input_spec=[InputSpec([None, 3])])
    yield function(tensor(3)), function(tensor(1, 4)), function(paddle.ones([1, 3], "int64"))


def test_arrays_become_tensors_only_with_full_graph():
    assert isinstance(double(np.ones(2)), np.ndarray)
    assert to_static(double, full_graph=True)(np.ones(2)).dtype == paddle.float64


@twins(warns="arguments keep changing")
def test_endless_new_arguments(static):
    function = static(lambda x, number: (x, number))
    yield [function(paddle.ones([1]), number) for number in range(100)]


def peek(x):
    return x.numpy().sum()


def test_the_warning_names_the_line_and_full_graph_raises():
    place = rf"test_to_static.py, line {peek.__code__.co_firstlineno + 1}: return x.numpy"
    with pytest.warns(UserWarning, match=place):
        assert to_static(peek)(paddle.ones([2])) == 2
    with pytest.raises(RuntimeError, match=place):
        to_static(peek, full_graph=True)(paddle.ones([2]))


@pytest.mark.filterwarnings("error")
def test_the_programs_own_errors_come_without_a_warning():
    with pytest.raises(ValueError, match="matmul"):
        to_static(lambda x: x @ x)(tensor(2, 3))
    look_up = to_static(lambda ids: nn.functional.embedding(ids, paddle.ones([2, 2])))
    with pytest.raises(ValueError, match="embedding"):
        look_up(paddle.to_tensor([5]))
    assert look_up(paddle.to_tensor([1])).tolist() == [[1, 1]]


def test_switching_off_and_rolling_back():
    net, x = to_static(nn.Sequential(Base())), tensor(2, 3)
    function = net.forward
    paddle.jit.enable_to_static(False)
    try:
        net(x)
    finally:
        paddle.jit.enable_to_static(True)
    assert function.rollback() == function.dygraph_function == net.forward
    assert net(x).shape == [2, 2]
    assert inspect.ismethod(net[0].forward)
    assert function.get_traced_count() == 0


def test_logging(capsys):
    paddle.jit.set_verbosity(1, also_to_stdout=True)
    paddle.jit.set_code_level(also_to_stdout=True)
    try:
        to_static(double)(tensor(2))
    finally:
        paddle.jit.set_verbosity(0)
        paddle.jit.set_code_level(0)
    printed = capsys.readouterr().out
    assert "captured double" in printed
    assert "x * factor" in printed


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"input_spec": InputSpec([1])}, TypeError),
        ({"backend": "x"}, ValueError),
        ({"build_strategy": 3}, TypeError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error, match=next(iter(options))):
        to_static(peek, **options)


@twins(captures=1)
def test_open_size_is_an_int_to_unconverted_code(static):
    is_int = paddle.jit.not_to_static(lambda size: isinstance(size, int) and np.isscalar(size))
    function = static(lambda x: x * 2 if is_int(x.shape[0]) else x, input_spec=[InputSpec([None])])
    yield function(tensor(2)), function(tensor(3))


@pytest.mark.parametrize("full_graph", [False, True])
def test_dynamic_mode_is_as_in_paddle(full_graph):
    function = paddle.jit.to_static(lambda: paddle.in_dynamic_mode(), full_graph=full_graph)
    assert function() is not full_graph
