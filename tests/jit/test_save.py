"""What `jit.save` takes, writes and refuses."""

import copy

import numpy as np
import pytest

import yuloh as paddle
from yuloh import jit, nn
from yuloh.static import InputSpec

X = np.arange(6, dtype="float32").reshape(3, 2)
ROWS = InputSpec([None, 2])


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear, self.norm, self.drop = nn.Linear(2, 2), nn.BatchNorm1D(2), nn.Dropout()
        self.register_buffer("shift", paddle.ones([2]))

    def forward(self, x, y=None, factor=2):
        hidden = self.drop(self.norm(self.linear(x))) * factor + self.shift
        return hidden, (-hidden if y is None else hidden + y)


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "model"


def files(prefix):
    return sorted(file.name for file in prefix.parent.iterdir())


def inputs_of(prefix):
    return [(spec.name, spec.shape) for spec in jit.load(prefix)._input_spec()]


def assert_same(got, expected):
    for one, other in zip(paddle.utils.flatten(got), paddle.utils.flatten(expected), strict=True):
        np.testing.assert_allclose(np.array(one), np.array(other), rtol=1e-5, atol=1e-5)


def test_input_spec():
    spec = InputSpec([None, 3], np.int64, "ids")
    assert repr(spec) == "InputSpec(shape=(-1, 3), dtype=paddle.int64, name=ids, stop_gradient=False)"
    assert spec.batch(2).shape == (2, -1, 3) and spec.unbatch() == InputSpec([-1, 3], "int64", "ids")
    assert InputSpec.from_numpy(X, "x") == InputSpec.from_tensor(paddle.to_tensor(X), "x") != ROWS
    with pytest.raises(ValueError, match=r"shape\[0\]"):
        InputSpec([1.5])


def test_a_layer_is_saved_in_eval_mode_and_left_as_it_was(prefix):
    net = Net()
    net.linear.eval()
    jit.save(net, prefix, [ROWS])
    assert [layer.training for layer in net.sublayers(True)] == [True, False, True, True]
    assert files(prefix) == ["model.json", "model.pdiparams"] and inputs_of(prefix) == [("x", (-1, 2))]
    assert_same(jit.load(prefix)(X), net.eval()(paddle.to_tensor(X)))


def test_the_old_format_is_chosen_by_keyword_or_flag(prefix, monkeypatch):
    net = Net()
    jit.save(net, prefix, [ROWS], format="pdmodel")
    assert files(prefix) == ["model.pdiparams", "model.pdiparams.info", "model.pdmodel"]
    weights = paddle.load(prefix)
    assert weights.keys() == net.state_dict().keys()
    assert_same(weights, dict(net.state_dict()))
    assert [*jit.load(prefix).state_dict()][-2:] == ["param_5", "buffer_0"]
    jit.save(net, prefix, [ROWS])
    assert files(prefix) == ["model.json", "model.pdiparams"]
    monkeypatch.setenv("FLAGS_enable_pir_api", "0")
    jit.save(net, prefix, [ROWS])
    assert "model.pdmodel" in files(prefix) and "model.json" not in files(prefix)


def test_tensors_and_plain_values_serve_as_specs(prefix):
    net, x = Net().eval(), paddle.to_tensor(X)
    jit.save(net, prefix, [x, x, 5])
    assert inputs_of(prefix) == [("x", (3, 2)), ("y", (3, 2))]
    assert_same(jit.load(prefix)(x, -x), net(x, -x, 5))


def test_specs_come_from_to_static_or_its_last_call(prefix):
    jit.save(jit.to_static(Net(), input_spec=[InputSpec([None, 2], name="rows")]), prefix)
    assert inputs_of(prefix) == [("rows", (-1, 2))]
    net = jit.to_static(Net().eval())
    with pytest.raises(ValueError, match="does not know the inputs"):
        jit.save(net, prefix)
    expected = net(paddle.to_tensor(X), factor=7)
    jit.save(net, prefix)
    assert inputs_of(prefix) == [("x", (3, 2))]
    assert_same(jit.load(prefix)(X), expected)


@pytest.mark.parametrize("format", ["json", "pdmodel"])
def test_a_function_with_nested_unused_and_captured_tensors(prefix, format):
    linear, constant = nn.Linear(2, 2), paddle.to_tensor(np.arange(4000, dtype="float32").reshape(2, -1))

    def function(pair, *rest):
        return {"b": linear(pair["p"]) @ constant, "a": [rest[1] - pair["q"], None, rest[1]]}

    jit.save(function, prefix, [{"q": ROWS, "p": ROWS}, ROWS, ROWS], format=format)
    assert [name for name, _ in inputs_of(prefix)] == ["pair_0", "pair_1", "rest_0", "rest_1"]
    loaded = jit.load(prefix)
    assert_same(loaded(X, 2 * X, X, 5 * X), [3 * X, 5 * X, linear(paddle.to_tensor(X)) @ constant])
    assert sum(parameter.trainable for parameter in loaded.parameters()) == 2


def test_parameters_of_one_name_stay_apart(prefix):
    net = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    net[1].weight.name = net[0].weight.name
    jit.save(net, prefix, [ROWS])
    assert_same(jit.load(prefix)(X), net(paddle.to_tensor(X)))


def test_hooks_are_saved(prefix):
    net = nn.Linear(2, 2)
    net.register_forward_pre_hook(lambda layer, inputs: inputs[0] + 1)
    net.register_forward_post_hook(lambda layer, inputs, output: output * 3)
    jit.save(net, prefix, [ROWS])
    assert_same(jit.load(prefix)(X), net(paddle.to_tensor(X)))


def test_outputs_and_inputs_can_be_left_out(prefix):
    specs = [InputSpec([None, 2], name=name) for name in "pq"]
    net = jit.to_static(Net().eval(), input_spec=specs)
    for options in ({"input_spec": specs[:1]}, {"input_names_after_prune": ["p"]}):
        jit.save(net, prefix, output_spec=[0], output_names=["first"], **options)
        loaded, x = jit.load(prefix), paddle.to_tensor(X)
        assert_same(loaded(x), net(x, x)[0])
        assert loaded._output_spec()[0].name == "first"
        with pytest.raises(ValueError, match="need the input 'q'"):
            jit.save(net, prefix, **options)


class Methods(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(2, 2), nn.Linear(2, 3)

    def forward(self, x):
        return self.first(x)

    @jit.to_static(input_spec=[ROWS])
    def both(self, x):
        return self.second(self.first(x))


@pytest.mark.parametrize("format", ["json", "pdmodel"])
def test_other_methods_are_saved_and_share_their_weights(prefix, format):
    net, x = Methods(), paddle.to_tensor(X)
    with pytest.raises(ValueError, match="input_spec must be None"):
        jit.save(net, prefix, [ROWS])
    jit.save(net, prefix, skip_forward=True, format=format)
    assert f"model.both.{format}" in files(prefix) and f"model.{format}" not in files(prefix)
    assert_same(jit.load(prefix).both(x), net.both(x))
    jit.save(jit.to_static(net, input_spec=[ROWS]), prefix, format=format)
    jit.save(copy.deepcopy(jit.load(prefix)), prefix)
    loaded = jit.load(prefix)
    assert len(loaded.parameters()) == 4
    assert_same([loaded(x), loaded.both(x)], [net(x), net.both(x)])


@pytest.mark.parametrize("in_place", [True, False])
def test_a_write_to_a_buffer_is_reported_and_undone(prefix, in_place):
    class Counting(Net):
        def forward(self, x):
            self.calls = 1
            if in_place:
                self.shift.add_(paddle.ones([2]))
            else:
                self.shift = self.shift + 1
            return x * self.shift

    net = Counting()
    with pytest.warns(UserWarning, match=f"changes {net.shift.name}.*cannot be saved"):
        jit.save(net, prefix, [ROWS])
    assert net.shift.tolist() == [1, 1] and not hasattr(net, "calls")
    assert_same(jit.load(prefix)(X), 2 * X)


def test_what_cannot_be_captured_is_pointed_at(prefix):
    def function(x):
        return x * np.sort(x.numpy())[0, 0]

    with pytest.raises(RuntimeError, match=r"test_save.py, line \d+: return x \* np.sort"):
        jit.save(function, prefix, [ROWS])
    assert files(prefix) == []


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"colour": 1}, ValueError, "no option colour"),
        ({"format": "onnx"}, ValueError, "'json' or 'pdmodel'"),
        ({"separate_parameters": True}, NotImplementedError, "yuloh convert"),
        ({"output_spec": [2]}, ValueError, "among the 2 outputs"),
        ({"output_names": ["one"]}, ValueError, "output_names"),
        ({"input_spec": [ROWS] * 4}, ValueError, "too many"),
        ({"input_spec": ROWS}, TypeError, "list or tuple"),
        ({"input_spec": [InputSpec([2], name="a")] * 2}, ValueError, "two inputs named 'a'"),
    ],
)
def test_bad_arguments_are_refused(prefix, options, error, text):
    with pytest.raises(error, match=text):
        jit.save(Net(), prefix, **{"input_spec": [ROWS]} | options)
    assert files(prefix) == []


def test_model_exports_its_network(prefix):
    net = nn.Linear(2, 2)
    paddle.Model(net, InputSpec([None, 2], name="rows")).save(str(prefix), training=False)
    assert inputs_of(prefix) == [("rows", (-1, 2))]
    model = paddle.Model(net)
    with pytest.raises(RuntimeError, match="run a batch first"):
        model.save(str(prefix), training=False)
    expected = model.predict_batch([X])
    model.save(str(prefix), training=False)
    assert_same(jit.load(prefix)(X), expected)


def test_a_script_can_find_the_inputs_that_its_model_reads():
    specs = {name: InputSpec([None, 2], name=name) for name in ("a", "b", "unread")}
    function = jit.to_static(lambda given: (given["a"] * 2, given["a"] + given["b"]), input_spec=[specs])

    def inputs(program):
        return [name for name in specs if program.global_block().has_var(name)]

    whole, outputs = function.main_program, function.outputs
    assert inputs(whole.clone()._prune(targets=outputs)) == ["a", "b"]
    first = whole._prune(outputs[0])
    assert inputs(first) == ["a"]
    assert inputs(whole) == [*specs]
    (doubled,) = paddle.static.Executor().run(first, {"a": X}, outputs[:1])
    np.testing.assert_array_equal(doubled, X * 2)
